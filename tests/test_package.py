"""The shape of the package: its public names and the cost of importing it."""

import pkgutil
import subprocess
import sys

import atomese


def test_public_names_are_documented_and_no_submodule_hides_one():
    assert all(getattr(atomese, name).__doc__ for name in atomese.__all__)
    assert not {module.name for module in pkgutil.iter_modules(atomese.__path__)} & {
        *atomese.__all__
    }


def test_importing_loads_no_heavy_library():
    heavy = {"numba", "scipy", "pandas", "networkx", "matplotlib", "dask", "click"}
    script = "import sys, atomese; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()
    assert "atomese" in loaded and not heavy.intersection(loaded)

"""The shape of the package: its layers, its public names and the cost of importing it."""

import ast
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import atomese

ROOT = Path(atomese.__file__).parent
LAYERS = [
    {"errors", "compiled", "arrays", "checks", "files", "tables"},
    {"storage"},
    {"atoms"},
    {"text"},
    {"queries", "interchange"},
    {"statistics"},
    {"learning"},
    {"display", "plots"},
    {"cli", "__init__", "__main__"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}

# Methods that hand their work to a higher layer when they are called, such as `space.save`.
DELEGATING = {
    "tables.py": {"display"},
    "learning/tokenizer.py": {"display"},
    "atoms/space.py": {"interchange", "queries"},
}


def imports(path):
    """Yield each part of the package that a file imports, and whether that is at its top level."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            stem = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for package, _, rest in ((stem + alias.name).partition(".") for alias in node.names):
                if package == "atomese":
                    part = rest.partition(".")[0]
                    yield part if part in HEIGHT else "__init__", node in tree.body


def test_imports_point_down_the_layers():
    upward = []
    for path in ROOT.rglob("*.py"):
        name = path.relative_to(ROOT)
        for part, at_top in imports(path):
            delegates = not at_top and part in DELEGATING.get(name.as_posix(), ())
            if HEIGHT[part] > HEIGHT[name.parts[0].removesuffix(".py")] and not delegates:
                upward.append((name.as_posix(), part))
    assert upward == []


def test_no_layer_above_atoms_reaches_into_columns():
    reach = re.compile(r"store\.(table|positions|alive|count_column)\b")
    paths = (path for path in ROOT.rglob("*.py") if path.parent.name not in ("storage", "atoms"))
    assert [path.name for path in paths if reach.search(path.read_text(encoding="utf-8"))] == []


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

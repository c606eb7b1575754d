"""Doctests run in an empty folder, with the public names imported. Properties are seeded."""

import os

import pytest
from both_ways import compared
from hypothesis import HealthCheck, settings

import atomese
from atomese.learning.programs.language import PRIMITIVES
from atomese.support.kernels import switching

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--kernels",
        choices=[*switching.MODES, "compared"],
        help="run every kernel one way, or run each call both ways and compare them",
    )


@pytest.fixture(autouse=True, scope="session")
def _kernels_as_asked(pytestconfig):
    mode = pytestconfig.getoption("kernels") or switching.process.mode
    if mode == "compared":
        with compared():
            yield
    else:
        os.environ["ATOMESE_KERNELS"] = mode  # For the programs that tests start.
        with switching.running(mode):
            yield


@pytest.fixture(params=["interpreted", "compiled"])
def each_way(request):
    """Run a test twice, since Ctrl-C and other threads can come inside an interpreted kernel."""
    with switching.running(request.param):
        yield request.param


@pytest.fixture
def compiled():
    """Run a test's kernels as machine code, with the fast path open from the first call."""
    with switching.running("compiled"):
        if not switching.process.has_earned_compiler():
            pytest.skip("numba is turned off")
        yield


@pytest.fixture(autouse=True)
def _doctest_setting(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        if request.node.path.suffix == ".py":
            public = {name: getattr(atomese, name) for name in atomese.__all__}
            request.node.dtest.globs = public | request.node.dtest.globs


@pytest.fixture(autouse=True)
def _forget_registered_primitives():
    before = dict(PRIMITIVES)
    yield
    PRIMITIVES.clear()
    PRIMITIVES.update(before)

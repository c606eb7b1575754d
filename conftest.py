"""Doctests run in an empty folder, with the public names imported. Properties are seeded."""

import pytest
from hypothesis import HealthCheck, settings

import atomese
from atomese.learning.programs.language import PRIMITIVES

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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

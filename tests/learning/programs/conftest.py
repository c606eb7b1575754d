import pytest

from atomese.learning.programs.language import PRIMITIVES


@pytest.fixture(autouse=True)
def _forget_registered_primitives():
    before = dict(PRIMITIVES)
    yield
    PRIMITIVES.clear()
    PRIMITIVES.update(before)

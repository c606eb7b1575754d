"""Kernels are cached on disk, and the cache follows what they were compiled from."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

CALLER = """
from atomese.support.kernels import kernel
from callee import OFFSET, scaled

@kernel
def answer(x):
    return scaled(x) + OFFSET
"""
CALLEE = """
from atomese.support.kernels import kernel
OFFSET = {offset}

@kernel
def scaled(x):
    return {factor} * x
"""


def answer_and_cache_hits(folder, first=""):
    hits = "caller.answer.compiled.dispatcher.stats.cache_hits.total()"
    script = f"{first}\nimport caller; print(caller.answer(2), {hits})"
    environment = os.environ | {"ATOMESE_KERNELS": "compiled", "NUMBA_DISABLE_JIT": "0"}
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", script], cwd=folder, env=environment
    )
    return tuple(map(int, printed.split()))


def test_a_kernel_follows_the_constants_and_kernels_of_other_files(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    found = []
    for offset, factor in [(1, 10), (1, 10), (5, 10), (5, 100)]:
        (tmp_path / "callee.py").write_text(CALLEE.format(offset=offset, factor=factor))
        found.append(answer_and_cache_hits(tmp_path))
    assert found == [(21, 0), (21, 1), (25, 0), (205, 0)]


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(offset=1, factor=10))
    return tmp_path


def test_a_damaged_cache_costs_one_compilation(kernels):
    answer_and_cache_hits(kernels)
    for index in kernels.glob("__pycache__/*.nbi"):
        index.write_bytes(b"")
    assert [answer_and_cache_hits(kernels) for _ in range(2)] == [(21, 0), (21, 1)]
    for code in kernels.glob("__pycache__/*.nbc"):  # It still unpickles.
        code.write_bytes(code.read_bytes().replace(b"\x7fELF", b"\0\0\0\0").replace(b"NRT", b"nrt"))
    assert answer_and_cache_hits(kernels) == (21, 0)


@pytest.mark.parametrize(
    "first",
    [
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))",
        "import sys; sys.modules['atomese.support.kernels.cache'] = None",
        "import numba.core.caching as c; del c.Cache._index_key",
    ],
    ids=["nothing can be written", "an import fails", "a method is gone"],
)
def test_kernels_run_without_a_cache(kernels, first):
    assert answer_and_cache_hits(kernels, first) == (21, 0)

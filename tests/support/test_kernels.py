"""Kernels are cached on disk, and the cache follows what they were compiled from."""

import subprocess
import sys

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


def answer_and_cache_hits(folder):
    script = "import caller; print(caller.answer(2), caller.answer.stats.cache_hits.total())"
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder)
    return tuple(map(int, printed.split()))


def test_a_kernel_follows_the_constants_and_kernels_of_other_files(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    found = []
    for offset, factor in [(1, 10), (1, 10), (5, 10), (5, 100)]:
        (tmp_path / "callee.py").write_text(CALLEE.format(offset=offset, factor=factor))
        found.append(answer_and_cache_hits(tmp_path))
    assert found == [(21, 0), (21, 1), (25, 0), (205, 0)]

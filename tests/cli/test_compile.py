"""`atomese compile` misses no kernel, and what it compiles does what plain Python does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from atomese.cli.compile import rehearse
from atomese.support.kernels import ahead
from atomese.support.kernels.interpreter import globals_of, is_kernel

pytestmark = pytest.mark.slow


def run(*arguments, **environment):
    environment = os.environ | {"ATOMESE_KERNELS": "auto", "NUMBA_DISABLE_JIT": "0"} | environment
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def test_the_rehearsal_reaches_every_kernel():
    reached = [kernel for kernel, _ in ahead.jobs_of(rehearse)]
    for kernel in reached:
        named = filter(is_kernel, globals_of(kernel.py_func).values())
        reached += [callee for callee in named if callee not in reached]
    missed = [
        f"{each.__module__}.{each.__name__}" for each in ahead.all_kernels() if each not in reached
    ]
    assert not missed, f"atomese/cli/compile.py must use the features of {missed}"


def test_nothing_is_left_to_compile_afterwards():
    done = run("-m", "atomese", "compile")
    assert "kernels are ready" in done.stdout and "100%" in done.stderr
    script = """
from numba.core.event import install_recorder
from atomese.cli import compile, demo
with install_recorder("numba:compile") as recorder:
    compile.rehearse()
    demo.command.callback()
names = {event.data["dispatcher"].py_func.__module__ for _, event in recorder.buffer}
print([name for name in names if name.startswith("atomese.")])
"""
    done = run("-c", script, ATOMESE_KERNELS="compiled")
    assert done.stdout.endswith("\n[]\n"), done.stderr


def test_every_kernel_agrees_with_plain_python_and_keeps_within_bounds():
    script = """
from both_ways import compared
from atomese.cli.compile import rehearse
from atomese.support.kernels import ahead
seen = set()
with compared(seen):
    rehearse()
called = [each for each, _ in ahead.jobs_of(rehearse) if not each.argument_types]
print([each.__name__ for each in called if each not in seen])
"""
    folders = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    done = run("-c", script, NUMBA_BOUNDSCHECK="1", PYTHONPATH=folders)
    assert done.returncode == 0, done.stderr
    assert done.stdout == "[]\n", "these kernels' calls were too large to compare"


def test_compiling_is_refused_where_it_is_turned_off():
    done = run("-m", "atomese", "compile", NUMBA_DISABLE_JIT="1")
    assert done.returncode == 1 and "NUMBA_DISABLE_JIT" in done.stderr

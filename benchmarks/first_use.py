"""How long first uses take, and what the prices in `support/kernels/switching.py` should be.

Each script runs in a fresh process: with an empty kernel cache, again with what that run left
there, and then with an empty cache and every kernel compiled at its first call.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import atomese
from atomese.cli.compile import rehearse
from atomese.support.kernels import ahead, switching

TUTORIAL = Path(__file__).resolve().parents[1] / "docs/tutorial.md"
SCRIPTS = {
    "one atom": "from atomese import *; AtomSpace().add(Token('a')).increment()",
    "a small stream, observed, queried, saved and loaded": """
from atomese import *
space = AtomSpace()
observe(space, space.add_stream("the thy"), order=3)
space.match(ListLink(Token("th"), Variable("x")))
space.save("s.atoms")
freedom(AtomSpace.load("s.atoms"), "th")
""",
    "the demo": "from atomese.cli import main; main(['demo'])",
    "the tutorial": f"import doctest; doctest.testfile({str(TUTORIAL)!r}, module_relative=False)",
}


def seconds(script, cache, mode="auto"):
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "ATOMESE_KERNELS": mode}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [sys.executable, "-c", script]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start


def print_first_uses():
    compileall.compile_dir(Path(atomese.__file__).parent, quiet=1)  # As pip does.
    print("| Seconds | Empty cache | Again | Empty cache, all compiled |\n|---|---|---|---|")
    for name, script in SCRIPTS.items():
        with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as other:
            first = seconds(script, cache)
            again = seconds(script, cache)
            eager = seconds(script, other, "compiled")
        print(f"| {name} | {first:.2f} | {again:.2f} | {eager:.1f} |")


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def seconds_of_a_step():
    """Interpret the whole rehearsal, and divide the time in kernels by their steps."""
    interpret = switching.Kernel._interpret
    spent = []

    def timed(kernel, arguments, allowance):
        start = time.process_time()
        result = interpret(kernel, arguments, float("inf"))
        spent.append(time.process_time() - start)
        return result

    switching.LOADING_STEPS = float("inf")
    switching.Kernel._interpret = timed
    rehearse()
    switching.Kernel._interpret = interpret
    return sum(spent) / switching.process.steps


def print_prices():
    step = seconds_of_a_step()
    print(f"A step takes {step * 1e6:.2f} microseconds.")
    loading = cpu_seconds(switching.process.load_compiler)
    print(f"Importing numba takes {loading / step:,.0f} steps.")
    sizes = []
    times = []
    for kernel, signature in ahead.jobs_of(rehearse):
        if not kernel.compiled.has_any_code():
            sizes.append(kernel.uncompiled_bytes())
            times.append(cpu_seconds(kernel.compiled.compile, signature))
    # The first compilation also sets numba up.
    per_byte, fixed = np.polyfit(sizes[1:], times[1:], 1) / step
    print(f"Compiling takes {fixed:,.0f} steps, and {per_byte:,.0f} for each byte of code.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prices", action="store_true", help="measure the prices instead")
    if parser.parse_args().prices:
        with tempfile.TemporaryDirectory() as empty:
            os.environ["NUMBA_CACHE_DIR"] = empty
            print_prices()
    else:
        print_first_uses()

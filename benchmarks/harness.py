"""Running one workload on several implementations, each in a process of its own.

OPENCOG_PYTHON and PYGENTS_PYTHON may name interpreters that can import those peers. This file needs
only the standard library, since they import it too. Memory is read from Linux's /proc.
"""

import ctypes
import gc
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

costs = {}


@contextmanager
def timed(name, clock=time.perf_counter):
    start = clock()
    yield
    costs[name] = clock() - start


def resident_bytes():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def serve(workloads):
    """In a child process, run the workload that the parent asked for and report its costs."""
    if name := os.environ.get("BENCHMARK_CHILD"):
        workloads[name]()
        print(json.dumps(costs), flush=True)
        os._exit(0)  # Freeing millions of objects is no part of the work.


def _run(name):
    python = os.environ.get(f"{name.upper()}_PYTHON", sys.executable)
    # A small warm-up would compile nothing by itself.
    environment = os.environ | {"BENCHMARK_CHILD": name, "ATOMESE_KERNELS": "compiled"}
    done = subprocess.run([python, *sys.argv], env=environment, capture_output=True, text=True)
    if "ModuleNotFoundError" in done.stderr:
        return None
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def compare(names, rows, rounds):
    """Print the median costs of alternating runs, and each peer's as a multiple of the first's."""
    runs = [{name: _run(name) for name in names} for _ in range(rounds)]
    medians = {
        name: {key: median(run[name][key] for run in runs) for key in runs[0][name]}
        for name in names
        if runs[0][name]
    }
    print("| | " + " | ".join(medians) + " |\n" + "|---" * (len(medians) + 1) + "|")
    for key, (label, scale) in rows.items():
        cells = []
        for name, found in medians.items():
            cell = f"{float(f'{found[key] * scale:.3g}'):,g}" if key in found else "–"
            if key in found and name != names[0]:
                cell += f" ({float(f'{found[key] / medians[names[0]][key]:.2g}'):,g}×)"
            cells.append(cell)
        print(f"| {label} | " + " | ".join(cells) + " |")
    if absent := [name for name in names if name not in medians]:
        print(f"\nNot importable here: {', '.join(absent)}.")

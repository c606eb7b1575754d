"""Reading Atomese text with values, beside OpenCog's `load_file`.

    python benchmarks/atomese_text.py [LINKS]

Both read the same files, which hold links between random pairs of nodes. Times are CPU seconds.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from harness import compare, serve, timed

ROWS = {
    "plain": ("no values", 1),
    "float": ("a float", 1),
    "counted": ("a count and a float", 1),
    "string": ("a distinct string", 1),
    "vector": ("three floats", 1),
}


def write_dumps(folder, size):
    import numpy as np

    from atomese import AtomSpace, ConceptNode, ListLink, write_sexpr

    rng = np.random.default_rng(0)
    for kind in ROWS:
        space = AtomSpace()
        nodes = space.add_nodes(ConceptNode, [f"w{number}" for number in range(size // 10)])
        sources, targets = rng.integers(len(nodes), size=(2, size))
        links = space.add_links(ListLink, nodes[sources], nodes[targets])
        if kind in ("float", "counted"):
            links.set_values("mi", rng.normal(size=size))
        if kind == "counted":
            links.increment(rng.integers(1, 50, size))
        if kind == "string":
            links.set_values("note", [f"note {number}" for number in range(size)])
        if kind == "vector":
            links.set_values("vector", rng.normal(size=(size, 3)))
        write_sexpr(space, folder / f"{kind}.scm")


def time_each(read):
    folder = Path(os.environ["DUMPS"])
    spaces = [read(str(folder / "counted.scm"))]  # This loads the kernels, and warms the disk.
    for kind in ROWS:
        with timed(kind, time.process_time):
            spaces.append(read(str(folder / f"{kind}.scm")))


def with_atomese():
    from atomese import read_sexpr

    time_each(read_sexpr)


def with_opencog():
    from opencog.atomspace import AtomSpace
    from opencog.storage import load_file

    def read(path):
        space = AtomSpace()
        load_file(path, space)
        return space

    time_each(read)


serve({"atomese": with_atomese, "opencog": with_opencog})
with tempfile.TemporaryDirectory() as scratch:
    write_dumps(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200_000)
    os.environ["DUMPS"] = scratch
    compare(["atomese", "opencog"], ROWS, rounds=3)

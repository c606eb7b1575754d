"""The memory and time of values, beside a dict of floats: `python benchmarks/values.py`."""

import pickle
import tempfile
import time
from functools import partial

import harness
import numpy as np
from harness import costs, resident_bytes

from atomese import AtomSpace, ListLink, Word

LINKS, NODES, WIDTH = 1_000_000, 50_000, 64

timed = partial(harness.timed, clock=time.process_time)


def graph():
    space = AtomSpace()
    nodes = space.add_nodes(Word, map(str, range(NODES)))
    rows = np.arange(LINKS)
    return space, nodes, space.add_links(ListLink, nodes[rows // 20], nodes[rows % 20])


def bytes_of(work):
    before = resident_bytes()
    kept = work()
    return resident_bytes() - before, kept


def save_and_load(space, name):
    with tempfile.TemporaryDirectory() as folder, timed(name):
        space.save(f"{folder}/space.atoms")
        AtomSpace.load(f"{folder}/space.atoms")


def set_one_by_one(links, weights):
    for link, weight in zip(links, weights.data, strict=True):
        link.values["mi"] = weight


def measure():
    random = np.random.default_rng(0)
    weights = random.random(LINKS)
    vectors = random.random((NODES, WIDTH), dtype=np.float32)
    space, nodes, links = graph()
    sizes = {}
    save_and_load(space, "save and load, no values")
    with timed("set a column"):
        links.set_values("other", weights)
    with timed("get a column"):
        links.get_values("other")
    save_and_load(space, "save and load, a float on each link")
    sizes["a float, set as a column"] = bytes_of(lambda: links.set_values("w", weights))[0] / LINKS
    used = bytes_of(lambda: nodes.set_values("vector", vectors))[0]
    sizes[f"a vector of {vectors[0].nbytes} bytes"] = used / NODES
    space, nodes, links = graph()
    links[0].increment()  # The first single call makes room in the table, which is not the values'.
    before = resident_bytes()
    with timed("set one by one"):
        set_one_by_one(links, weights)
    sizes["a float, set one by one"] = (resident_bytes() - before) / LINKS
    with timed("get one by one"):
        sum(link.values["mi"] for link in links)
    used, plain = bytes_of(lambda: dict(enumerate(weights.tolist())))
    sizes["a float in a dict"] = used / LINKS
    with timed("pickle and unpickle that dict"):
        pickle.loads(pickle.dumps(plain))
    return sizes


if __name__ == "__main__":
    measure()  # This loads the kernels.
    for name, size in measure().items():
        print(f"{name:40}{size:8.1f} bytes")
    for name, cost in costs.items():
        print(f"{name:40}{cost:8.3f} s")

"""Transitive closure beside SQLite's recursive query: `python benchmarks/rules.py`."""

import argparse
import random
import sqlite3

from harness import compare, serve, timed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=1)
options = parser.parse_args()

rng = random.Random(0)
# Each graph gives the parent of the nodes from 1 on. The first is a warm-up.
GRAPHS = {
    "a tree of 1,000": [rng.randrange(i + 1) for i in range(1_000)],
    "a tree of 10,000": [rng.randrange(i + 1) for i in range(10_000)],
    "a tree of 100,000": [rng.randrange(i + 1) for i in range(100_000)],
    "a chain of 500": list(range(500)),
}
CLOSURE = """
    with recursive paths(start, end) as (
        select * from edges union select start, parent from paths join edges on end = child
    ) select count(*) from paths"""


def with_atomese():
    from atomese import AtomSpace, ConceptNode, ListLink, Rule, Variable

    x, y, z = map(Variable, "xyz")
    for name, parents in GRAPHS.items():
        space = AtomSpace()
        nodes = space.add_nodes(ConceptNode, map(str, range(len(parents) + 1)))
        space.add_links(ListLink, nodes[1:], nodes[parents])
        with timed(name):
            space.saturate(Rule(ListLink(x, y), ListLink(y, z), add=ListLink(x, z)))


def with_sqlite():
    for name, parents in GRAPHS.items():
        database = sqlite3.connect(":memory:")
        database.execute("create table edges(child primary key, parent)")
        database.executemany("insert into edges values(?, ?)", enumerate(parents, 1))
        with timed(name):
            database.execute(CLOSURE).fetchone()


serve({"atomese": with_atomese, "sqlite": with_sqlite})
rows = {name: (f"{name}, ms", 1e3) for name in list(GRAPHS)[1:]}
compare(["atomese", "sqlite"], rows, options.rounds)

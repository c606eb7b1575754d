"""Counting, selecting and reaching beside DuckDB: `python benchmarks/queries.py [TEXT]`.

The graph has an edge for each pair of neighbouring words in TEXT, or else is random. DuckDB gets a
flat table of integers and all the cores. Every answer is compared with DuckDB's.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean, median

import duckdb
import numpy as np
import pandas as pd

from atomese import (
    Absent,
    AtomSpace,
    EvaluationLink,
    ListLink,
    PredicateNode,
    Reaches,
    Variable,
    Word,
)
from atomese.queries import Different, Less

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("text", nargs="?", type=Path)
parser.add_argument("--edges", type=int, default=100_000)
parser.add_argument("--degrees", choices=["skewed", "even"], default="skewed")
parser.add_argument("--links", choices=["plain", "labelled", "nested"], default="plain")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--skip", nargs="*", default=[], metavar="QUERY")
parser.add_argument("--cpu", action="store_true", help="time the processor rather than the clock")
options = parser.parse_args()
clock = time.process_time if options.cpu else time.perf_counter
rng = np.random.default_rng(0)
v, w, x, y, z = map(Variable, "vwxyz")


def make_edges():
    """Return distinct pairs of node numbers, in no order."""
    if options.text:
        words = options.text.read_text(encoding="utf-8").lower().split()
        numbers = np.unique(words, return_inverse=True)[1]
        pairs = np.array(list(dict.fromkeys(pairwise(numbers.tolist())))[: options.edges])
    elif options.degrees == "even":
        pairs = rng.integers(options.edges // 5, size=(options.edges, 2))
    else:
        pairs = ((options.edges // 5) ** rng.random((options.edges, 2))).astype(int)
    return rng.permutation(np.unique(pairs, axis=0))


def name(node):
    return f"{node:09}"  # So names sort as DuckDB's numbers do.


def link(left, right, label="edge"):
    if options.links == "plain":
        return ListLink(left, right)
    if options.links == "labelled":
        return EvaluationLink(PredicateNode(label), left, right)
    return EvaluationLink(PredicateNode(label), ListLink(left, right))


def make_space(edges):
    space = AtomSpace()
    nodes = space.add_nodes(Word, map(name, range(edges.max() + 1)))
    if options.links == "plain":
        space.add_links(ListLink, nodes[edges[:, 0]], nodes[edges[:, 1]])
        return space
    for label, pairs in ("edge", edges), ("other", rng.permuted(edges, axis=0)):
        members = nodes[pairs[:, 0]], nodes[pairs[:, 1]]
        if options.links == "nested":
            members = [space.add_links(ListLink, *members)]
        space.add_links(EvaluationLink, PredicateNode(label), *members)
    return space


def make_queries(edges):
    """Give each query as a function of a space, and as SQL."""
    by_degree = np.argsort(-np.bincount(edges[:, 0]))
    first, last = by_degree[[10, 100]].tolist()
    start, end = Word(name(first)), Word(name(last))
    two = "from e p join e q on p.b = q.a"
    three = f"{two} join e r on q.b = r.a"
    path = link(w, x), link(x, y), link(y, z)

    def count(*clauses):
        return lambda space: space.count(*clauses)

    def rows(*clauses, select=None):
        return lambda space: len(space.match(*clauses, select=select))

    return {
        "mutual pairs": (count(link(x, y), link(y, x)), f"select count(*) {two} where q.b = p.a"),
        "pairs with no reverse": (
            count(link(x, y), Absent(link(y, x))),
            "select count(*) from e p anti join e q on p.b = q.a and q.b = p.a",
        ),
        "paths of two": (count(*path[:2]), f"select count(*) {two}"),
        "paths of two, by start": (
            lambda space: space.count(*path[:2], by=w)["count"][0],
            f"select count(*) n {two} group by p.a order by n desc limit 1",
        ),
        "paths of two, ends different": (
            count(*path[:2], Different(w, y)),
            f"select count(*) {two} where p.a <> q.b",
        ),
        "paths of three from a node": (
            count(link(end, x), *path[1:]),
            f"select count(*) {three} where p.a = {last}",
        ),
        "paths of four": (
            count(link(v, w), *path),
            # Written as four joins, this does not finish on a graph with hubs.
            "with o as (select a, count(*) n from e group by a),"
            " i as (select b, count(*) n from e group by b),"
            " f as (select e.a, sum(n) n from e join o on e.b = o.a group by e.a)"
            " select sum(i.n * f.n) from i join e on i.b = e.a join f on e.b = f.a",
        ),
        "stars of three": (
            count(link(w, x), link(w, y), link(z, w)),
            "select sum(o.n * o.n * i.n) from (select a, count(*) n from e group by a) o"
            " join (select b, count(*) n from e group by b) i on o.a = i.b",
        ),
        "triangles": (
            count(link(x, y), link(y, z), link(z, x)),
            f"select count(*) {three} where r.b = p.a",
        ),
        "triangles, once each": (
            count(link(x, y), link(y, z), link(z, x), Less(x, y), Less(x, z)),
            f"select count(*) {three} where r.b = p.a and p.a < p.b and p.a < q.b",
        ),
        "cycles of four": (
            count(*path, link(z, w)),
            f"select count(*) {three} join e s on r.b = s.a where s.b = p.a",
        ),
        "nodes three steps away": (
            rows(link(end, x), *path[1:], select=z),
            f"select count(distinct r.b) {three} where p.a = {last}",
        ),
        "paths between two nodes": (
            rows(link(start, x), link(x, y), link(y, end)),
            f"select count(*) {three} where p.a = {first} and r.b = {last}",
        ),
        "reachable nodes": (
            rows(Reaches(link(x, y), end, z)),
            f"with recursive c(n) as (select b from e where a = {last} union"
            " select b from c join e on n = a) select count(*) from c",
        ),
    }


def timed(work, *arguments):
    start = clock()
    result = work(*arguments)
    return result, 1e3 * (clock() - start)


edges = make_edges()
space = make_space(edges)
database = duckdb.connect()
database.register("given", pd.DataFrame(edges, columns=["a", "b"], dtype="int32"))
database.execute("create table e as select * from given")
print(f"{len(edges):,} edges. Milliseconds; a first run builds its indexes.\n")
print("| Query | Answer | First run | Later runs | DuckDB | Times as fast |\n" + "|---" * 6 + "|")
ratios = []
for title, (query, sql) in make_queries(edges).items():
    if title in options.skip:
        continue
    query(space.copy())  # This loads the kernels.
    twin = space.copy()
    ours = [timed(query, twin) for _ in range(1 + options.rounds)]
    theirs = [
        timed(lambda sql: database.execute(sql).fetchone(), sql) for _ in range(options.rounds)
    ]
    answer, first_run = ours[0]
    assert (answer,) == theirs[0][0], f"{title}: {answer}, and DuckDB has {theirs[0][0]}"
    later, peer = (median(cost for _, cost in runs) for runs in (ours[1:], theirs))
    ratios.append(peer / later)
    costs = " | ".join(f"{cost:,.1f}" for cost in (first_run, later, peer, ratios[-1]))
    print(f"| {title} | {answer:,} | {costs} |", flush=True)
print(f"\nThe geometric mean is {geometric_mean(ratios):.1f} times DuckDB's speed.")

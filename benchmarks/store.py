"""The store beside OpenCog, networkx and bare dicts: `python benchmarks/store.py`."""

import argparse
import ctypes
import gc
import pickle
import random
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path

import harness
from harness import compare, costs, resident_bytes, serve

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--links", type=int, default=1_000_000)
parser.add_argument("--rounds", type=int, default=1)
parser.add_argument("--by-hand", action="store_true", help="time scripts that spell out terms")
options = parser.parse_args()

timed = partial(harness.timed, clock=time.process_time)

LABELS = 4
OPENCOG_TYPES = "PredicateNode", "ConceptNode", "EdgeLink", "ItemNode", "MemberLink"


def workload(links):
    """Return names, and distinct rows of a label and two nodes whose ranks are log-uniform."""
    rng, nodes, rows = random.Random(0), links // 5, {}
    while len(rows) < links:
        left, right = (int(nodes ** rng.random()) - 1 for _ in range(2))
        rows[rng.randrange(LABELS), left, right] = None
    return [f"node {i}" for i in range(nodes)], list(rows)


class Atomese:
    def __init__(self):
        import atomese

        self.space = atomese.AtomSpace()
        self.add_node, self.add_link = self.space.add_node, self.space.add_link
        self.types = atomese.LinkTypeNode, atomese.Token, atomese.EvaluationLink
        self.makers = *self.types, atomese.TokenInstance, atomese.TokenLink
        self.add = self.space.add

    def has(self, name):
        return self.types[1](name) in self.space

    def count(self, link):
        return link.count

    def set_value(self, link, value):
        link.values["mi"] = value

    def value(self, link):
        return link.values["mi"]

    def increment(self, link):
        link.increment()

    def incoming(self, node):
        return node.incoming()

    def save_and_load(self, path):
        self.space.save(path)
        return self.space.load(path)


class OpenCog:
    def __init__(self):
        from opencog import atomspace

        self.api, self.space = atomspace, atomspace.AtomSpace()
        atomspace.set_thread_atomspace(self.space)
        self.add_node, self.add_link = self.space.add_node, self.space.add_link
        known = atomspace.types
        self.types = known.PredicateNode, known.ConceptNode, known.EdgeLink
        self.key = self.add_node(known.PredicateNode, "count")
        self.mi = self.add_node(known.PredicateNode, "mi")
        self.makers = [getattr(atomspace, name) for name in OPENCOG_TYPES]
        self.add = lambda atom: atom  # Its constructors insert.

    def has(self, name):
        return self.space.is_node_in_atomspace(self.types[1], name)

    def count(self, link):
        return link.get_value(self.key).to_list()[0]

    def set_value(self, link, value):
        self.space.set_value(link, self.mi, self.api.FloatValue(value))

    def value(self, link):
        return link.get_value(self.mi).to_list()[0]

    def increment(self, link):
        before = link.get_value(self.key)
        after = self.api.FloatValue(1 + (before.to_list()[0] if before is not None else 0.0))
        self.space.set_value(link, self.key, after)

    def incoming(self, node):
        return node.incoming

    def save_and_load(self, path):
        from opencog.storage import FileStorageNode

        # Its Python module does not load the library behind that node.
        maps = Path("/proc/self/maps").read_text().split()
        library = next(each for each in maps if each.endswith("/libpersist.so"))
        ctypes.CDLL(library.replace("libpersist.so", "libpersist-file.so"))
        loaded, void = self.api.AtomSpace(), self.api.VoidValue()
        for space, verb in ((self.space, "store"), (loaded, "load")):
            self.api.set_thread_atomspace(space)
            file = FileStorageNode(str(path))
            for message, value in (("open", void), (f"{verb}-atomspace", space), ("close", void)):
                space.set_value(file, self.api.PredicateNode(f"*-{message}-*"), value)
        assert len(loaded) >= len(self.space) - 10
        return loaded


class Dicts:
    """Tuples in a dict, with no types and no checks."""

    types = range(3)

    def __init__(self):
        self.counts, self.holders = {}, defaultdict(list)

    def add_node(self, kind, name):
        self.counts.setdefault(name, 0)
        return name

    def add_link(self, kind, members):
        if (link := tuple(members)) not in self.counts:
            self.counts[link] = 0
            for member in set(link):
                self.holders[member].append(link)
        return link

    def increment(self, link):
        self.counts[link] += 1

    def incoming(self, node):
        return list(self.holders[node])

    def save_and_load(self, path):
        path.write_bytes(pickle.dumps(self.__dict__))
        return pickle.loads(path.read_bytes())


class Networkx(Dicts):
    """A graph node for each atom, and an edge from each link to each member."""

    def __init__(self):
        import networkx

        self.graph = networkx.DiGraph()

    def add_node(self, kind, name):
        self.graph.add_node(name, kind=kind)
        return name

    def add_link(self, kind, members):
        if (link := tuple(members)) not in self.graph:
            self.graph.add_node(link, kind=kind, count=0)
            self.graph.add_edges_from((link, member) for member in link)
        return link

    def increment(self, link):
        self.graph.nodes[link]["count"] += 1

    def incoming(self, node):
        return list(self.graph.pred[node])


def one_at_a_time(store, names, rows):
    before = resident_bytes()
    add_node, add_link, (label, token, link) = store.add_node, store.add_link, store.types
    labels = [add_node(label, f"label {i}") for i in range(LABELS)]
    with timed("node"):
        nodes = [add_node(token, name) for name in names]
    for step in ("link", "link again"):
        with timed(step):
            links = [add_link(link, [labels[t], nodes[a], nodes[b]]) for t, a, b in rows]
    with timed("increment"):
        for each in links:
            store.increment(each)
    sample = nodes[:: max(len(nodes) // 10_000, 1)]
    store.incoming(nodes[-1])
    gc.collect()  # One full collection that fell due now would outweigh these few calls.
    with timed("incoming"):
        for node in sample:
            len(store.incoming(node))
    costs["incoming"] /= len(sample)
    costs["build"] = costs["node"] + costs["link"]
    del links, nodes, sample
    costs["bytes"] = (resident_bytes() - before) / (len(names) + len(rows))
    with tempfile.TemporaryDirectory() as folder, timed("save and load"):
        store.loaded = store.save_and_load(Path(folder, "space"))


def in_bulk(store, names, rows):
    import numpy as np

    space, (label, token, link), (t, a, b) = store.space, store.types, np.array(rows).T.copy()
    resident_bytes()  # This returns freed memory, so that the build pays for fresh pages.
    with timed("build"):
        labels = space.add_nodes(label, [f"label {i}" for i in range(LABELS)])
        nodes = space.add_nodes(token, names)
        space.add_links(link, labels[t], nodes[a], nodes[b])
        nodes[0].incoming()  # The peers build their incoming sets as they go.
    return costs["build"]


def measure(make):
    for links in (options.links // 100, options.links):  # The first loads the kernels.
        names, rows = workload(links)
        build = in_bulk(make(), names, rows) if make is Atomese else None
        one_at_a_time(make(), names, rows)
        costs["build"] = build or costs["build"]


def by_hand(store, words):
    add, (label, token, edge, instance, token_link) = store.add, store.makers
    with timed("count pairs"):
        for a, b in pairwise(words):
            store.increment(add(edge(label("next"), token(a), token(b))))
    with timed("look up"):
        assert 0 < sum(store.has(word[::-1]) for word in words) < len(words)
    with timed("walk incoming sets"):
        links = [
            link
            for word in dict.fromkeys(words)
            for link in store.incoming(add(token(word)))
            if link.out[1].name == word
        ]
        assert sum(map(store.count, links)) == len(words) - 1
    with timed("set and read values"):
        for link in links:
            store.set_value(link, 0.5)
        assert sum(map(store.value, links)) == len(links) / 2
    with timed("remove links"):
        for link in links:
            store.space.remove(link)
    with timed("build a stream"):
        last = None
        for i, word in enumerate(words):
            here = add(instance(f"{word}@{i}"))
            add(token_link(here, token(word)))
            if last is not None:
                add(edge(label("stream"), last, here))
            last = here


def measure_by_hand(make):
    rng = random.Random(0)
    words = [str(int((options.links / 40) ** rng.random())) for _ in range(options.links // 5)]
    by_hand(make(), words[:2000])  # This loads the kernels.
    by_hand(make(), words)


STORES = {"atomese": Atomese, "OpenCog": OpenCog, "networkx": Networkx, "dicts": Dicts}
SCRIPTS = (
    "count pairs", "look up", "walk incoming sets", "set and read values", "remove links",
    "build a stream",
)  # fmt: skip
run = measure_by_hand if options.by_hand else measure
serve({name: lambda make=make: run(make) for name, make in STORES.items()})
per_link = 1e6 / options.links
ROWS = {
    "build": ("build it all, s", 1),
    "bytes": ("bytes an atom", 1),
    "save and load": ("save and load, s", 1),
    "node": ("add one node, µs", 5 * per_link),
    "link": ("add one link, µs", per_link),
    "link again": ("add it again, µs", per_link),
    "increment": ("increment, µs", per_link),
    "incoming": ("one incoming set, µs", 1e6),
}
if options.by_hand:
    compare(["atomese", "OpenCog"], {name: (f"{name}, s", 1) for name in SCRIPTS}, options.rounds)
else:
    compare(list(STORES), ROWS, options.rounds)

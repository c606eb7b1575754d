"""Matching and reading Atomese beside OpenCog: `python benchmarks/opencog_queries.py`."""

import argparse
import random
import tempfile
from pathlib import Path

from harness import compare, costs, serve, timed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--links", type=int, default=1_000_000)
parser.add_argument("--rounds", type=int, default=1)
options = parser.parse_args()

# A clause is a label and two ends, each a node's rank or a variable.
QUERIES = {
    "one clause": [(0, 0, "x")],
    "two clauses": [(0, 500, "x"), (1, "x", "y")],
    "three clauses": [(0, 50, "x"), (1, "x", "y"), (2, "y", 50)],
    "one clause, few rows": [(0, 5000, "x")],
}
COUNT = ' (alist (cons (PredicateNode "*-Count-*") (FloatValue {}e0)))'
VALUE = ' (alist (cons (PredicateNode "mi") (FloatValue {})))'


def write_links(path, links, annotate=lambda rng: ""):
    """Write distinct links of a label and two nodes whose ranks are log-uniform."""
    rng, nodes, rows = random.Random(0), links // 5, {}
    while len(rows) < links:
        rows[rng.randrange(4), *(int(nodes ** rng.random()) - 1 for _ in range(2))] = None
    line = '(EdgeLink (PredicateNode "{}") (ConceptNode "{}") (ConceptNode "{}"){})\n'
    path.write_text("".join(line.format(*row, annotate(rng)) for row in rows))


class Atomese:
    def __init__(self):
        import atomese

        self.api = atomese

    def read(self, path):
        self.space = self.api.read_sexpr(path)

    def match(self, clauses):
        api = self.api
        edge = api.Link.subtype("EdgeLink")

        def end(each):
            return api.Variable(each) if isinstance(each, str) else api.ConceptNode(str(each))

        links = (edge(api.PredicateNode(str(label)), end(a), end(b)) for label, a, b in clauses)
        return len(self.space.match(*links))


class OpenCog:
    def __init__(self):
        from opencog import atomspace, storage

        self.api, self.load, self.spaces = atomspace, storage.load_file, []

    def read(self, path):
        self.spaces.append(self.api.AtomSpace())  # Kept, so that freeing one is never timed.
        self.api.set_thread_atomspace(self.spaces[-1])
        self.load(str(path), self.spaces[-1])

    def match(self, clauses):
        api = self.api
        variables = {e: api.VariableNode(e) for c in clauses for e in c if isinstance(e, str)}

        def end(each):
            return variables[each] if each in variables else api.ConceptNode(str(each))

        # Untyped, a variable would also match the query itself, which is in the space.
        concept = api.TypeNode("ConceptNode")
        typed = api.VariableList(*(api.TypedVariableLink(v, concept) for v in variables.values()))
        links = (api.EdgeLink(api.PredicateNode(str(t)), end(a), end(b)) for t, a, b in clauses)
        return len(self.spaces[-1].execute(api.MeetLink(typed, api.PresentLink(*links))).to_list())


def run(make):
    library = make()
    annotations = {
        "counts": lambda rng: COUNT.format(int(1000 ** rng.random())),
        "values": lambda rng: VALUE.format(rng.random()),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "links.scm")
        for links in (options.links // 100, options.links):  # The first is a warm-up.
            for name, annotate in annotations.items():
                write_links(path, links // 5, annotate)
                with timed(name):
                    library.read(path)
            write_links(path, links)
            with timed("read"):
                library.read(path)
            for turn in ("first", "again"):
                for name, clauses in QUERIES.items():
                    with timed(f"{name}, {turn}"):
                        costs[f"{name}, rows"] = library.match(clauses)


serve({"atomese": lambda: run(Atomese), "opencog": lambda: run(OpenCog)})
rows = {
    "read": ("read text, µs a link", 1e6 / options.links),
    "counts": ("with a count on each", 5e6 / options.links),
    "values": ("with a distinct value on each", 5e6 / options.links),
}
for query in QUERIES:
    rows[f"{query}, rows"] = f"{query}: rows", 1
    rows[f"{query}, first"] = "first run, building any index, ms", 1e3
    rows[f"{query}, again"] = "later run, ms", 1e3
compare(["atomese", "opencog"], rows, options.rounds)

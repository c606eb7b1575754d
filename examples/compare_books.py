"""Which book has the freest spelling? Compare them at equal length.

Freedom counts distinct neighbours, so it only grows as a text goes on, and a longer book wins by
being longer. This follows each book's mean freedom as it is read, and compares the books where the
shortest ends.
"""

import argparse
import ast
import sysconfig
from pathlib import Path

import numpy as np
from matplotlib import pyplot

from atomese import AtomSpace, contexts, observe, read_corpus
from atomese.plots.labels import legend


def docstrings(package):
    """Return the documentation inside a package of the standard library, as a stand-in book."""
    files = sorted(Path(sysconfig.get_path("stdlib"), package).glob("*.py"))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    kinds = ast.Module | ast.ClassDef | ast.FunctionDef
    return [ast.get_docstring(node) or "" for node in nodes if isinstance(node, kinds)]


def mean_freedom(text, n):
    """Average the forward freedom of the text's n-grams over their occurrences."""
    space = AtomSpace()
    observe(space, text, order=n + 1, lowercase=True)
    table = contexts(space, n)
    return np.average(table["forward_freedom"], weights=table["count"])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("books", nargs="*", help="text files (default: three packages' docstrings)")
parser.add_argument("-n", type=int, default=3, help="the length of a context")
parser.add_argument("--encoding", default="utf-8")
options = parser.parse_args()
books = {path: read_corpus(path, encoding=options.encoding) for path in options.books}
books = books or {package: docstrings(package) for package in ("email", "http", "unittest")}
texts = {name: " ".join(" ".join(lines).split()) for name, lines in books.items()}
shortest = min(map(len, texts.values()))

figure, ax = pyplot.subplots(layout="constrained")
print(f"{'book':24}{'characters':>12}{'whole':>8}{f'first {shortest:,}':>18}")
for name, text in texts.items():
    lengths = sorted({shortest, *np.geomspace(shortest / 30, len(text), 8).round().astype(int)})
    freedoms = {length: mean_freedom(text[:length], options.n) for length in lengths}
    name = Path(name).name
    print(f"{name:24}{len(text):12,}{freedoms[len(text)]:8.2f}{freedoms[shortest]:18.2f}")
    ax.semilogx(lengths, list(freedoms.values()), "o-", markersize=3, label=name)
ax.axvline(shortest, color="grey", linestyle=":", label="equal length")
ax.set(xlabel="characters read", ylabel=f"mean freedom, n = {options.n}")
legend(ax)
figure.savefig("compare_books.png")
print("Wrote compare_books.png")

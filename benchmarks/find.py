"""`find` beside Python's `re`, which scans a string with one character for each word.

`python benchmarks/find.py FOLDER` takes the paragraphs of the folder's .txt files, in lower case.
Which words a query's regular expressions match is worked out for `re` before its clock starts.
"""

import argparse
import re
import time
from pathlib import Path
from statistics import geometric_mean, median

from atomese import AtomSpace, Word

# A first word, the least and the most words between, and a last word.
QUERIES = [
    ("a", 1, 1, "of"),
    ("neither", 0, 8, "nor"),
    ("the", 0, 3, "house"),
    ("lov.*", 0, 2, "him|her"),
    ("if", 0, 8, "will|would"),
    ("as", 1, 3, "as"),
    (".*ing", 0, 1, "the"),
    ("the", 0, 10, "and"),
    ("to", 0, 20, "and"),
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--rounds", type=int, default=5)
options = parser.parse_args()

texts = [path.read_text("utf-8-sig").lower() for path in sorted(options.folder.glob("*.txt"))]
lines = [re.findall(r"\w+|\S", paragraph) for text in texts for paragraph in text.split("\n\n")]
vocabulary = dict.fromkeys(word for line in lines for word in line)
letters = {word: chr(0x100 + number) for number, word in enumerate(vocabulary)}
string = "\n".join("".join(map(letters.get, line)) for line in lines)


def milliseconds(work, argument):
    start = time.process_time()
    result = work(argument)
    return result, (time.process_time() - start) * 1e3


def letters_like(regex):
    return "".join(letter for word, letter in letters.items() if re.fullmatch(regex, word))


def scan(compiled):
    return {found.end(1) for found in compiled.finditer(string)}


warm_up = AtomSpace()  # Loads the kernels.
warm_up.add_streams(lines, level=Word)
warm_up.find('"th.*" []{0,9} "of" [] "the"')
warm_up.find('"of" "the"')
space = AtomSpace()
space.add_streams(lines, level=Word)
_, indexing = milliseconds(space.find, '"of" "course"')
print(f"{sum(map(len, lines)):,} words; the first search takes {indexing:.0f} ms\n")
print("| Query | Hits | First time, ms | Again, ms | `re`, ms |\n|---|---|---|---|---|")
ratios = []
for first, least, most, last in QUERIES:
    query = f'"{first}" []{{{least},{most}}} "{last}"'
    gap = f".{{{least},{most}}}?"
    compiled = re.compile(f"[{letters_like(first)}](?=({gap}[{letters_like(last)}]))")
    hits, first_time = milliseconds(space.find, query)
    assert len(hits) == len(scan(compiled))
    ours = median(milliseconds(space.find, query)[1] for _ in range(options.rounds))
    peer = median(milliseconds(scan, compiled)[1] for _ in range(options.rounds))
    ratios.append(peer / ours)
    shown = query.replace("|", "\\|")
    times = f"{first_time:.2f} | {ours:.2f} | {peer:.2f} ({peer / ours:.1f}×)"
    print(f"| `{shown}` | {len(hits):,} | {times} |")
print(f"\nThe geometric mean is {geometric_mean(ratios):.1f}×.")

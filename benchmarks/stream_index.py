"""Statistics of streams: building their index, asking it, and following edits.

`python benchmarks/stream_index.py FOLDER` takes the paragraphs of the folder's .txt files.
"""

import argparse
from pathlib import Path

from harness import compare, costs, resident_bytes, serve, timed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--rounds", type=int, default=1)
options = parser.parse_args()

texts = [path.read_text("utf-8-sig").lower() for path in sorted(options.folder.glob("*.txt"))]
lines = [" ".join(p.split()) for text in texts for p in text.split("\n\n") if p.strip()]
contexts = [line[5:20] for line in lines if len(line) > 30][:1000]


def each(key, work):
    work(contexts[0])
    with timed(key):
        for context in contexts:
            work(context)
    costs[key] /= len(contexts)


def run_atomese():
    from atomese import AtomSpace, freedom

    freedom(AtomSpace().add_streams(lines[::50]), "th")  # Loads the kernels.
    before, space = resident_bytes(), AtomSpace()
    with timed("first"):
        streams = space.add_streams(lines)
        freedom(space.streams, "th")
    costs["bytes"] = (resident_bytes() - before) / sum(map(len, lines))
    each("ask", lambda context: freedom(space.streams, context))
    each("scan", "\n".join(lines).count)
    each("append", lambda context: (streams[0].append(context[0]), freedom(space.streams, context)))


serve({"atomese": run_atomese})
print(f"{sum(map(len, lines)):,} characters in {len(lines):,} streams\n")
rows = {
    "first": ("From lines of text to the first freedom, s", 1),
    "bytes": ("Streams and index, bytes a character", 1),
    "ask": ("The freedom of 15 characters, µs", 1e6),
    "scan": ("Counting them with `str.count` instead, µs", 1e6),
    "append": ("Appending a character and asking again, µs", 1e6),
}
compare(["atomese"], rows, options.rounds)

"""Time and peak memory of `observe_files`, at two sizes ten times apart.

The text starts with a real one (by default Debian's dict-gcide), and the rest is generated from
its words, with new ones that keep the vocabulary growing. `--full` counts 100M characters and 60M
words, and needs some 11 GB of memory and 3 GB in the temporary folder. Linux only.
"""

import argparse
import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from atomese import Word, observe_files

CHARACTERS, WORDS, REAL_CHARACTERS = 100_000_000, 60_000_000, 40_000_000
LINE_WORDS, NEW_WORD_SHARE = 25, 0.08

JOBS = {
    "characters, order 7, min_count=2": {"order": 7, "min_count": 2},
    "words, order 2, window 6": {"order": 2, "window": 6, "level": Word},
    "words, order 2, window 6, min_count=2": {
        "order": 2, "window": 6, "level": Word, "min_count": 2,
    },
}  # fmt: skip


def generated(real):
    """Yield blocks of 100,000 words, drawn one by one, which gives more pairs than real text has.

    Most have their frequency in `real`. The rest are spliced from two of its words, and come from
    an endless list with a Zipf tail, so that their number grows like words**0.7 (Heaps' law).
    """
    draw, tokens = np.random.default_rng(0), np.array(real.split(), object)
    stems = list(dict.fromkeys(word for word in tokens if word.isalpha()))

    def coined(rank):
        front, back = (stems[rank * k % (2**61 - 1) % len(stems)] for k in (3**37, 5**25))
        return front[: len(front) // 2 + 1] + back[len(back) // 2 :].lower()

    while True:
        words = tokens[draw.integers(len(tokens), size=100_000)]
        new = (draw.random(len(words)) < NEW_WORD_SHARE).nonzero()[0]
        ranks = (1000 * draw.pareto(1 / 0.7 - 1, len(new))).tolist()
        words[new] = [coined(int(rank)) for rank in ranks]
        ends = (draw.random(len(words) - 1) < 1 / LINE_WORDS).nonzero()[0] + 1
        yield "".join(" ".join(line) + "\n" for line in np.split(words, ends))


def write_corpus(path, real, size, in_words):
    with path.open("w", encoding="utf-8") as file:
        blocks, block = generated(real), real + "\n"
        while size > 0:
            file.write(block if in_words else block[:size])
            size -= len(block.split()) if in_words else len(block)
            block = next(blocks)


def count_with_counter(path, order, min_count=1, level=None, window=0):
    """The same counts in a dict, which is no graph yet."""
    counts = Counter()
    with path.open(encoding="utf-8") as file:
        for line in file:
            line = tuple(line.split()) if level else line.rstrip("\n")
            for n in range(1, order + 1):
                counts.update([line[i : i + n] for i in range(len(line) - n + 1)])
            for distance in range(1, window + 1):
                counts.update([(a, b, 0) for a, b in zip(line, line[distance:], strict=False)])
    return {key: n for key, n in counts.items() if n >= min_count}


def measure(job, path, who):
    """Run in a process of its own, so that the peak is this job's."""
    count = observe_files if who == "atomese" else count_with_counter
    count(Path(__file__), **JOBS[job])  # Loads the kernels.
    before, start = resource.getrusage(resource.RUSAGE_SELF), time.perf_counter()
    result = count(Path(path), **JOBS[job])
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF)
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    costs = {
        "seconds": seconds,
        "cpu": sum(after[:2]) - sum(before[:2]),
        "memory": int(status["VmHWM"].split()[0]) * 1024 / 1e9,
        "disk": (after.ru_oublock - before.ru_oublock) * 512 / 1e9,
    }
    if who == "atomese":
        costs["atoms"] = len(result)
    print(json.dumps(costs), flush=True)


def run(job, path, who):
    command = [sys.executable, __file__, "--measure", job, path, who]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main(options):
    with (gzip.open if options.text.suffix in (".dz", ".gz") else open)(options.text, "rb") as file:
        real = file.read().decode(errors="replace")[:REAL_CHARACTERS]
    print("| Job | Input | Atoms | Seconds | CPU seconds | Peak GB | Temporary GB | Compared |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for job, settings in JOBS.items():
            in_words, smaller = "level" in settings, None
            for parts in (10, 1) if options.full else (100, 10):
                size = (WORDS if in_words else CHARACTERS) // parts
                if not (path := Path(folder, f"{in_words}-{parts}.txt")).exists():
                    write_corpus(path, real[: len(real) // parts], size, in_words)
                ours = run(job, path, "atomese")
                if smaller:
                    note = f"{ours['seconds'] / smaller['seconds']:.1f}× the time of a tenth"
                else:
                    smaller, peer = ours, run(job, path, "Counter")
                    note = f"a Counter takes {peer['seconds'] / ours['seconds']:.1f}× the time"
                    note += f" and {peer['memory'] / ours['memory']:.1f}× the memory"
                print(
                    f"| {job} | {size / 1e6:g}M | {ours['atoms'] / 1e6:.1f}M "
                    f"| {ours['seconds']:.1f} | {ours['cpu']:.1f} | {ours['memory']:.2f} "
                    f"| {ours['disk']:.2f} | {note} |",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, nargs="?", default="/usr/share/dictd/gcide.dict.dz")
    parser.add_argument("--full", action="store_true", help="ten times the default sizes")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    measure(*options.measure) if options.measure else main(options)

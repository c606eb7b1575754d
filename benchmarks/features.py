"""Every main feature on a tiny text, a usual one and one ten times larger.

`python benchmarks/features.py FOLDER` takes the paragraphs of the folder's .txt files.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import chdir
from functools import partial
from itertools import accumulate, takewhile
from pathlib import Path

import atomese as a
from atomese.learning import grammar

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--characters", type=int, default=500_000, help="the usual size")
options = parser.parse_args()


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments):
    line = [sys.executable, "-m", "atomese", *map(str, arguments)]
    return lambda: subprocess.run(line, capture_output=True, check=True)


def features(lines, folder):
    """Yield each feature's name and a call. Later ones use what earlier ones made."""
    text, snapshot, model = folder / "text.txt", folder / "space", folder / "model"
    text.write_text("\n".join(lines), encoding="utf-8")
    words, bare = [line.split() for line in lines], [line.replace(" ", "") for line in lines]
    space, lexical, made = a.AtomSpace(), a.AtomSpace(), {}
    x, y, z = map(a.Variable, "xyz")
    step = partial(a.EvaluationLink, a.LinkTypeNode("nearest-neighbor"))
    yield "`read_corpus`", lambda: a.read_corpus(text)
    yield "`observe`, order 5", lambda: a.observe(space, lines, order=5)
    yield "`observe_files`, order 5", lambda: a.observe_files(text, order=5)
    yield "`observe`, words, window 6", lambda: a.observe(lexical, words, 2, level=a.Word, window=6)
    yield "`profile`", lambda: a.profile(space, "\n".join(lines), n=3)
    yield "`contexts`", lambda: a.contexts(space, 4)
    yield "`pair_counts` with MI", lambda: a.pair_counts(lexical, level=a.Word).table()
    yield "`match`, two clauses", lambda: lexical.match(step(a.Word("of"), x), step(x, y))
    yield "`count`, paths of two", lambda: lexical.count(step(x, y), step(y, z))
    yield "`Reaches`", lambda: lexical.match(a.Reaches(step(x, y), a.Word("of"), z))
    links = lexical.atoms(a.EvaluationLink)
    yield "`set_values`, a float a link", lambda: links.set_values("weight", links.counts / 2)
    yield "`copy` of those links", lambda: lexical.copy(links)
    rule = a.Rule(step(x, y), step(y, x), add=a.SetLink(x, y))
    yield "`saturate`, in a frame", lambda: lexical.frame().saturate(rule)
    yield "`write_sexpr`", lambda: a.write_sexpr(space, folder / "space.scm")
    yield "`read_sexpr`", lambda: a.read_sexpr(folder / "space.scm")
    yield "`to_networkx`", lambda: a.to_networkx(space)
    yield "`add_streams`", lambda: space.add_streams(lines)
    yield "first `freedom` of streams", lambda: a.freedom(space.streams, "of the")
    yield "`contexts` of streams", lambda: a.contexts(space.streams, 4)
    yield "`repeats`", lambda: a.repeats(space.streams)
    yield "`occurrences`", lambda: repr(space.occurrences("the"))
    yield "`save`", lambda: space.save(snapshot)
    yield "`load`", lambda: a.AtomSpace.load(snapshot)
    yield "`merge`", lambda: a.AtomSpace().merge(space)
    yield "`prune`, in a frame", lambda: a.prune(space.frame(), 2)
    yield "`learn`, spaced", lambda: made.update(spaced=a.learn(lines))
    spaced = made["spaced"]
    yield "`sentences`", lambda: made.update(sentences=spaced.sentences("\n\n".join(lines)))
    sentences = made["sentences"]
    yield "`add_text`", lambda: made.update(streams=spaced.add_text(text))
    streams = made["streams"]
    yield "first `find`", lambda: repr(streams.find('"a" [] "of"'))
    yield "another `find`, sorted", lambda: repr(streams.find('"the" []').sort_by("right"))
    yield "`annotate`", lambda: streams.annotate("length", len)
    yield "`collocates`", lambda: a.collocates(streams, "the", window=3)
    yield "`keywords`", lambda: a.keywords(streams[::2], streams)
    yield "`references`", lambda: a.references(streams, [["he", "him", "his"], ["she", "her"]])
    yield "`LanguageModel` and `score`", lambda: a.LanguageModel(spaced).score(sentences)
    yield "`learn_grammar`", lambda: made.update(grammar=a.learn_grammar(spaced))
    yield "`Grammar.parse`, a sentence a call", lambda: list(map(made["grammar"].parse, sentences))
    yield "`learn`, unspaced", lambda: made.update(tokenizer=a.learn(bare))
    yield "`tokenize_batch`", lambda: made["tokenizer"].tokenize_batch(bare)
    yield "`tokenize`, a paragraph a call", lambda: list(map(made["tokenizer"].tokenize, bare))
    yield "`learn`, with examples", lambda: a.learn(bare, examples=words[:30])
    yield "`learn_morphemes`", lambda: a.learn_morphemes(lines)
    yield "`search`", lambda: a.search(bare, progress=False)
    yield "`word_classes`", lambda: a.word_classes(lexical, 50)
    yield "`parse_batch`", lambda: a.Parser(lexical).parse_batch([each[:30] for each in words])
    yield "`phrases`", lambda: grammar.phrases(lexical)
    yield "`scenes`", lambda: a.scenes(words)
    stream = lexical.add_stream([word for each in words for word in each], level=a.Word)
    yield "`add_entities`", lambda: a.add_entities(stream, 1000)
    yield "`atomese learn --keep-text`", command("learn", text, "--keep-text", "-o", model)
    yield "`atomese find`", command("find", model, '"a" [] "of"')
    yield "`atomese score`", command("score", model, text)
    yield "`atomese tokenize`", command("tokenize", model, text)
    yield "`atomese grammar`", command("grammar", text, "-o", folder / "grammar")
    yield "`atomese parse`", command("parse", folder / "grammar", text)
    yield "`atomese count`", command("count", text, "-o", folder / "counts")
    yield "`atomese info`", command("info", snapshot)
    yield "`atomese explore`", command("explore", model, "-o", folder / "page.html")


def special_cases(lines, folder):
    yield (
        "`import atomese`, with Python's start, s",
        seconds(lambda: subprocess.run([sys.executable, "-c", "import atomese"], check=True)),
    )
    space, short = a.AtomSpace(), [lines[i % len(lines)][:20] for i in range(1_000_000)]
    yield "a million short streams: add, s", seconds(lambda: space.add_streams(short))
    yield "… observe, s", seconds(lambda: a.observe(space, space.streams, order=3))
    yield (
        "… save and load, s",
        seconds(lambda: (space.save(folder / "many"), space.load(folder / "many"))),
    )
    a.observe(large := a.AtomSpace(), lines, order=8)
    reads = {
        "`freedom`": lambda name: a.freedom(large, "e"),
        "`incoming`": lambda name: large[a.Token(name)].incoming(),
        "`match`": lambda name: large.match(a.ListLink(a.Variable("x"), a.Token(name))),
    }
    for first, (label, read) in enumerate(reads.items(), 1):

        def alternate(points, read=read):
            for name in map(chr, points):
                large.add(
                    a.SequenceLink(a.Token("e" + name), a.ListLink(a.Token("e"), a.Token(name)))
                )
                read(name)

        alternate([first << 16])
        elapsed = seconds(
            lambda first=first: alternate(range((first << 16) + 1, (first << 16) + 1001))
        )
        yield f"one write and one {label} among {len(large) / 1e6:.0f}M atoms, ms", elapsed


corpus = a.read_corpus(sorted(options.folder.glob("*.txt")), unit="paragraph")
sizes, rows = [1000, options.characters, 10 * options.characters], defaultdict(list)
with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # Commands run what is installed.
    for size in [sizes[0], *sizes]:  # The first pass warms up.
        fitting = takewhile(lambda total, size=size: total <= size, accumulate(map(len, corpus)))
        lines = corpus[: max(len(list(fitting)), 1)]
        for name, work in features(lines, Path(tempfile.mkdtemp(dir=scratch))):
            rows[name].append(seconds(work))
    print("| Seconds | " + " | ".join(f"{size:,} characters" for size in sizes) + " |")
    print("|---" * 4 + "|")
    for name, times in rows.items():
        print(f"| {name} | " + " | ".join(f"{float(f'{each:.2g}'):g}" for each in times[1:]) + " |")
    print("\n| Case | Time |\n|---|---|", flush=True)
    for name, elapsed in special_cases(lines, Path(scratch)):
        print(f"| {name} | {elapsed:.2g} |")

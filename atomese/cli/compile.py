"""`atomese compile`, and the small jobs from which it learns what there is to compile.

A test fails if these jobs miss a kernel. To mend that, add a call of the feature that uses it.
"""

import compileall
import tempfile
from itertools import product
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

import atomese
from atomese import AtomSpace, ListLink, Token, Variable, Word
from atomese.statistics.counting.tallies import tally_ngrams
from atomese.support.arrays import group
from atomese.support.kernels import ahead
from atomese.support.multimap import Multimap

_NOUNS = ("cat", "dog", "bird", "horse", "child")
_VERBS = ("sees", "likes", "follows")
_SENTENCES = [
    ["the", subject, verb, "a", thing, "."]
    for subject, verb, thing in product(_NOUNS, _VERBS, _NOUNS)
]
_SPACED = [" ".join(words) for words in _SENTENCES]
_UNSPACED = ["".join(words) for words in _SENTENCES]


@click.command("compile")
def command() -> None:
    """Compile all of the library's inner loops now, so that no later run waits for that.

    This is for container images and clusters. The code is kept beside the package, or in the folder
    that NUMBA_CACHE_DIR names, and serves machines that have the same kind of processor.
    """
    ahead.check_that_code_can_be_kept()
    # Some installers leave the bytecode to Python, which many images forbid to write it.
    compileall.compile_dir(Path(atomese.__file__).parent, quiet=2)
    click.echo("Finding out what there is to compile...", err=True)
    jobs = ahead.jobs_of(rehearse)
    for _ in tqdm(ahead.compiling(jobs), "compiling", len(jobs), unit=" kernels"):
        pass
    folder = jobs[0][0].compiled.dispatcher.stats.cache_path
    click.echo(f"{len(jobs)} kernels are ready, in folders such as {folder}")


def rehearse() -> None:
    """Use each feature that has kernels, on as little data as will do."""
    with tempfile.TemporaryDirectory() as folder:
        for job in (_graphs, _counts, _streams, _words, _grammar, _time, _large_inputs):
            job(Path(folder))


def _graphs(folder: Path) -> None:
    space = AtomSpace()
    nodes = space.add_nodes(Token, map(str, range(2_000)))
    links = space.add_links(ListLink, nodes[1:], nodes[np.arange(1_999) // 2])
    links.increment()
    nodes[0].incoming()
    x, y, z = map(Variable, "xyz")
    space.match(ListLink(x, y), ListLink(y, z))
    space.match(atomese.Reaches(ListLink(x, y), nodes[-1], z))
    space.count(ListLink(x, y), ListLink(y, z), ListLink(z, x))
    links.set_values("weight", np.ones(len(links)))
    links[::2].get_values("weight")
    with space.frame() as frame:
        frame.add(Token("trial"))
    space.add(Token("last"))
    AtomSpace().add_links(ListLink, links[:100])
    space.save(folder / "graph.atoms")
    AtomSpace.load(folder / "graph.atoms")


def _counts(folder: Path) -> None:
    for texts, level in ((_SPACED, Token), (_SENTENCES, Word)):
        space = AtomSpace()
        atomese.observe(AtomSpace(), texts, order=20, level=level)  # Too long for one integer.
        atomese.observe(space, texts, order=3, level=level)
        atomese.successors(space, texts[0][:1], level=level)
        atomese.contexts(space, level=level)
        atomese.pair_counts(space, level=level).table()


def _streams(folder: Path) -> None:
    # The index holds a symbol in one, two or four bytes, and each width has code of its own.
    for distinct in (10, 1 << 8, 1 << 16):
        space = AtomSpace()
        streams = space.add_streams([*_SENTENCES, list(map(str, range(distinct)))], level=Word)
        space.occurrences(["the", "cat"], level=Word)
        space.find('"cat" []{0,2} "d.*"')
        space.find('"the" "cat"')
        space.find('"the"+ "cat"')
        space.find('"cat" "sees" ("a" "dog")+')  # An automaton, which two rare tokens narrow.
        atomese.successors(streams, ["the", "cat"])
        atomese.predecessors(streams, ["cat"])
        atomese.repeats(streams)
        model = atomese.LanguageModel(streams, order=2)
        model.perplexity(_SENTENCES[:2])
        model.distribution(["the"])
    space = AtomSpace()
    streams = space.add_streams(_SPACED)
    streams[0].append("!")
    space.remove(streams[1][-1], recursive=True)
    space.type_counts()
    atomese.successors(streams, "th")
    atomese.LanguageModel(streams).write_arpa(folder / "model.arpa")


def _words(folder: Path) -> None:
    for texts in (_SPACED, _UNSPACED):
        tokenizer = atomese.learn(texts, examples=_SENTENCES[:5] if texts is _UNSPACED else ())
        tokenizer.tokenize(texts[0])
        tokenizer.force(["thecat"])
        tokenizer.forbid(["dog"])
        tokenizer.tokenize_batch(texts)
    plain = atomese.learn(_UNSPACED)
    plain.tokenize(_UNSPACED[0])
    atomese.search(_UNSPACED, fitness=plain, budget=5, progress=False)
    atomese.search(_UNSPACED, fitness="bigram-code", budget=5, progress=False)


def _grammar(folder: Path) -> None:
    grammar = atomese.learn_grammar(_SENTENCES)
    grammar.parse(_SENTENCES[0])
    grammar.accepts(["the", "unknown", "word", "."])
    grammar.accepts(_SENTENCES[0])
    grammar.generate()
    atomese.learn_grammar(_SENTENCES, examples=grammar.parse_batch(_SENTENCES[:5]), rounds=1)
    atomese.parse(AtomSpace().add_streams(_SENTENCES, level=Word), _SENTENCES[0], maximal=True)


def _time(folder: Path) -> None:
    space = AtomSpace()
    first = space.add_stream("abab" * 5 + "cdcd" * 5, times=range(40))
    second = space.add_stream("xy" * 20, times=range(40))
    atomese.scenes(_SENTENCES)
    atomese.cross_pairs(first, second, 2)
    atomese.activation(first, half_life=2).of("a")


def _large_inputs(folder: Path) -> None:
    """Reach the kernels that only much text, or many groups or links, call for."""
    tally_ngrams(np.ones(12, np.int32), 8, 2, 3)
    many = np.arange(1 << 15)
    group(many)
    Multimap().catch_up(len(many), lambda start, stop: (many[start:stop], many[start:stop]))

"""Each argument of each public call is replaced by junk, or by another kind of collection."""

import inspect
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import atomese
from atomese import AtomeseError, AtomSpace, ListLink, Token, Variable, Word
from atomese.learning import evaluation, grammar, temporal

LINES = ["thecatsat", "thedogsat", "acatran"]
WORDS = [["the", "cat", "sat"], ["the", "dog", "sat"], ["a", "cat", "ran"]]
JUNK = [
    None,
    True,
    -1,
    0,
    2**70,
    1.5,
    float("nan"),
    "",
    "junk",
    "\ud800",
    b"ab",
    [],
    [None],
    [[1]],
    [-1, 2**40],
    {"a": 1},
    {"a"},
    pd.DataFrame({"a": [1, 2]}),
    object(),
    np.zeros((2, 2), np.int64),
    np.array([1.5]),
    np.array([-1, 250, 2**31 + 999]),
    250,
    Token,
    Token("zz"),
    ListLink(),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def once(learner, *lines):
    """Learn a model that every setting shares, as no call here changes it."""
    return learner(lines)


def setting():
    s = SimpleNamespace(space=AtomSpace())
    atomese.observe(s.space, LINES, order=3)
    atomese.observe(s.space, WORDS, level=Word, order=2, window=2)
    s.stream = s.space.add_stream([word for line in WORDS for word in line], "s", level=Word)
    s.timed = s.space.add_stream("abab", "t", times=[0, 1, 2, 5])
    s.atom, s.atoms = s.space[Token("t")], s.space.add_nodes(Token, ["x", "y"])
    s.pairs, s.kolonin = atomese.pair_counts(s.space), atomese.FreedomTokenizer(s.space)
    Path("text.txt").write_text("\n".join(LINES))
    Path("atoms.scm").write_text('(Token "a")')
    s.kolonin.save("model")
    s.learned, s.grammar = (
        once(atomese.learn, *LINES),
        once(atomese.learn_grammar, *map(tuple, WORDS)),
    )
    s.model = atomese.LanguageModel(s.stream, order=2)
    return s


def calls(s):
    """Map a name to a call and arguments with which it works."""
    a, space, clause = atomese, s.space, ListLink(Token("t"), Variable("x"))
    measures = (
        a.freedom, a.successors, a.predecessors, a.power_sum, a.norm, a.entropy, a.weighted_entropy,
        a.branching_entropy, a.profile, a.drop, a.peak,
    )  # fmt: skip
    return [
        *((measure, space, "th") for measure in measures),
        *((score, WORDS, WORDS) for score in (a.span_score, a.boundary_score, a.bag_score)),
        *(
            (each, space)
            for each in (
                a.contexts,
                a.pair_counts,
                a.transition_counts,
                a.to_sexpr,
                a.to_hif,
                a.to_networkx,
                a.FreedomTokenizer,
                a.Parser,
                grammar.phrases,
                grammar.stored_classes,
            )
        ),
        *((write, space, "out") for write in (a.write_sexpr, a.write_hif, a.explore)),
        (Token, "a"),
        (ListLink, s.atom),
        (Token.subtype, "Phone"),
        (Token.is_a, Token),
        (space.add, Token("n")),
        (space.add_node, Token, "n"),
        (space.add_link, ListLink, [s.atom] * 2),
        (space.add_nodes, Token, ["n"]),
        (space.add_links, ListLink, s.atoms, s.atoms),
        (space.get, s.atom),
        (space.__getitem__, s.atom),
        (space.__contains__, s.atom),
        (space.atoms,),
        (space.remove, s.atoms),
        (space.merge, AtomSpace()),
        (space.save, "out"),
        (space.load, "model"),
        (space.add_stream, "ab"),
        (space.add_streams, ["ab"]),
        (space.add_events, ["u", "v"], ["a", "b"], [1, 2]),
        (space.saturate, a.Rule(clause, add=ListLink(Variable("x")))),
        (space.stream, "s"),
        (space.remove_stream, "t"),
        (space.streams.__getitem__, "s"),
        (space.occurrences, "a"),
        (space.match, clause),
        (space.count, clause),
        (space.match(clause).to_pandas,),
        (
            lambda step, start, end: space.match(a.Reaches(step, start, end)),
            ListLink(*map(Variable, "xy")),
            Token("a"),
            Variable("z"),
        ),
        (a.Frame, space),
        (a.AtomArray, space, s.atoms._ids),
        (a.Stream, space, s.stream._node),
        (lambda clause, add: space.rewrite(clause, add=add), clause, ListLink(Variable("x"))),
        (a.Where, Variable("x")),
        (a.Absent, clause),
        (a.AnyOf, clause),
        (a.Quote, clause),
        (s.atom.increment,),
        (s.atom.incoming,),
        (s.atom.values.__setitem__, "k", 1),
        (s.atom.values.get, "k"),
        (s.atom.values.update, {}),
        (s.atoms.__getitem__, 0),
        (s.atoms.increment,),
        (s.atoms.get_values, "k"),
        (s.atoms.set_values, "k", [1, 2]),
        (s.stream.__getitem__, 0),
        (s.stream.append, "w"),
        (s.stream.extend, ["w"]),
        (s.stream.index, s.stream[0]),
        (s.stream.next, s.stream[0]),
        (s.stream.previous, s.stream[0]),
        (s.stream.occurrences, "cat"),
        (s.timed.set_times, range(4)),
        (s.timed.between,),
        (s.timed.at, 1),
        (s.timed.append, "a", 9),
        (a.observe, space, LINES, 3),
        (a.prune, space, 2),
        (a.read_corpus, "text.txt"),
        (a.observe_files, "text.txt", 2),
        (a.probability, space, "t", "h"),
        (a.mutual_information, space, "t", "h"),
        (s.pairs.__getitem__, ("t", "h")),
        (s.pairs.mi, "t", "h"),
        (s.pairs.probability, "t", "h"),
        (s.pairs.most_common,),
        (s.pairs.table().head,),
        (a.to_digraph, s.pairs),
        (a.to_sparse, s.pairs),
        (a.from_networkx, a.to_networkx(AtomSpace())),
        (a.read_sexpr, "atoms.scm"),
        (a.from_sexpr, '(Token "a")'),
        (s.kolonin.tokenize, "the"),
        (s.kolonin.tokenize_batch, LINES),
        (s.kolonin.offsets, "the"),
        (s.kolonin.show, "the"),
        (s.kolonin.save, "out"),
        (a.Tokenizer.load, "model"),
        (a.learn, LINES),
        (a.learn_morphemes, LINES),
        (s.learned.sentences, "the"),
        (s.learned.words, "the"),
        (evaluation.evaluate, s.learned, WORDS),
        (evaluation.commonest_errors, s.learned, WORDS),
        (a.repeats, [s.stream]),
        (a.collocates, [s.stream], "t"),
        (a.keywords, [s.stream], space),
        (a.LanguageModel, [s.stream], 2),
        (s.model.surprisal, WORDS[0]),
        (s.model.perplexity, WORDS),
        (s.model.generate,),
        (s.model.write_arpa, "arpa"),
        (partial(a.learn_grammar, rounds=0), WORDS),
        (s.grammar.parse, WORDS[0]),
        (s.grammar.parse_batch, WORDS),
        (s.grammar.accepts, WORDS[0]),
        (s.grammar.senses, WORDS[0]),
        (s.grammar.generate,),
        (partial(a.search, budget=3, progress=False), LINES),
        (a.parse, space, WORDS[0]),
        (a.word_classes, space, 2),
        (grammar.nearest, space, "cat"),
        (grammar.similarity, space, "cat", "dog"),
        (grammar.count_sections, space, [a.parse(space, WORDS[0])]),
        (grammar.compare_classes, {"a": 1}, {"a": 2}),
        (grammar.reiterate, space, WORDS, 2),
        (grammar.mark_phrases, space, [("the", "cat")]),
        (a.Parser(space).parse_batch, WORDS),
        (a.Parser(space).score_distribution, WORDS[0]),
        (a.scenes, WORDS),
        (a.add_scenes, s.stream),
        (a.add_entities, s.stream, 2),
        (a.activation, s.stream, 2),
        (a.activation(s.timed, 2).at, 1),
        (a.cross_pairs, s.timed, s.timed, 1),
        (temporal.stored_scenes, s.stream),
        (a.Quantiser, [0.5]),
        (a.Quantiser.fit, [1.0, 2.0, 3.0], 2),
        (a.EventBuffer, s.timed),
        (a.EventBuffer(s.timed).add, "a", 9),
    ]


def attempts(call, *arguments):
    """Yield arguments of which one is junk."""
    for i in range(len(arguments)):
        yield from (((*arguments[:i], junk, *arguments[i + 1 :]), {}) for junk in JUNK)
    for parameter in list(inspect.signature(call).parameters.values())[len(arguments) :]:
        if parameter.default is not parameter.empty:
            yield from ((arguments, {parameter.name: junk}) for junk in JUNK)


def fingerprint(space):
    store = space._store
    values = {atom: dict(store.values_of(atom)) for atom in store.valued_ids().tolist()}
    return len(space), space.atoms().counts.sum(), space.settings, values


@pytest.mark.slow
def test_only_our_errors_come_out_and_they_change_nothing():
    faults, s = {}, setting()
    cases, before = calls(s), fingerprint(s.space)
    for number in range(len(cases)):
        for attempt in range(len(list(attempts(*cases[number])))):
            call = cases[number][0]
            arguments, keywords = next(islice(attempts(*cases[number]), attempt, None))
            try:
                repr(call(*arguments, **keywords))
            except AtomeseError:
                assert fingerprint(s.space) == before, (call, arguments, keywords)
            except Exception as error:
                faults[f"{getattr(call, '__qualname__', call)} {list(keywords)}"] = repr(error)
            if fingerprint(s.space) != before:
                cases = calls(s := setting())
    assert not faults, "\n".join(map(str, faults.items()))


def with_lists_replaced(replace):
    """Yield each call that takes a list, in a fresh setting, with one of its lists replaced."""
    for number, (_, *given) in enumerate(calls(setting())):
        for i in (i for i, argument in enumerate(given) if type(argument) is list):
            call, *arguments = calls(s := setting())[number]
            arguments[i] = replace(s, arguments[i])
            yield partial(call, *arguments)


@pytest.mark.parametrize(
    "replace",
    [lambda _, rows: dict(enumerate(rows)), lambda _, rows: pd.DataFrame({"the": rows})],
    ids=["mapping", "table"],
)
def test_no_call_takes_keys_or_column_names_for_a_list(replace):
    taken = []
    for call in with_lists_replaced(replace):
        with suppress(AtomeseError):
            call()
            taken.append(call.func)
    assert not taken


def test_no_call_holds_a_lock_while_it_waits_for_an_iterator():
    held, waits = [], []

    def watched(s, rows):
        for row in rows:
            waits.append(row)
            if any(each._store.lock._is_owned() for each in (s.space, s.learned, s.grammar)):
                held.append(call.func)
            yield row

    for call in with_lists_replaced(watched):
        with suppress(AtomeseError):
            call()
    assert waits and not held

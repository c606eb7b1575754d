import math
import os
import pickle
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, FreedomTokenizer, Token, Tokenizer, Word, observe, span_score
from atomese.display.tables import Table
from atomese.learning import programs as p
from atomese.learning.programs import fitness, search
from atomese.learning.programs.deme import Deme, Scored
from atomese.learning.programs.language import parts_of, size_of
from atomese.learning.programs.sample import CorpusSample
from atomese.text.encoded import Encoded
from atomese.text.sources import Source

LEXICON = [
    "the",
    "quick",
    "brown",
    "fox",
    "jumps",
    "over",
    "lazy",
    "dog",
    "then",
    "rests",
    "in",
    "shade",
]
WORDS = [Random(i).choices(LEXICON, k=6) for i in range(200)]
LINES = ["".join(words) for words in WORDS]
ANYWHERE = p.OutsideLink(p.SymbolNode("#"))


def f1(found):
    return span_score(found.best.tokenize_batch(LINES), WORDS).f1


@pytest.fixture(scope="module")
def found():
    return search(LINES, budget=500)


def test_the_default_finds_words_and_saves_them(found, tmp_path):
    assert f1(found) > 0.95
    assert found.program in found.best.space and Word not in found.best.space.levels
    found.best.save(tmp_path / "model")
    for twin in (Tokenizer.load(tmp_path / "model"), pickle.loads(pickle.dumps(found)).best):
        assert twin.tokenize_batch(LINES) == found.best.tokenize_batch(LINES)


def test_the_result_accounts_for_every_evaluation(found):
    scores = found.history["score"].tolist()
    assert found.evaluations == len(scores) == 500 and not found.interrupted
    assert found.history["best"].tolist() == [max(scores[: i + 1]) for i in range(500)]
    assert list(found.density) == [
        (score, sum(other >= score for other in scores)) for score in sorted({*scores})[::-1]
    ]
    merits = [100 * each.score - 0.04 * size_of(each.program) for each in found.deme]
    assert merits == found.table()["merit"] == sorted(merits, reverse=True) and len(merits) == 50
    assert merits[0] == max(100 * score - 0.04 * atoms for _, score, atoms, _ in found.history)
    assert len(repr(found)) < 100 and str(found).endswith(p.pretty(found.program))


@pytest.mark.parametrize("exponent", [0.5, 2, 3])
def test_the_tail_exponent_recovers_a_power_law(found, exponent):
    scores = 1 - np.linspace(0, 1, 5000) ** (1 / exponent)
    made_up = replace(found, history=Table({"score": scores}))
    assert made_up.tail_exponent == pytest.approx(exponent, rel=0.06)
    assert math.isnan(replace(found, history=Table({"score": np.ones(9)})).tail_exponent)


@pytest.mark.slow
def test_a_seed_gives_the_same_program_in_any_process():
    script = f"import atomese.learning.programs as p; print(p.search({LINES[:50]}, budget=300))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    assert done.stdout.decode() == f"{search(LINES[:50], budget=300)}\n"
    histories = [list(search(LINES, budget=20, seed=seed).history) for seed in (0, 1)]
    assert histories[0] != histories[1]


def test_every_form_of_a_text_gives_one_result(tmp_path):
    (path := tmp_path / "text").write_text("\r\n\r\n".join(LINES), "utf-8-sig", newline="")
    forms = [LINES, iter(LINES), "\n".join(LINES), path]
    assert len({tuple(search(form, budget=30).history) for form in forms}) == 1


@pytest.mark.slow
def test_the_labelled_score_is_word_f1_and_the_deme_beats_random_programs():
    words = [[word[: 1 + i % 4] for i, word in enumerate(line)] for line in WORDS]
    lines = list(map("".join, words))
    deme, blind = (
        search(lines, fitness="labelled", reference=words, budget=600, strategy=strategy)
        for strategy in ("deme", "random")
    )
    assert deme.score == span_score(deme.best.tokenize_batch(lines), words).f1 > blind.score


@pytest.mark.parametrize("name", [*fitness.INTRINSIC, "cross-split"])
@pytest.mark.parametrize("lines", [LINES[:30], ["aa"], ["e\u0301" * 1500]], ids=len)
def test_every_named_fitness_scores_any_text(name, lines):
    found = search(lines, fitness=name, budget=20)
    assert -5 < found.history["score"].min() <= found.score <= 1


@given(st.lists(st.text("ab", min_size=1, max_size=3), min_size=2, max_size=30))
def test_fitnesses_against_their_definitions(tokens):
    text = "".join(tokens)
    cuts = np.array([i == len(token) - 1 for token in tokens for i in range(len(token))])
    found = fitness.Segmentation(ANYWHERE, fitness.Trial(Encoded.of([text])), cuts)
    counts = Counter(tokens)
    assert found.tokens() == tokens
    assert fitness.compression(found) == 1 - (len(tokens) + len("".join(counts))) / len(text)
    bits = sum(count * math.log2(len(tokens) / count) for count in counts.values())
    anti = 1 - bits / len(tokens) / math.log2(len(counts)) if len(counts) > 1 else 0
    assert fitness.anti_entropy(found) == pytest.approx(anti)

    def spelled(word):
        return sum(1 + math.log2(len(text) / text.count(symbol)) for symbol in word)

    bits += sum(spelled(word) + math.log2(len(tokens)) / 2 for word in counts)
    assert fitness.description_length(found) == pytest.approx(1 - bits / spelled(text))
    pairs, bits = list(zip(tokens[-1:] + tokens, tokens, strict=False)), 0
    for i, (before, word) in enumerate(pairs):
        novel, after = len(set(tokens[:i])) + 1, [b for a, b in pairs[:i] if a == before]
        alone = (tokens[:i].count(word) + novel * 2 ** -spelled(word)) / (i + novel)
        novel = len(set(after)) + 1
        bits -= math.log2((after.count(word) + novel * alone) / (len(after) + novel))
    assert fitness.bigram_code(found) == pytest.approx(1 - bits / spelled(text), abs=1e-9)
    everywhere = fitness.matching(np.ones(len(text), bool))
    assert everywhere(found) == span_score([tokens], [list(text)]).f1


def test_a_tokenizer_or_a_function_is_a_fitness():
    observe(space := AtomSpace(), LINES, 3)
    teacher = FreedomTokenizer(space)
    assert search(LINES, fitness=teacher, start=p.kolonin_program(teacher), budget=1).score == 1
    found = search(LINES, fitness=lambda found: -abs(found.lengths.mean() - 3), budget=300)
    assert found.score > -0.05


def test_only_the_given_primitives_are_drawn():
    @p.primitive("EvenGapLink", [], p.Kind.CUTS)
    def EvenGap(gaps):
        return (np.arange(len(gaps)) - np.repeat(gaps.bounds[:-1], np.diff(gaps.bounds))) % 2 == 0

    pairs = [[line[i : i + 2] for i in range(0, len(line), 2)] for line in LINES]
    found = search(LINES, fitness="labelled", reference=pairs, budget=300)
    assert found.score == 1 and "EvenGap" in str(found.program)
    found = search(LINES, fitness="compression", primitives=[EvenGap], max_atoms=4)
    assert found.evaluations == 1  # There are no more programs, and the search ends.
    found = search(LINES, fitness="compression", primitives=[p.FreedomLink], budget=100)
    used = {part.type for each in found.deme for part in parts_of(each.program) if part.out}
    assert used <= {p.FreedomLink, p.AtLeastLink, p.PlusLink, p.TimesLink, p.AndLink, p.OrLink}


def test_other_levels_and_streams():
    Note = Token.subtype("Note")
    notes = [[letter * 2 for letter in line] for line in LINES]
    found = search(notes, level=Note, budget=400)
    assert ("ff", "oo", "xx") in found.best.tokenize([c * 2 for c in "thefoxjumps"])
    stream = AtomSpace().add_stream([note for line in notes for note in line], level=Note)
    tokens = search(stream, budget=400).best.tokenize(stream)
    assert sum("".join(token)[::2] in LEXICON for token in tokens) > 0.9 * len(tokens)


def test_a_sample_is_bounded_spread_out_and_keeps_its_labels():
    words = [[f"{i:05}", "\n", "abc"] * (1 + 999 * (i % 500 == 0)) for i in range(5000)]
    sample = CorpusSample(Source(map("".join, words)), 3000, None, False, Random(0))
    assert 3000 <= len(sample.text) < 3010
    numbers = [int(line[-5:]) for line in sample.lines if line != "abc"]
    assert numbers == sorted(numbers) and numbers[0] < 1000 < 4000 < numbers[-1]
    found = fitness.Segmentation(ANYWHERE, fitness.Trial(sample.trial), sample.trial_cuts(words))
    assert set(found.tokens()) == {"abc", *(f"{number:05}" for number in numbers)}


@pytest.mark.parametrize("calls", [0, 1, 40])
def test_ctrl_c_returns_the_best_so_far(calls):
    scores = []

    def impatient(found):
        if len(scores) == calls:
            raise KeyboardInterrupt
        scores.append(fitness.compression(found))
        return scores[-1]

    if not calls:
        with pytest.raises(KeyboardInterrupt):
            search(LINES, fitness=impatient)
        return
    found = search(LINES, fitness=impatient, complexity=0)
    assert found.interrupted and found.evaluations == calls and found.score == max(scores)
    assert "".join(found.best.tokenize(LINES[0])) == LINES[0]


def test_the_deme_keeps_the_best_of_each_behaviour_and_picks_by_bits():
    deme, random = Deme(3, temperature=2), Random(0)
    for merit, behaviour in [(1, "a"), (4, "a"), (3, "a"), (-9, "d"), (2, "b"), (0, "c")]:
        deme.offer(Scored(ANYWHERE, 0, 2, merit), behaviour)
    assert [each.merit for each in deme.ranked()] == [4, 2, 0]
    picks = Counter(deme.pick(random).merit for _ in range(7000))
    assert [picks[4], picks[2], picks[0]] == pytest.approx([4000, 2000, 1000], rel=0.1)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"lines": []}, ValueError, "no line of two"),
        ({"lines": ["a", "b\nc"]}, ValueError, "no line of two"),
        ({"lines": 3}, TypeError, "the text"),
        ({"level": Word}, TypeError, "split it first"),
        ({"budget": 0}, ValueError, "budget"),
        ({"temperature": -1}, ValueError, "temperature"),
        ({"seed": 0.5}, TypeError, "seed"),
        ({"strategy": "beam"}, ValueError, "'random'"),
        ({"fitness": "best"}, ValueError, "'agreement'"),
        ({"fitness": 1}, TypeError, "fitness"),
        ({"fitness": lambda found: math.nan}, ValueError, "fitness returns"),
        ({"fitness": "labelled"}, ValueError, "go together"),
        ({"reference": WORDS}, ValueError, "go together"),
        ({"fitness": "labelled", "reference": WORDS[1:]}, ValueError, "200 lines"),
        ({"fitness": "labelled", "reference": WORDS[::-1]}, ValueError, "another text"),
        ({"fitness": p.ProgramTokenizer(AtomSpace(), ANYWHERE, level=Word)}, ValueError, "level"),
        ({"primitives": [p.PeakLink]}, ValueError, "reads the text"),
        ({"primitives": ["PeakLink"]}, TypeError, "link type"),
        ({"primitives": np.zeros((2, 2))}, TypeError, "link type"),
        ({"start": [p.FreedomLink(p.ForwardNode("1"))]}, TypeError, "needs cuts"),
    ],
)
def test_wrong_arguments_are_refused(options, kind, message):
    with refused(kind, message):
        search(**{"lines": LINES, **options})

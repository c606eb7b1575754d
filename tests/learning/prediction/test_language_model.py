"""The language model against a plain Python twin, and as users call it."""

import pickle
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, LanguageModel, Token, Word, freedom, successors
from atomese.support import memory

LINES = ["the cat sat", "the cat ran", "a rat sat"]
END, UNKNOWN = LanguageModel.END, LanguageModel.UNKNOWN


class PlainModel:
    """Chen and Goodman's equations, on dicts."""

    def __init__(self, lines, order):
        self.order, self.outcomes = order, {END, UNKNOWN}.union(*lines)
        marked = [(None, *line, END) for line in lines]
        seen = Counter(
            line[i : i + n]
            for line in marked
            for n in range(1, order + 1)
            for i in range(len(line) - n + 1)
        )
        counts = Counter(ngram[1:] for ngram in seen if len(ngram) > 1)
        counts.update({g: c for g, c in seen.items() if len(g) == order or g[0] is None})
        del counts[None,]
        self.after, self.tally = defaultdict(Counter), Counter()
        for ngram, count in counts.items():
            self.after[ngram[:-1]][ngram[-1]] = count
            self.tally[len(ngram), count] += 1

    def discounts(self, n):
        t = [self.tally[n, count] for count in range(5)]
        if all(t[1:]):
            own = [k - (k + 1) * (t[1] / (t[1] + 2 * t[2])) * t[k + 1] / t[k] for k in (1, 2, 3)]
            if min(own) > 0:
                return [0, *own]
        return [0, 0.5, 1, 1.5]

    def probability(self, context, symbol):
        context = tuple(context)[max(len(context) - self.order + 1, 0) :]
        lower = self.probability(context[1:], symbol) if context else 1 / len(self.outcomes)
        if not (after := self.after[context]):
            return lower
        discounts = self.discounts(len(context) + 1)
        taken = sum(discounts[min(count, 3)] for count in after.values())
        return (after[symbol] - discounts[min(after[symbol], 3)] + taken * lower) / after.total()

    def surprisal(self, line):
        marked = [None, *line, END]
        return [-np.log2(self.probability(marked[:i], marked[i])) for i in range(1, len(marked))]


def model_of(lines, *arguments, level=None, **options):
    space = AtomSpace()
    space.add_streams(lines, level=level)
    return LanguageModel(space.streams, *arguments, **options)


def sentences(count, seed):
    """A language in which a word's class decides what follows, and most words are rare."""
    rng = random.Random(seed)
    shapes = ["dnv", "danv", "dnvdn", "dnvpdan"]
    return [
        [f"{kind}{rng.randrange(3 if kind in 'dp' else 40)}" for kind in rng.choice(shapes)]
        for _ in range(count)
    ]


@given(
    st.lists(st.text("abc", min_size=1, max_size=30), min_size=1, max_size=12),
    st.integers(1, 7),
    st.text("abcz", max_size=12),
)
def test_it_equals_the_equations(lines, order, line):
    model, plain = model_of(lines, order), PlainModel(lines, order)
    for each in (line, lines[0]):
        assert model.surprisal(each) == pytest.approx(plain.surprisal(each))
    for start, context in ((True, [None, *line]), (False, line)):
        expected = {symbol: plain.probability(context, symbol) for symbol in plain.outcomes}
        assert dict(model.distribution(line, start=start)) == pytest.approx(expected)
        assert sum(expected.values()) == pytest.approx(1)


def test_a_wide_alphabet_equals_the_equations_with_estimated_discounts():
    rng = random.Random(0)
    lines = [[str(int(rng.paretovariate(0.4))) for _ in range(8)] for _ in range(700)]
    model, plain = model_of(lines[:-20], 3, level=Word), PlainModel(lines[:-20], 3)
    assert len(plain.outcomes) > 256 and plain.discounts(2) != [0, 0.5, 1, 1.5]
    bits = [plain.surprisal(line) for line in lines[-20:]]
    assert model.perplexity(lines[-20:]) == pytest.approx(2 ** np.mean(bits))


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("lines", [["a"], ["a" * 5000], ["ab"] * 500, ["abcdefghijklmnop"], LINES])
def test_tiny_and_repetitive_corpora_give_everything_a_probability(lines, classes):
    model = model_of(lines, classes=classes)
    assert np.isfinite(model.surprisal("ba?aaaaaab")).all()
    for context in ("", "a", "aaaaaa", "?"):
        probabilities = model.distribution(context)["probability"]
        assert probabilities.min() > 0 and probabilities.sum() == pytest.approx(1)
    assert set(model.generate(seed=0)) <= set("".join(lines))


def test_lines_are_read_as_the_streams_were(tmp_path):
    model, broken = model_of(LINES), model_of(["\r\n\n".join(LINES) + "\n"])
    assert broken.surprisal("a cat") == pytest.approx(model.surprisal("a cat"))
    assert list(model.surprisal("a\r\nt\n")) == [*model.surprisal("a"), 0, *model.surprisal("t"), 0]
    assert list(model.distribution("the\na c", start=False)) == list(model.distribution("a c"))
    (path := tmp_path / "lines.txt").write_text("\ufeff" + "\r\n\r\n".join(LINES))
    for same in ("\n".join(LINES), ["", *LINES], iter(LINES), model.space.streams, path):
        assert model.perplexity(same) == pytest.approx(model.perplexity(LINES))
    assert list(model.surprisal(model.space.add_stream("a cat"))) == list(model.surprisal("a cat"))


def test_white_space_is_no_word():
    model = model_of([["a", " ", "cat"], ["a", "dog"]], level=Word)
    first, *rest = model.surprisal(["a", "cat"])
    assert list(model.surprisal(("a", "\t", "cat"))) == [first, 0, *rest]
    assert model.perplexity([["a", " ", "cat"]]) == model.perplexity([["a", "cat"]])
    assert list(model.distribution(["a", " "])) == list(model.distribution("a"))


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize(("kind", "result"), [(list, list), (np.array, list), (bytes, bytes)])
def test_integers_and_bytes_come_back_as_they_went_in(kind, result, classes):
    lines = [kind(list(line.encode())) for line in LINES]
    model, text = model_of(lines, classes=classes), model_of(LINES, classes=classes)
    assert isinstance(sample := model.generate(lines[0][:2], seed=1), result)
    assert bytes(sample).startswith(b"th") and model.distribution(ord("t"))[0][0] == ord("h")
    if not classes:
        assert model.surprisal(lines[1]) == pytest.approx(text.surprisal(LINES[1]))
        assert model.perplexity(lines) == pytest.approx(text.perplexity(LINES))


def test_samples_follow_the_distribution_and_the_seed():
    model = model_of(["ab", "ab", "ab", "ac", "a"], 2)
    drawn = Counter(model.generate("a", limit=1, seed=seed)[1:] or END for seed in range(2000))
    expected = dict(model.distribution("a"))
    known = 1 - expected.pop(UNKNOWN)
    shares = {symbol: count / 2000 for symbol, count in drawn.items()}
    assert shares == pytest.approx({s: p / known for s, p in expected.items()}, abs=0.03)
    samples = [model.generate(seed=seed) for seed in range(100)]
    assert all(samples) and samples == [model.generate(seed=seed) for seed in range(100)]


def test_it_follows_its_streams_and_writes_nothing():
    space = AtomSpace()
    streams = space.add_streams(LINES)
    size, listed = len(space), list(streams[:2])
    every, some = LanguageModel(space.streams), LanguageModel(listed, classes=True)
    before, estimate = some.perplexity(LINES), every._estimate
    assert len(space) == size
    space.add(Token("unrelated"))
    assert every.surprisal("a").all() and every._estimate is estimate
    listed.clear()
    space.add_stream("the dog")
    space.remove_stream(streams[2].name)
    assert some.perplexity(LINES) == before
    streams[0].extend(" down")
    now = ["the cat sat down", "the cat ran", "the dog"]
    assert every.perplexity(LINES) == pytest.approx(model_of(now).perplexity(LINES))
    assert some.perplexity(LINES) != before


def test_classes_generalise_and_spend_no_more_than_they_have():
    train, test = sentences(300, 0), sentences(100, 1)
    plain, mixed = (model_of(train, 3, level=Word, classes=each) for each in (False, True))
    assert mixed.perplexity(test) < 0.9 * plain.perplexity(test)
    following = dict(mixed.distribution(test[0][:2]))
    assert sum(following.values()) == pytest.approx(1)
    for word, outcome in ((test[0][2], test[0][2]), ("new", UNKNOWN)):
        assert 2 ** -mixed.surprisal([*test[0][:2], word])[2] == pytest.approx(following[outcome])


def test_it_stands_for_its_streams_and_pickles():
    model = model_of(LINES, 3)
    assert freedom(model, "cat ") == 2 and successors(model, "th") == {"e": 2}
    assert pickle.loads(pickle.dumps(model)).perplexity(LINES) == model.perplexity(LINES)
    assert repr(model) == "<LanguageModel of order 3, at the level Token>"


def test_slips_are_refused():
    model = model_of([line.split() for line in LINES], level=Word)
    for slip in (model.surprisal, model.perplexity, model.arpa_line):
        with refused(TypeError, "split it first"):
            slip("the cat")
    for slip in (model.generate, model.distribution):
        with refused(ValueError, "as a tuple"):
            slip("the cat")
    for symbols in ([1], [["the"]], [None]):
        with refused(TypeError, "must be a str"):
            model.surprisal(symbols)
        with refused(TypeError, "must be a str"):
            model.generate(symbols)
    with refused(ValueError, "no perplexity"):
        model.perplexity([[]])
    with refused(ValueError, "no symbols"):
        model_of(["\n"])
    with refused(TypeError, "space.streams"):
        LanguageModel(model.space)
    with refused(TypeError, "add_streams"):
        LanguageModel(LINES)


def test_a_model_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "free_bytes", lambda: 100)
    with refused(ValueError, "lower the order"):
        model_of(LINES)

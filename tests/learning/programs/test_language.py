import math
import pickle
from functools import reduce
from random import Random

import numpy as np
import pytest
from helpers import ODD_NAMES, content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    ListLink,
    Token,
    Tokenizer,
    Word,
    branching_entropy,
    from_sexpr,
    observe,
    profile,
)
from atomese.learning import programs as p
from atomese.learning.programs import tokenizer as tokenizer_module
from atomese.learning.programs.breeding import Breeder
from atomese.learning.programs.language import PRIMITIVES, numeral
from atomese.learning.programs.running import Interpreter
from atomese.text.encoded import Encoded

LINES = ["the cat sat", "the dog sat", "a cat ran", "the rat ran 12.", "t"]
FREEDOM = p.FreedomLink(p.ForwardNode("1"))
PROGRAM = p.AtLeastLink(FREEDOM, numeral(4))

texts = st.lists(st.text("abc ", min_size=1, max_size=12), min_size=1, max_size=5)


def observed(lines=LINES, order=4, **options):
    observe(space := AtomSpace(), lines, order, **options)
    return space


def run(term, lines, space=None):
    gaps = p.Gaps(observed() if space is None else space, Encoded.of(lines))
    return Interpreter(gaps).value(term, p.check_program(term, None))


@pytest.mark.slow
@given(
    texts,
    texts,
    st.sampled_from(["freedom", "derivative", "variance", "peak"]),
    st.lists(st.integers(1, 3), min_size=1, max_size=3),
    st.sampled_from([0.0, 0.3, 0.5, 1.0]),
    st.sampled_from([0.0, 0.6]),
)
def test_kolonins_tokenizers_are_programs(counted, lines, metric, n, threshold, prune):
    space = observed([*counted, "ab"])
    theirs = FreedomTokenizer(space, metric, n, threshold, prune)
    ours = p.ProgramTokenizer(space, p.kolonin_program(theirs))
    assert ours.tokenize_batch(lines + counted) == theirs.tokenize_batch(lines + counted)


@pytest.mark.parametrize(
    ("link", "measure", "power"),
    [
        (p.FreedomLink, "freedom", None),
        (p.EntropyLink, "entropy", None),
        (p.WeightedEntropyLink, "weighted_entropy", None),
        (p.BranchingEntropyLink, "branching_entropy", None),
        (p.PowerSumLink, "power_sum", 0.5),
        (p.NormLink, "norm", 2),
        (p.ProbabilityLink, "probability", None),
        (p.MutualInformationLink, "mi", None),
    ],
)
def test_statistics_are_the_profiles_and_back_off_where_those_have_no_value(link, measure, power):
    space = observed()
    for line in ["the cat", "the hat ran zq", "a cat ran", "the cat"]:  # Some of it is remembered.
        sides = []
        for node, direction in ((p.ForwardNode, "forward"), (p.BackwardNode, "backward")):
            wanted = np.zeros(len(line) - 1)
            for n in (1, 2, 3):
                found = profile(space, line, measure, n=n, direction=direction, p=power or 1)
                wanted = np.where(np.isfinite(found), found, wanted)
                term = link(node(str(n)), *[numeral(power)] if power else [])
                assert run(term, [line], space)[1:-1] == pytest.approx(wanted)
            sides.append(wanted)
        both = link(p.BothWaysNode("3"), *term.out[1:])
        assert run(both, [line], space)[1:-1] == pytest.approx(sum(sides))


def test_entropy_gain_is_what_the_nearest_symbol_adds():
    space = observed()
    forward = branching_entropy(space, "e ") - branching_entropy(space, "e")
    assert run(p.EntropyGainLink(p.ForwardNode("2")), ["the cat"])[4] == pytest.approx(forward)
    whole, rest = (branching_entropy(space, w, direction="backward") for w in ("at", "t"))
    assert run(p.EntropyGainLink(p.BackwardNode("2")), ["the cat"])[5] == pytest.approx(
        whole - rest
    )


NAN = math.nan


@pytest.mark.parametrize(
    ("term", "wanted"),
    [
        (FREEDOM, [NAN, 1, 5, 1, NAN, 3]),
        (p.RiseLink(FREEDOM), [NAN, NAN, 4, -4, NAN, NAN]),
        (p.DropLink(FREEDOM), [NAN, -4, 4, NAN, NAN, NAN]),
        (p.PeakLink(FREEDOM), [NAN, NAN, 8, NAN, NAN, NAN]),
        (p.ShiftLink(FREEDOM, numeral(2)), [5, 1, NAN, NAN, NAN, NAN]),
        (p.ShiftLink(FREEDOM, numeral(-1e30)), [NAN] * 6),
        (p.SmoothLink(FREEDOM), [NAN, 3, 3, 3, NAN, NAN]),
        (p.SharpenLink(FREEDOM, numeral(0.5)), [NAN, -1.5, 4.5, -1.5, NAN, NAN]),
        (p.OverMaxLink(FREEDOM), [NAN, 0.2, 1, 0.2, NAN, 1]),
        (p.LogLink(p.MinusLink(numeral(2), FREEDOM)), [NAN, 1, -2, 1, NAN, -1]),
        (p.MinLink(FREEDOM, numeral(2)), [2, 1, 2, 1, 2, 2]),
        (p.DivideLink(FREEDOM, numeral(0)), [NAN, *[math.inf] * 3, NAN, math.inf]),
        (p.IndicatorLink(p.NotLink(PROGRAM)), [1, 1, 0, 1, 1, 1]),
    ],
)
def test_steps_stay_within_a_line(term, wanted):
    np.testing.assert_array_equal(run(term, ["e c", "a"]), wanted)


@pytest.mark.parametrize(
    ("link", "wanted"),
    [
        (p.FollowsLink, "ab1|2|c"),
        (p.PrecedesLink, "ab|1|2c"),
        (p.BesideLink, "ab|1|2|c"),
        (p.BorderLink, "ab|12|c"),
        (p.OutsideLink, "a|b|12|c"),
    ],
)
def test_recognizers_need_no_counts(link, wanted):
    tokenizer = p.ProgramTokenizer(AtomSpace(), link(p.UnicodeNode("Digit")))
    assert "|".join(tokenizer.tokenize("ab12c")) == wanted


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_program_survives_text_pickling_and_a_snapshot(name, tmp_path):
    program = p.OrLink(p.FollowsLink(p.SymbolNode(name)), PROGRAM)
    space = observed([line.split() for line in LINES], level=Word)
    tokenizer = p.ProgramTokenizer(space, program, level=Word)
    p.ProgramTokenizer(space, PROGRAM, level=Word)
    tokenizer.save(tmp_path / "model")
    assert program in space and program in from_sexpr(p.pretty(program, 30))
    for twin in (Tokenizer.load(tmp_path / "model"), pickle.loads(pickle.dumps(tokenizer))):
        assert twin.program == program
        assert twin.tokenize(["a", name, "b"]) == [("a", name), ("b",)] or name in "\n"


def test_a_tokenizer_follows_every_write():
    tokenizer = p.ProgramTokenizer(space := observed(), PROGRAM)
    assert tokenizer.tokenize("the cat") == ["the ", "cat"]
    observe(space, ["ha hi ho"], 4)
    assert tokenizer.tokenize("the cat") == ["th", "e ", "cat"]


def test_chunks_do_not_change_the_tokens(monkeypatch):
    space = observed()
    tokenizer = p.ProgramTokenizer(space, p.kolonin_program(FreedomTokenizer(space)))
    lines = [*LINES, "", "a\r\nb", "the cat " * 9]
    whole = tokenizer.tokenize_batch(lines)
    monkeypatch.setattr(tokenizer_module, "_CHUNK_SYMBOLS", 7)
    assert tokenizer.tokenize_batch(lines) == whole
    assert list(map("".join, whole)) == lines


def at_least(signal):
    return p.AtLeastLink(signal, numeral(1))


@pytest.mark.parametrize(
    ("program", "kind", "message"),
    [
        ("(AtLeastLink)", TypeError, "must be a Term"),
        (FREEDOM, TypeError, "under an AtLeastLink"),
        (ListLink(Token("a")), TypeError, "ListLink is no primitive"),
        (p.NotLink(FREEDOM), TypeError, "takes cuts"),
        (p.AndLink(PROGRAM), TypeError, "takes cuts and cuts"),
        (at_least(p.ShiftLink(FREEDOM, FREEDOM)), TypeError, "a signal and a number"),
        (at_least(p.NumberNode("nan")), ValueError, "finite"),
        (at_least(p.NumberNode("one")), ValueError, "no constant"),
        (at_least(p.FreedomLink(p.ForwardNode("0"))), ValueError, "from 1 to"),
        (at_least(p.FreedomLink(p.ForwardNode("4"))), ValueError, "order=5"),
        (at_least(p.ShiftLink(FREEDOM, numeral(0.5))), ValueError, "whole number"),
        (at_least(p.NormLink(p.ForwardNode("3"), numeral(0))), ValueError, "p above 0"),
        (
            at_least(p.FreedomLink(p.PrunedLink(p.ForwardNode("1"), numeral(2)))),
            ValueError,
            "prune",
        ),
        (p.BesideLink(p.UnicodeNode("L}.")), ValueError, "Unicode property"),
        (reduce(lambda term, _: p.NotLink(term), range(5000), PROGRAM), ValueError, "at most"),
        (
            at_least(reduce(lambda t, _: p.PlusLink(t, t), range(60), FREEDOM)),
            ValueError,
            "at most",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_program_is_refused_and_nothing_is_stored(program, kind, message):
    before = content(space := observed())
    with refused(kind, message):
        p.ProgramTokenizer(space, program)
    assert content(space) == before


def test_a_space_without_counts_is_refused():
    with refused(ValueError, "no Token transitions"):
        p.ProgramTokenizer(AtomSpace(), PROGRAM)


def test_users_register_primitives(tmp_path):
    @p.primitive("HalvedLink", [p.Kind.SIGNAL], p.Kind.SIGNAL)
    def Halved(gaps, signal):
        return signal / 2

    tokenizer = p.ProgramTokenizer(observed(), p.AtLeastLink(Halved(FREEDOM), numeral(2)))
    assert tokenizer.tokenize("the cat") == ["the ", "cat"]
    tokenizer.save(tmp_path / "model")
    p.primitive("HalvedLink", [p.Kind.SIGNAL], p.Kind.SIGNAL)(lambda gaps, signal: signal[1:])
    with refused(TypeError, "one entry for each"):
        tokenizer.tokenize("the cat")
    del PRIMITIVES[Halved]
    with refused(ValueError, "register it"):
        Tokenizer.load(tmp_path / "model")
    with refused(ValueError, "built-in"):
        p.primitive("PeakLink", [p.Kind.SIGNAL], p.Kind.SIGNAL)(len)


def test_equivalent_programs_reduce_to_one():
    x, y = FREEDOM, p.EntropyLink(p.BackwardNode("2"))
    for one, other in [
        (p.PlusLink(x, p.PlusLink(y, p.NumberNode("0.0"))), p.PlusLink(y, x)),
        (p.PlusLink(x, x, p.TimesLink(x, numeral(0.5))), p.TimesLink(numeral(2.5), x)),
        (p.PeakLink(p.TimesLink(x, numeral(2))), p.TimesLink(numeral(2), p.PeakLink(x))),
        (p.MinusLink(x, p.TimesLink(numeral(-1), y)), p.PlusLink(x, y)),
        (p.AndLink(PROGRAM, p.NotLink(p.NotLink(PROGRAM))), PROGRAM),
        (p.MaxLink(x, p.ShiftLink(x, p.NumberNode("-0"))), x),
    ]:
        assert p.reduce_program(one) == p.reduce_program(other)
    assert p.reduce_program(p.MinusLink(x, y)) != p.reduce_program(p.MinusLink(y, x))


def _links(signals):
    numbers = st.sampled_from([-1, 0, 1, 2]).map(numeral)
    several = st.sampled_from([p.PlusLink, p.TimesLink, p.MaxLink, p.MinLink, p.MinusLink])
    return st.one_of(
        st.builds(lambda kind, a, b: kind(a, b), several, signals, signals | numbers),
        st.builds(
            lambda k, a: k(a), st.sampled_from([p.PeakLink, p.SmoothLink, p.LogLink]), signals
        ),
        st.builds(
            lambda k, a, b: k(a, b), st.sampled_from([p.ShiftLink, p.SharpenLink]), signals, numbers
        ),
    )


@given(st.recursive(st.sampled_from([FREEDOM, p.EntropyLink(p.BackwardNode("1"))]), _links))
def test_reducing_keeps_a_signal(term):
    reduced = p.reduce_program(term)
    np.testing.assert_allclose(run(reduced, LINES), run(term, LINES), atol=1e-6)
    assert p.reduce_program(reduced) == reduced


@given(
    st.integers(0, 1000),
    st.sets(st.sampled_from([k for k in PRIMITIVES if k.is_link])),
    st.booleans(),
)
def test_bred_programs_are_well_typed_and_reduced(seed, allowed, counts):
    allowed = sorted(allowed | {p.FreedomLink if counts else p.BesideLink}, key=str)
    breeder = Breeder(Interpreter(p.Gaps(observed(), Encoded.of(LINES))), allowed, 3, Random(seed))
    program = breeder.fresh()
    for _ in range(12):
        program = breeder.changed(program, PROGRAM)
        assert p.check_program(program) is p.Kind.CUTS
        assert p.reduce_program(program) == program

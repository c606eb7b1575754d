"""Reading and importing take no name from the user, and types that share one stay apart."""

import io
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st
from interchange.spaces import assert_same

from atomese import (
    AtomSpace,
    ConceptNode,
    Link,
    SetLink,
    Token,
    Tokenizer,
    UnorderedLink,
    Word,
    freedom,
    from_networkx,
    from_sexpr,
    observe,
    to_networkx,
    to_sexpr,
)
from atomese.atoms.types import NumberNode, Origin, type_below

FIXTURES = Path(__file__).parent / "fixtures"
A, B = Word("a"), Word("b")


def run(script, *arguments):
    """Run a script in a process that has seen no type."""
    command = [sys.executable, "-c", "import sys; from atomese import *\n" + script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout


def through_gexf(space):
    nx.write_gexf(to_networkx(space), file := io.BytesIO())
    return from_networkx(nx.read_gexf(io.BytesIO(file.getvalue())))


def copies_of(space):
    return pickle.loads(pickle.dumps(space)), from_sexpr(to_sexpr(space)), through_gexf(space)


def test_a_guess_yields_to_a_declaration():
    space = from_sexpr('(List (YieldNode "a"))')
    kind = ConceptNode.subtype("YieldNode")
    assert list(space.atoms(ConceptNode)) == [kind("a")]
    assert kind("b") in from_sexpr('(Yield "b")')


def test_only_a_declaration_that_would_change_live_atoms_is_refused():
    text = '(AssonanceLink (Word "b") (Word "a"))'
    space = from_sexpr(text)
    with refused(ValueError, "guessed .* drop that space"):
        UnorderedLink.subtype("AssonanceLink")
    del space
    assert UnorderedLink.subtype("AssonanceLink")(A, B) in from_sexpr(text)


def test_a_type_that_no_space_uses_can_be_declared_anew():
    Link.subtype("RedoneLink")
    assert UnorderedLink.subtype("RedoneLink")(A, B) in from_sexpr('(Redone (Word "b") (Word "a"))')


def test_one_text_does_not_bind_the_next():
    kept = from_sexpr('(Either "a")')
    assert len(from_sexpr('(Either (Word "a"))')) == 2 and len(kept) == 1


def test_a_guess_stays_one_in_a_snapshot(tmp_path):
    from_sexpr('(SavedGuessNode "a")').save(path := tmp_path / "space")
    load, declare = "s = AtomSpace.load(sys.argv[1])\n", "T = Word.subtype('SavedGuessNode')\n"
    for steps in (load + declare, declare + load):
        assert run(steps + "print(T('a') in s)", path) == "True\n"


def test_an_unordered_link_is_never_read_as_ordered():
    text = '(Equivalence (Word "a") (Word "b")) (Equivalence (Word "b") (Word "a"))'
    type_below(Link, "EquivalenceLink", Origin.SAVED)
    assert len(from_sexpr(text)) == 3
    ordered = Link.subtype("ParallelLink")
    with refused(ValueError, "line 1.*unordered"):
        from_sexpr('(Parallel (Word "a") (Word "b"))')
    (space := AtomSpace()).add(ordered(B, A))
    assert ordered(B, A) in from_sexpr(to_sexpr(space))


def test_the_library_declares_no_name_but_the_core_types():
    script = """if True:
        import atomese, importlib, pkgutil
        from atomese.atoms.types import CORE_TYPES, TYPE_OF_CODE, Origin
        for module in pkgutil.walk_packages(atomese.__path__, "atomese."):
            if module.name != "atomese.__main__":
                importlib.import_module(module.name)
        declared = {kind.name for kind in TYPE_OF_CODE.values() if kind._origin is Origin.DECLARED}
        space = from_sexpr('(Section (Word "a"))')
        print(sorted(declared - set(CORE_TYPES)), Node.subtype("Section")("a"))
    """
    assert run(script) == '[] (Section "a")\n'


def test_snapshots_whose_levels_share_a_name_open_together(tmp_path):
    script = "L = {}.subtype('Clash'); t = learn([list('abab')], level=L); t.save(sys.argv[1])"
    tokenizers = []
    for parent in (Token, Word):
        run(script.format(parent), path := tmp_path / parent.name)
        tokenizers.append(Tokenizer.load(path))
    assert [each.level for each in tokenizers] == [Token.subtype("Clash"), Word.subtype("Clash")]
    for each in tokenizers:
        each.space.add(each.level("y"))
        assert each.level("z") in from_sexpr('(Clash "z")', into=each.space)


def test_types_that_share_a_name_travel_in_one_space():
    space = AtomSpace()
    levels = [type_below(parent, "Twin", Origin.SAVED) for parent in (Token, Word)]
    levels += [Token.subtype("TwinSequence"), levels[0].sequence.subtype("Twin_2")]
    for order, level in enumerate(levels, 2):
        observe(space, [["a", "b", "c"]], order=order, level=level)
        space.add_stream([], name=str(order), level=level)
    space.add(SetLink(*(level("a") for level in levels))).values[levels[1]("k")] = levels[0]("v")
    assert [space.settings[level].order for level in levels] == [2, 3, 4, 5]
    for copy in copies_of(space):
        assert_same(copy, space)
        assert set(copy) == set(space)
    kinds = [*levels, *(level.sequence for level in levels)]
    assert pickle.loads(pickle.dumps(kinds)) == kinds


def test_a_level_may_be_named_like_a_sequence_type():
    level, space = Token.subtype("DnaSequence"), AtomSpace()
    assert Token.subtype("Dna").sequence is not level
    observe(space, [["ac", "gt"], ["ac", "ac"]], order=2, level=level)
    for copy in (space, *copies_of(space)):
        assert copy.levels == (level,) and freedom(copy, level("ac")) == 2


def test_types_and_numbers_of_the_first_release():
    space = AtomSpace.load(FIXTURES / "release-types.msgpack")
    tokenizer = Tokenizer.load(FIXTURES / "release-tokenizer.msgpack")
    level = Word.subtype("OldNoun")
    assert space.stream("empty").level is tokenizer.level is level
    assert space.settings[level].order == 2 and level.sequence("a b") in space
    assert Token.subtype("OldDnaSequence")("acgt") in space
    links = [space[SetLink(NumberNode(name), Token("x"))] for name in (5, 10**16, "one")]
    assert [link.count for link in links] == [3, 4, 8] and len(space.atoms(NumberNode)) == 3
    assert sorted(links[0].values.values()) == [1, 2]


def test_a_number_is_one_atom_however_it_is_added():
    space = from_sexpr('(Number 5) (NumberNode "5.00")')
    for five in ("5.0", 5, 5.0, np.int8(5), np.float32(5), Decimal("5.0"), " +50e-1"):
        space.add(NumberNode(five))
        space.add_node(NumberNode, five)
        space.add_nodes(NumberNode, [five] * 100)
    space.merge(from_networkx(nx.empty_graph([5.0]), node_type=NumberNode))
    assert space.atoms().names == ["5"]
    assert len(from_sexpr('(Number "9007199254740993") (Number "9007199254740992")')) == 2
    assert [NumberNode(name).name for name in ("-0", "1,000", "1e-5", "1e999999", "-Infinity")] == [
        "0", "1,000", "1e-05", "1e+999999", "-inf",
    ]  # fmt: skip
    with refused(TypeError, "a number"):
        NumberNode(True)


numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.integers(-9, 20)


@given(numbers, numbers)
def test_numbers_are_equal_and_sort_as_exact_fractions_do(left, right):
    a, b = NumberNode(left), NumberNode(right)
    exact = Fraction(repr(left)), Fraction(repr(right))
    assert Fraction(a.name) == exact[0] and NumberNode(a.name).name == a.name
    assert (a == b, a < b) == (exact[0] == exact[1], exact[0] < exact[1])

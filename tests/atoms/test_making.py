"""Calling a type makes a term, or says what was wrong."""

import numpy as np
import pytest
from helpers import refused

from atomese import AtomSpace, ListLink, SetLink, Token, TokenInstance, TokenLink
from atomese.queries import NumberNode

a = Token("a")


@pytest.mark.parametrize("kind", [Token, NumberNode])
def test_a_bad_name_is_explained(kind):
    with refused(TypeError, "one name, not 0"):
        kind()
    with refused(TypeError, "one name, not 2"):
        kind("a", "utf-8")
    for make in (kind, lambda name: AtomSpace().add_node(kind, name)):
        with refused(TypeError, f"the name of a {kind} must be"):
            make(b"a")
        with refused(ValueError, "lone surrogate"):
            make("\ud800")


@pytest.mark.parametrize("kind", [ListLink, SetLink, TokenLink])
@pytest.mark.parametrize("others", [0, 1, 2, 3, 40])
@pytest.mark.parametrize("member", ["a", Token, [a]])
def test_a_bad_member_is_explained_at_any_arity(kind, others, member):
    with refused(TypeError, f"a member of a {kind} must be a term or an atom"):
        kind(*[a] * others, member)


def test_a_name_reads_back_as_a_plain_str():
    assert type(Token(np.str_("ねこ")).name) is str and Token(np.str_("ねこ")).name == "ねこ"


def test_add_node_respells_a_number_as_its_type_does():
    space = AtomSpace()
    names = [space.add_node(NumberNode, number).name for number in (2, 2.0, "2.00", "02")]
    assert names == ["2"] * 4 and len(space) == 1


def test_a_subtype_keeps_its_parents_shape():
    space, kind = AtomSpace(), TokenLink.subtype("GlossedTokenLink")
    assert space.add(kind(TokenInstance("i"), a)).type is kind
    with refused(TypeError, "holds a TokenInstance and a token"):
        space.add(kind(a, a))

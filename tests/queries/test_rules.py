"""Rules that add, rewrites that remove, and the rules that must be refused."""

import pytest
from helpers import content, refused

from atomese import (
    Absent,
    AtomSpace,
    ConceptNode,
    EvaluationLink,
    Glob,
    LinkTypeNode,
    ListLink,
    Quote,
    Rule,
    SetLink,
    Variable,
    Where,
)
from atomese.queries import saturation

x, y, z = map(Variable, "xyz")
a, b, c = map(ConceptNode, "abc")


def related(label, *members):
    return EvaluationLink(LinkTypeNode(label), *members)


def chain(length):
    space = AtomSpace()
    nodes = space.add_nodes(ConceptNode, map(str, range(length)))
    space.add_links(ListLink, nodes[:-1], nodes[1:])
    return space


@pytest.mark.parametrize("where", [None, lambda row: True])
def test_a_chain_is_closed_with_or_without_the_transitive_shortcut(where):
    space, rule = chain(40), Rule(ListLink(x, y), ListLink(y, z), add=ListLink(x, z), where=where)
    assert len(space.saturate(rule)) == 40 * 39 // 2 - 39 and len(space.saturate(rule)) == 0


def test_each_match_is_tested_about_once():
    space, tested = chain(60), []
    space.add(related("reached", ConceptNode("0")))
    clauses = related("reached", x), ListLink(x, y)
    space.saturate(
        Rule(*clauses, add=related("reached", y), where=lambda row: [tested.append(row)])
    )
    assert len(tested) == 59


def test_many_rounds_are_no_reason_to_refuse(monkeypatch):
    monkeypatch.setattr(saturation, "MAX_GROWTH", 8)
    space = chain(70)
    space.add(related("reached", SetLink(ConceptNode("0"))))
    rule = Rule(related("reached", SetLink(x)), ListLink(x, y), add=related("reached", SetLink(y)))
    assert len(space.saturate(rule)) == 2 * 69


def test_an_absence_waits_for_the_rules_that_could_fill_it():
    space = chain(3)
    space.add(related("reached", ConceptNode("1")))
    unreached = Rule(
        Where(x, type=ConceptNode), Absent(related("reached", x)), add=related("unreached", x)
    )
    space.saturate(
        unreached, Rule(related("reached", x), ListLink(x, y), add=related("reached", y))
    )
    assert space.match(related("unreached", x))["x"].names == ["0"]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ([Rule(ListLink(x, y), add=ListLink(x, ListLink(y)))], "nest"),
        ([Rule(ListLink(Glob("g")), add=ListLink(Glob("g"), a))], "widen"),
        ([Rule(ListLink(Glob("g")), add=ListLink(Glob("g"), Glob("g")))], "widen"),
        ([Rule(x, y, add=ListLink(x, y))], "over 5,000 atoms"),
        ([Rule(ListLink(x, y), Absent(ListLink(y, x)), add=ListLink(y, x))], "their order"),
        (
            [
                Rule(ListLink(x, y), Absent(related(one, x)), add=related(other, x))
                for one, other in ("pq", "qp")
            ],
            "their order",
        ),
    ],
)
def test_a_refusal_leaves_the_space_as_it_was(rules, cause, monkeypatch):
    monkeypatch.setattr(saturation, "MAX_GROWTH", 30)
    space = chain(3)
    before = content(space)
    with refused(ValueError, cause):
        space.saturate(*rules, limit=5000)
    assert content(space) == before


def test_a_faulty_template_is_refused_even_if_nothing_matches():
    with refused(KeyError, "no variable of the query"):
        AtomSpace().saturate(Rule(ListLink(x, y), add=ListLink(x, z)))


def test_rewrite_adds_several_templates_and_removes():
    space = AtomSpace()
    space.add(ListLink(a, b))
    space.add(ListLink(c, c)).increment(3)
    added = space.rewrite(ListLink(x, y), add=[ListLink(y, x), SetLink(x)], remove=ListLink(x, y))
    assert set(added) == {ListLink(b, a), ListLink(c, c), SetLink(a), SetLink(c)}
    assert ListLink(a, b) not in space and space[ListLink(c, c)].count == 3


def test_rewrite_removes_a_held_atom_only_when_told_to():
    space = AtomSpace()
    space.add(ListLink(a, b))
    before = content(space)
    with refused(ValueError, "recursive=True"):
        space.rewrite(ListLink(x, y), add=SetLink(y), remove=x)
    assert content(space) == before
    space.rewrite(ListLink(x, y), remove=[x, SetLink(x)], recursive=True)
    assert list(space) == [b]


@pytest.mark.parametrize("quoted", [(), (a, b)])
def test_a_quote_in_a_rule_must_hold_one_term(quoted):
    with refused(ValueError, "a Quote holds one term"):
        AtomSpace().saturate(Rule(ListLink(x, y), add=Quote(*quoted)))


def test_a_test_is_asked_once_about_each_row_whatever_the_templates():
    space = AtomSpace()
    a, b, c = map(ConceptNode, "abc")
    space.add([ListLink(a, b), ListLink(a, c), ListLink(b, c)])
    asked = []

    def starts_with_a(row):
        asked.append(row)
        return row["x"] == a

    templates = [SetLink(x), SetLink(y), SetLink(x, y), SetLink()]
    space.saturate(Rule(ListLink(x, y), add=templates, where=starts_with_a))
    assert len(asked) == 3
    expected = {SetLink(*members) for members in [(), [a], [b], [c], [a, b], [a, c]]}
    assert set(space.atoms(SetLink)) == expected

import gc
import math
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from helpers import content, refused
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    ConceptNode,
    Glob,
    Link,
    LinkTypeNode,
    ListLink,
    Node,
    PredicateNode,
    Token,
    Variable,
    Word,
    learn_grammar,
)
from atomese.atoms.types import TYPE_OF_CODE, type_named, types_named
from atomese.interchange import sexpr_writer
from atomese.interchange.sexpr import from_sexpr, read_sexpr, to_sexpr, write_sexpr
from atomese.interchange.sexpr_syntax import MAX_DEPTH

A = ConceptNode("a")
DUMP = """; a comment with ( and "
(Evaluation (stv 0.5 1)
   (Predicate "p;q") ; [123][1]
   (List(Concept "a" (ctv 1 0 7))(WordNode "b"
      (av 1 2 0))))(DumpedLink (DumpedNode "x") (VariableNode "$x") (GlobNode "$g"))
"""


def test_an_old_dump():
    space = from_sexpr(DUMP)
    assert len(space) == 9
    assert all(term in space for term in (ListLink(A, Word("b")), Variable("$x"), Glob("$g")))
    values = [dict(atom.values) for atom in sorted(space) if atom.values]
    assert values == [{"ctv": (1, 0, 7)}, {"stv": (0.5, 1)}, {"av": (1, 2, 0)}]
    assert (type_named("DumpedLink").parent, type_named("DumpedNode").parent) == (Link, Node)


@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\n \t\n"])
def test_line_ends_and_a_bom_change_nothing(tmp_path, ending):
    text = "\ufeff" + DUMP.replace("\n", ending)
    (tmp_path / "dump.scm").write_bytes(text.encode())
    expected = content(from_sexpr(DUMP))
    assert content(read_sexpr(tmp_path / "dump.scm")) == content(from_sexpr(text)) == expected


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("(Number 1)", '(NumberNode "1.0")'),
        ("(Number 1 2.50 ; c\n)", '(Number "1,2.5")'),
        ("(Type 'ConceptNode)", '(TypeNode "ConceptNode")'),
        ('(Concept ; c\n "\\x41\\u0042\\t")', '( ConceptNode"AB\t" )'),
        *(
            (f'({kind} (Token "a") (Token "b"))', f'({kind}Link (Token "b") (Token "a"))')
            for kind in ("Set", "And", "Or", "Similarity", "Present")
        ),
    ],
)
def test_two_spellings_of_one_atom(left, right):
    assert content(from_sexpr(left)) == content(from_sexpr(right))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(FloatValue 1 2.5 -inf.0 )", (1.0, 2.5, -math.inf)),
        ("(FloatValue 3)", 3.0),
        ("(FloatValue -3e0)", -3),
        ('(StringValue "a)" ; c\n "")', ("a)", "")),
        ("(BoolValue 1 #f #x8)", (True, False, True, False, False, False)),
        ('(LinkValue (List (Concept "a")) (LinkValue (VoidValue)))', (ListLink(A), ((),))),
        ("(stv 1 0.5)", (1.0, 0.5)),
    ],
)
def test_values(text, value):
    for form in (
        f'(Concept "a" (alist (cons (Predicate "k") {text})))',
        f'(cog-set-value! (Concept "a") (PredicateNode "k") {text})',
    ):
        (atom,) = from_sexpr(form)
        assert repr(dict(atom.values)) == repr({PredicateNode("k"): value})


@pytest.mark.parametrize(
    "numbers", ["1", "-1e0", "7e0", "1e05 2e0", "1 2", "1-2", ".", "1e", " ", "2.5"]
)
@pytest.mark.parametrize("key", ["k", "*-Count-*", "stv"])
def test_annotations_read_alike_however_they_are_spaced(key, numbers):
    def outcome(gap):
        entry = f'(alist{gap}(cons (Predicate "{key}") (FloatValue {{}})))'
        form = f"(stv{gap}{numbers})" if key == "stv" else entry.format(numbers)
        text = f'(Token "a" {entry.format(0)}) (Token "b" {form})'
        try:
            return content(from_sexpr(text))
        except AtomeseError as error:
            return str(error).partition(": ")[2]

    assert outcome(" ") == outcome("\n")
    assert gc.isenabled()


def test_the_last_value_or_count_of_an_atom_stands():
    line = '(Concept "a" (stv {0} 1) (alist (cons (Predicate "*-Count-*") (FloatValue {0}))))'
    atom = from_sexpr(line.format(5) + line.format(2) + '(Concept "a")')[A]
    assert (atom.count, dict(atom.values)) == (2, {"stv": (2, 1)})


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ('(Token "x\\qy")', 10, r"`\\q` is no escape"),
        ('(Token "\\ud800")', 9, "no escape"),
        ('(Token "\ud800")', 9, "surrogate"),
        ('(List (Token "x")', 1, "never closed"),
        ('(Token "x"))', 12, "found `\\)`"),
        ('(Token "x)', 8, "string is never closed"),
        ("(define (f x) x)", 1, "not evaluated"),
        ('(List (system "ls"))', 7, "not evaluated"),
        ("(Token x)", 8, "double quotes"),
        ('(Token "x" "y")', 12, "expected an atom"),
        ('(Token (Token "x"))', 1, "is a node"),
        ("(Concept)", 1, "is a node"),
        ('(List "x")', 1, "is a link"),
        ('(Token "x" (Token "y"))', 1, "both a name and members"),
        ('(List (Sequence (Token "x")))', 7, "SequenceLink holds"),
        ("(stv 1 1)", 1, "out of place"),
        ("(List (stv 1))", 7, "takes 2 numbers"),
        ("(List (stv 1 1_0))", 14, "an item"),
        ('(List (alist (cons (Token "k") 1)))', 32, "expected a value"),
        ('(List (alist (cons (Token "k") (OddValue))))', 32, "not a kind of value"),
        ('(List (alist (cons (Predicate "*-Count-*") (FloatValue nan))))', 44, "whole number"),
        ("(cog-set-value! (List) (List) " + "(LinkValue " * 99, 383, "nest at most 32"),
        ("(List " * 100_000, 1 + 6 * MAX_DEPTH, "nest at most 2,000"),
        ("\x1b[2J", 1, r"`\\x1b\[2J`"),
        (';@atomese ["type", "Word", "Node"]', 1, "already declared under Token"),
        (';@atomese ["metadata", "observed", {"Token": {"order": 0}}]', 1, "order"),
        (';@atomese ["metadata", "observed", {"Link": {"order": 1}}]', 1, "no level"),
        (';@atomese ["metadata", "observed", {"Token": {"\\u001b": 1}}]', 1, r"'\\x1b'"),
        (";@atomese " + "[" * 100_000, 1, "cannot use"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_third_line_is_named_and_changes_nothing(line, column, message):
    space = from_sexpr('(Concept "a")')
    before, types = content(space), set(TYPE_OF_CODE)
    text = f'(Concept "a" (stv 1 1))\r\n(JunkLink (JunkNode "b"))\n{line}\n'
    with refused(ValueError, f"line 3, column {column}: .*{message}"):
        from_sexpr(text, into=space)
    assert (content(space), set(TYPE_OF_CODE)) == (before, types)


def test_one_text_cannot_use_up_the_types():
    with refused(ValueError, "at most 2,000 types"):
        from_sexpr("".join(f"(Many{i}Link)" for i in range(20_000)))
    assert not types_named("Many0Link")


def test_reading_into_a_space_merges():
    space = from_sexpr('(Concept "a" (stv 1 1))')
    space[A].increment(2)
    assert from_sexpr(to_sexpr(space), into=space) is space
    assert space[A].count == 4
    with refused(ValueError, "cannot merge"):
        from_sexpr('(Token "new") (Concept "a" (stv 0 1))', into=space)
    assert len(space) == 1


def test_what_is_written_up_to_the_depth_limit_is_read(tmp_path):
    space, term, path = AtomSpace(), A, tmp_path / "deep.scm"
    for _ in range(MAX_DEPTH):
        term = ListLink(term)
    space.add(term).values[term] = term
    write_sexpr(space, path)
    assert read_sexpr(path)[term].values[term] == term
    written = path.read_bytes()
    space.add(ListLink(term))
    with refused(ValueError, "nests at most"):
        write_sexpr(space, path)
    assert path.read_bytes() == written and len(list(tmp_path.iterdir())) == 1


def test_shared_parts_cannot_make_endless_text(monkeypatch):
    monkeypatch.setattr(sexpr_writer, "MAX_TEXT", 1000)
    space, term = AtomSpace(), A
    space.add_links(ListLink, [Token(str(i) * 50) for i in range(100)])
    assert content(from_sexpr(to_sexpr(space))) == content(space)
    for _ in range(100):
        term = ListLink(term, term)
    space.add(A).values["k"] = term
    with refused(ValueError, "characters"):
        to_sexpr(space)
    del space[A].values["k"]
    space.add(term)
    with refused(ValueError, "characters"):
        to_sexpr(space)


def test_the_text_keeps_to_what_opencog_takes():
    space = AtomSpace()
    space.add(ListLink(A, Token("\u200c\t")))
    space[A].increment(3)
    space[A].values["stv"] = (0.5, 1.0)
    space.add(Token("\\")).increment()
    assert to_sexpr(space).splitlines() == [
        ';@atomese ["key", "stv", "stv"]',
        '(ConceptNode "a" (alist (cons (PredicateNode "*-Count-*") (FloatValue 3e0))'
        ' (cons (PredicateNode "stv") (FloatValue 0.5 1.0))))',
        '(ListLink (ConceptNode "a") (Token "\u200c\t"))',
        r'(cog-set-value! (Token "\\") (PredicateNode "*-Count-*") (FloatValue 1e0))',
    ]


def test_the_manual_declares_each_type_of_a_grammar_to_opencog_once(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/opencog.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"```python\n(import json\n.*?)```", page, re.DOTALL)
    declared = ["Node", "OrderedLink", "Connector", "ConnectorDir", "ConnectorSeq", "Section"]

    def declare(parent, name):
        assert parent >= 0 and name not in declared  # OpenCog itself would abort.
        declared.append(name)

    opencog = MagicMock()
    opencog.atomspace.get_type = lambda name: declared.index(name) if name in declared else -1
    opencog.atomspace.decl_type = declare
    opencog.atomspace.type_decl_context = nullcontext
    monkeypatch.setitem(sys.modules, "opencog", opencog)
    monkeypatch.setitem(sys.modules, "opencog.storage", opencog.storage)
    monkeypatch.chdir(tmp_path)
    space = learn_grammar([["cats", "purr"], ["dogs", "bark"]] * 5, rounds=0).space
    write_sexpr(space, "atoms.scm")
    exec(recipe, {"__name__": "recipe"})
    in_opencog = {"EvaluationLink", "ListLink", "MemberLink", "SetLink", "ConceptNode"}
    assert set(map(str, space.type_counts())) <= {*declared, *in_opencog}


def test_wrong_arguments(tmp_path):
    (tmp_path / "latin.scm").write_bytes('(Token "é")'.encode("latin-1"))
    assert Token("é") in read_sexpr(tmp_path / "latin.scm", encoding="latin-1")
    for kind, message, call in [
        (ValueError, "not utf-8", lambda: read_sexpr(tmp_path / "latin.scm")),
        (FileNotFoundError, "absent", lambda: read_sexpr(tmp_path / "absent.scm")),
        (ValueError, "from_sexpr", lambda: read_sexpr('(Token "a")')),
        (TypeError, "a str", lambda: from_sexpr(b"")),
        (TypeError, "into", lambda: from_sexpr("", into=[])),
        (TypeError, "AtomSpace", lambda: write_sexpr(tmp_path / "x", AtomSpace())),
        (TypeError, "AtomSpace", lambda: to_sexpr(AtomSpace().add_stream("a"))),
    ]:
        with refused(kind, message):
            call()


PIECES = re.findall(r'"[^"]*"|[^\s()]+|.', DUMP, re.DOTALL)
PIECES += ["(alist ", "(cons ", "(FloatValue ", "(LinkValue ", "(cog-set-value! ", '"', "\\"]


@settings(max_examples=200)
@given(st.randoms(use_true_random=True))
def test_damaged_text_is_read_or_refused_with_a_position(rng):
    pieces = PIECES[:-7]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.randrange(3)] = rng.choices(PIECES, k=rng.randrange(3))
    try:
        space = from_sexpr("".join(pieces))
    except AtomeseError as error:
        assert re.match(r"the text, line \d+, column \d+: ", str(error))
    else:
        assert content(from_sexpr(to_sexpr(space))) == content(space)


def test_a_value_that_is_named_like_old_times_survives():
    space = AtomSpace()
    space.add(LinkTypeNode("bus")).values["times:1"] = (7.5, 8.5)
    assert content(from_sexpr(to_sexpr(space))) == content(space)

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, ConceptNode, ListLink, from_sexpr, read_sexpr, to_sexpr

A, B = '(Concept "a")', '(Concept "b")'


@pytest.mark.parametrize(
    ("scheme", "plain"),
    [
        (f'(use-modules (opencog)) (setlocale LC_CTYPE "") {A}', A),
        (f"#!/usr/bin/env guile\n!#\n(cog-set-af-boundary! 1) #| {B} |# #;{B} {A}", A),
        (f"(define cat {A}) (Inheritance cat {B})", f"(Inheritance {A} {B})"),
        (f"(define x {A}) (define y x) (define x {B}) (List x y)", f"(List {B} {A})"),
        (f"(define x {A}) (cog-set-tv! x (stv 1 0))", '(Concept "a" (stv 1 0))'),
        (f"(cog-set-av! {A} (cog-new-av 1 2 3))", '(Concept "a" (av 1 2 3))'),
        ('(define sure (stv 1 1)) (Concept "a" sure)', '(Concept "a" (stv 1 1))'),
        (
            f"(define k (List {A})) (cog-set-value! k k (LinkValue k (Set k)))",
            f"(cog-set-value! (List {A}) (List {A}) (LinkValue (List {A}) (Set (List {A}))))",
        ),
        (f"({A}\n {B}) () (list {A} (list {B}))", A + B),
        (f"\x1b[0;34mguile\x1b[1;34m> \x1b[0m({A})\nguile> ", A),
    ],
)
@pytest.mark.parametrize("skip_code", [False, True])
def test_plain_data_with_scheme_around_it(scheme, plain, skip_code):
    assert content(from_sexpr(scheme, skip_code=skip_code)) == content(from_sexpr(plain))


@given(st.data())
def test_names_nest_at_any_depth(data):
    terms, text, expected = {"a": ConceptNode("a")}, f"(define a {A})", AtomSpace()
    for number in range(data.draw(st.integers(0, 5))):
        leaves = st.sampled_from(sorted(terms.items()))
        links = st.recursive(
            leaves,
            lambda inner: st.lists(inner, max_size=2).map(
                lambda parts: (
                    f"(List {' '.join(spelling for spelling, _ in parts)})",
                    ListLink(*(term for _, term in parts)),
                )
            ),
            max_leaves=4,
        )
        spelling, term = data.draw(links)
        expected.add(term)
        if data.draw(st.booleans()):
            terms[f"n{number}"], spelling = term, f"(define n{number} {spelling})"
        text += "\n" + spelling
    expected.add(terms["a"])
    assert content(from_sexpr(text)) == content(expected)


@pytest.mark.parametrize(
    "code",
    [
        "(define (f x) x)",
        '(define n "text")',
        '(load "other.scm")',
        f'(List {B} (Concept (string-append "a" ")")))',
        f"(List {B} undefined)",
        f"(cog-set-tv! {B} (stv (/ 1 2) 1))",
        f"(define x {B} 1)",
        f"'(x {B} #\\( ; )\n)",
    ],
)
def test_code_is_refused_with_its_line_or_skipped_whole(code):
    text = f"{A}\n{code}\n(List {A})"
    with refused(ValueError, "line 2, .*skip_code=True"):
        from_sexpr(text)
    with pytest.warns(UserWarning, match="skipped 1 form of Scheme, at line 2$"):
        assert content(from_sexpr(text, skip_code=True)) == content(from_sexpr(f"(List {A})"))


def test_a_name_that_code_rebinds_no_longer_means_its_atom():
    with pytest.warns(UserWarning, match="2 forms of Scheme, at line 2, 3"):
        assert len(from_sexpr(f"(define x {A})\n(set! x {B})\n(List x)", skip_code=True)) == 1


@pytest.mark.parametrize("text", [f"({A}", "(define (f x)", f"{A})", '(Concept "\\q")'])
def test_damage_is_not_skipped(text):
    with refused(ValueError, "line 1"):
        from_sexpr(text, skip_code=True)


def test_irregular_type_names():
    assert next(iter(from_sexpr('(Name "x")'))).type.name == "NameNode"
    assert to_sexpr(from_sexpr(f"(FloatColumn {A})")).endswith('(FloatColumn (ConceptNode "a"))\n')


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b'(Concept "a\rb")\r\n', "a\rb"),
        (b'(Concept "a\r\nb")\n', "a\r\nb"),
        (b'; all lines end so\r\n(Concept "a\r\nb")\r\n', "a\nb"),
        (b'; all lines end so\r(Concept "a\rb")\r', "a\nb"),
    ],
)
def test_a_raw_carriage_return_is_kept_unless_it_ends_every_line(tmp_path, data, name):
    (tmp_path / "a.scm").write_bytes(data)
    assert list(read_sexpr(tmp_path / "a.scm")) == [ConceptNode(name)]

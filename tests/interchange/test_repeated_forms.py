"""Reading by columns gives just what the ordinary reader gives, faults included."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomeseError, from_sexpr
from atomese.interchange import scheme_forms
from atomese.interchange.repeated_forms import RepeatedForms

REGULAR = [
    "(Concept S)",
    "(Number S (stv N N))",
    "(List (Concept S) (Set (Word S) (Number S) (ctv N N N)) (List))",
    '(Member (stv N N) ; a "comment\n  (Concept S)\n  (Gene S)\n)',
    "(List (Concept S) (alist (cons (Predicate S) (FloatValue N)) (cons (Tag S) (StringValue S))))",
    "(Concept S (alist (cons (Number S) (FloatValue N))))",
    '(Concept S (alist (cons (PredicateNode "*-Count-*") (FloatValue C))))',
    "(cog-set-value! (List (Concept S)) (Predicate S) (FloatValue N N N))",
    '(cog-set-value! (Concept S) (Predicate "k") (StringValue S S)) (Concept S)',
]
ODD = [
    ';@atomese ["key", "k", "key"]',
    "(define x (Concept S))\n(List x x)",
    "#|\n(Concept S)\n|#",
    '(Concept "a\n(b")',
    "(Number 3 (av 1 2 3))",
    "(Concept S (alist (cons (List) (LinkValue (Concept S) (FloatValue N)))))",
    "(Concept S (alist (cons (Predicate S) (FloatValue nan))))",
    '(Concept S (alist (cons (PredicateNode "*-Count-*") (FloatValue N))))',
    "(Concept S (stv N))",
    "(Concept S (stv 1e N))",
    '(Concept "\\q")',
    "(List S)",
    "(TokenLink (Concept S))",
    "(List",
    "; " + "(Concept S) " * 400,
]
FILLINGS = {
    " S": ['"a"', '"k"', '"1.0"', '"1"', '""', '";("', r'"\"\n"', '"ね"'],
    " N": ["1", "-0.5", "3e0", "1e-05", "2e05"],
}


def dump(rng, odd):
    forms = rng.choices(rng.sample(REGULAR, 2), k=120)
    if odd:
        forms.insert(rng.randrange(120), odd)
    words = "\n".join(forms).replace(" S)", " S )").replace(" N)", " N )").split(" ")
    filled = (rng.choice(FILLINGS.get(" " + word, [word])) for word in words)
    return " ".join(filled).replace(" )", ")").replace("C)", f"{rng.randrange(3)}e0)")


def outcome(text, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scheme_forms, "_SMALL_BLOCK", block)
        try:
            space = from_sexpr(text)
        except AtomeseError as error:
            return str(error)
    return [(str(atom), atom.count, sorted(map(repr, atom.values.items()))) for atom in space]


@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_an_odd_form_among_regular_ones_is_read_as_ever(odd):
    for seed in range(4):
        text = dump(random.Random(seed), odd)
        assert outcome(text, 1500) == outcome(text, 10**9)


@given(st.integers(0, 10**6))
def test_regular_forms_are_read_by_columns_to_the_same_effect(seed):
    text = dump(random.Random(seed), None)
    answers = []
    with pytest.MonkeyPatch.context() as patch:
        read = RepeatedForms.read
        patch.setattr(
            RepeatedForms, "read", lambda *given: answers.append(read(*given)) or answers[-1]
        )
        assert outcome(text, len(text)) == outcome(text, 10**9)
    assert answers == [True]

"""A part of a space is copied with its counts and values, and with nothing else."""

import pickle

from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, EvaluationLink, ListLink, SetLink, TokenInstance, Word, observe


def whole():
    space = AtomSpace()
    observe(space, [["a", "b", "c"]], level=Word, order=2, lowercase=True)
    first = space.add_stream(["a", "b", "c", "d"], "s", level=Word)
    second = space.add_stream(["d", "a"], "t", level=Word)
    first.extend(["e", "a"])
    space.add(SetLink(first[1], second[0], Word("e")))
    for number, atom in enumerate(space):
        atom.increment(number % 3)
        if number % 2:
            atom.values["k"] = [number, "text", 0.5, (1.0, 2.0)][number // 2 % 4]
    return space


def needed(space, atoms):
    found = list(atoms)
    for atom in found:
        found += [member for member in atom.out if member not in found]
        if atom.type is TokenInstance:
            label = atom.incoming(position=0)
            found += [link for link in label if link.out[-1] == atom.token and link not in found]
            found.append(space[EvaluationLink(*atom.incoming(EvaluationLink)[0].out)].out[0])
    steps = space.atoms(EvaluationLink)
    found += [s for s in steps if s.out[1].type is TokenInstance and {*s.out[1:]} <= {*found}]
    return set(map(str, found))


@given(st.lists(st.integers(0, len(whole()) - 1), max_size=6))
def test_a_part_has_what_its_atoms_need_and_no_more(picks):
    space = whole()
    atoms = space.atoms()[picks]
    part, ids = space._copy_part(atoms._ids)
    wanted = needed(space, atoms)
    assert content(part) == {text: held for text, held in content(space).items() if text in wanted}
    assert list(pickle.loads(pickle.dumps(part))._array_of(ids)) == list(atoms)


def test_the_positions_of_a_stream_make_that_stream():
    space = whole()
    part = space.copy(space.stream("s")[1:4].instances())
    assert list(part.streams) == ["s"] and part.stream("s").tokens() == ["b", "c", "d"]
    assert part.settings[Word].lowercase


def test_a_part_is_given_as_terms_that_are_there():
    space = whole()
    assert len(space.copy(Word("a"))) == 1 and len(space.copy([])) == 0
    with refused(KeyError):
        space.copy([ListLink(Word("z"))])

"""A result that follows writes equals one that is built afresh."""

from random import Random

import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, LinkTypeNode, ListLink, SequenceLink, Token
from atomese.atoms.access import reading, writing
from atomese.storage import change_log


class Mirror:
    """Each atom's count and values, kept up from the log alone."""

    def __init__(self, space):
        self._store, self.builds = space._store, 0

    def build(self):
        self.builds += 1
        store = self._store
        return {a: (store.count_of(a), dict(store.values_of(a))) for a in store.ids().tolist()}

    def update(self, known, ids, changes):
        for atom, change in zip(ids.tolist(), changes.tolist(), strict=True):
            known[atom] = known.get(atom, (0,))[0] + change, dict(self._store.values_of(atom))
        return {a: entry for a, entry in known.items() if entry[0] or self._store.holds(a)}

    @reading
    def read(self):
        return self._store.following("mirror", self.build, self.update)


def keep(space, term):
    frame = space.frame()
    frame.add(term).increment()
    frame.keep()


def fail(space, term):
    with refused(ValueError):
        space.add_links(ListLink, [term, term]).increment(2**62)


STEPS = [
    lambda space, term: space.add(term),
    lambda space, term: space.add(term).increment(3),
    lambda space, term: setattr(space.add(term), "count", 1),
    lambda space, term: space.add_link(ListLink, [space.add_node(Token, "z"), term]).increment(),
    lambda space, term: space.add(term).values.update(k=len(space)),
    lambda space, term: space.add(term).values.__setitem__("j", len(space)),
    lambda space, term: space.remove(space.add(term), recursive=True),
    lambda space, term: space.add(term).incoming().increment(2),
    lambda space, term: space.atoms().set_values("k", range(len(space))),
    lambda space, term: space.add_nodes(Token, map(str, range(20))),
    keep,
    fail,
]
NODES = st.sampled_from("abc").map(Token)
TERMS = NODES | st.builds(ListLink, NODES, NODES)


@given(st.lists(st.tuples(st.sampled_from(STEPS), TERMS, st.booleans()), max_size=30))
def test_following_agrees_with_building(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(change_log, "CAPACITY", 16)
        space = AtomSpace()
        mirror = Mirror(space)
        for step, term, read in steps:
            step(space, term)
            if read:
                assert mirror.read() == Mirror(space).build()


def test_small_writes_and_refusals_cause_no_rebuild():
    space = AtomSpace()
    mirror = Mirror(space)
    for i in range(50):
        space.add_node(Token, str(i)).increment()
        with refused(KeyError):
            space.remove(Token("absent"))
        assert len(mirror.read()) == i + 1
    assert mirror.builds == 1


def test_an_undone_write_causes_no_rebuild():
    space = AtomSpace()
    mirror = Mirror(space)
    mirror.read()
    space.add(Token("a"))
    with refused(TypeError):
        space.add(SequenceLink(Token("q"), Token("r")))
    assert mirror.read() == Mirror(space).build() and mirror.builds == 1


@reading
def labels(space, builds):
    """The names of the LinkTypeNodes, as a follower of streams has them."""
    store = space._store

    def update(known, ids):
        nodes = ids[store.types(ids) == LinkTypeNode._code]
        known.update(nodes.tolist())
        known.difference_update(nodes[~store.is_alive(nodes)].tolist())
        return known

    def build():
        builds.append(space)
        return update(set(), store.ids())

    return sorted(map(store.name_of, store.following_streams("labels", build, update, set)))


def add_in_a_frame(space, name, builds, read, kept):
    with space.frame() as frame:
        frame.add(LinkTypeNode(name + " in a frame"))
        if read:
            assert labels(frame, builds) == sorted(frame.atoms(LinkTypeNode).names)
        if kept:
            frame.keep()


@writing
def add_and_fail(space, name):
    space.add_nodes(LinkTypeNode, [f"{name}{i}" for i in range(40)])
    raise KeyError


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.usefixtures("compiled")
def test_a_follower_of_streams_is_built_only_once(seed, monkeypatch):
    monkeypatch.setattr(change_log, "CAPACITY", 32)
    space, builds, random = AtomSpace(), [], Random(seed)
    labels(space, builds)
    for _ in range(150):
        name = random.choice("abcdef")
        match random.randrange(7):
            case 0:
                space.add(LinkTypeNode(name))
            case 1:
                space.remove(space.add(LinkTypeNode(name)))
            case 2:
                space.add_nodes(Token, map(str, range(100))).increment()
            case 3:
                for i in range(100):
                    space.add_node(Token, str(i)).increment()
            case 4:
                add_in_a_frame(space, name, builds, random.random() < 0.5, random.random() < 0.5)
            case 5:
                with pytest.raises(KeyError):
                    add_and_fail(space, name)
            case _:
                assert labels(space, builds) == sorted(space.atoms(LinkTypeNode).names)
    assert len(builds) == 1

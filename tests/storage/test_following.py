"""A result that follows writes equals one that is built afresh."""

import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, ListLink, Token
from atomese.atoms.access import reading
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

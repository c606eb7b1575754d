import pickle
from collections import Counter
from datetime import date, timedelta

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    ListLink,
    MemberLink,
    Word,
    contexts,
    observe,
    pair_counts,
    successors,
)
from atomese.learning.temporal import (
    EntityLink,
    add_entities,
    add_scenes,
    stored_entities,
    stored_scenes,
)


def words(text):
    return AtomSpace().add_stream(text.split(), "s", level=Word)


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abc")), max_size=15).map(sorted),
    st.integers(1, 8),
)
def test_entities_match_a_scan(events, absence):
    text, expected, current = "".join(s for _, s in events), [], {}
    for i, (time, symbol) in enumerate(events):
        if symbol not in current or time - events[current[symbol][-1]][0] > absence:
            expected.append(current.setdefault(symbol, []) if symbol not in current else [])
            current[symbol] = expected[-1]
        current[symbol].append(i)
    stream = AtomSpace().add_stream(text, times=[t for t, _ in events])
    found = add_entities(stream, absence)
    assert [entity.positions.tolist() for entity in found] == expected
    assert list(found.table()) == [(text[at[0]], len(at), at[0], at[-1]) for at in expected]
    for entity, at in zip(found, expected, strict=True):
        assert list(entity.instances) == [stream[i] for i in at]
        assert (entity.start, entity.end) == (events[at[0]][0], events[at[-1]][0])
        near = [s for i in at for j, s in enumerate(text) if 0 < abs(i - j) <= 2]
        assert entity.contexts(2) == Counter(near)
        assert entity.predecessors() == Counter(text[i - 1] for i in at if i)


def test_a_token_with_one_entity_has_the_statistics_of_the_token():
    stream = AtomSpace().add_stream(["a", " ", "b", " ", "a", "\n", "c", "a", "c"], level=Word)
    found = add_entities(stream, 100)
    assert [entity.token for entity in found] == ["a", "b", "c"]
    assert found[0].successors() == successors(stream, "a") and found[0].freedom() == 2


def test_contexts_tell_namesakes_apart():
    filler = " and so on it goes" * 6
    parts = ["river bank mud", "loan bank cash", "mud bank river"]
    stream = words(" ".join(f"{part} {part}{filler}" for part in parts))
    first, second, third = add_entities(stream, 10, ["bank"])
    assert first.similarity(third, 1) == pytest.approx(1) and first.similarity(second, 1) == 0
    assert first.similarity(third) > 0.8 > 0.2 > first.similarity(second)


def test_labels_let_entities_be_observed():
    found = add_entities(words("Jo ran Jo hid x y z Jo sat"), 3, [Word("Jo")])
    observe(space := AtomSpace(), [found.labels()], level=Word, order=2)
    assert successors(space, "Jo#1", level=Word) == {"ran": 1, "hid": 1}
    assert successors(space, "Jo#2", level=Word) == {"sat": 1}


def test_entities_survive_snapshots_and_merges():
    days = [date(2020, 1, day) for day in (1, 2, 9)]
    stream = AtomSpace().add_stream("aaa", "s", times=days)
    assert len(add_entities(stream, timedelta(hours=36))) == 2
    space = pickle.loads(pickle.dumps(stream.space))
    space.merge(stream.space)
    assert [(e.count, e.end) for e in stored_entities(space.stream("s"))] == [
        (2, days[1]),
        (1, days[2]),
    ]


def test_running_again_replaces_only_the_tokens_asked_for():
    stream, fresh = words("a b a b x x x a b"), words("a b a b x x x a b")
    add_entities(stream, 1)
    add_entities(stream, 100, ["a", "unseen"])
    assert [len(stored_entities(stream).of(token)) for token in ("a", "b", "unseen")] == [1, 3, 0]
    add_entities(stream, 3), add_entities(fresh, 3)
    assert content(stream.space) == content(fresh.space)


def test_an_entity_that_a_user_linked_to_is_not_removed():
    stream = words("a x x a")
    stream.space.add(ListLink(add_entities(stream, 1).of("a")[1].atom))
    before = content(stream.space)
    with refused(ValueError, "cannot be replaced"):
        add_entities(stream, 5)
    assert content(stream.space) == before


def test_entities_and_scenes_change_no_statistic_and_go_with_their_stream():
    stream = words("a b a c x x x a b")
    space = stream.space
    observe(space, stream, order=3)

    def statistics():
        counts = [token.count for token in space.atoms(Word)]
        return list(contexts(space, n=1, level=Word)), dict(pair_counts(space, level=Word)), counts

    before = statistics()
    add_entities(stream, 2), add_scenes(stream, [4])
    assert statistics() == before and list(space.streams) == ["s"]
    space.remove_stream("s", recursive=True)
    assert not space.atoms(EntityLink) and statistics() == before


def test_refusals():
    stream = words("a b")
    for call, kind, message in [
        (lambda: stored_entities(stream), ValueError, "add_entities first"),
        (lambda: add_entities(stream, 0), ValueError, "above 0"),
        (lambda: add_entities(stream[1:], 1), ValueError, "slice"),
        (lambda: add_entities(stream, 1, "a"), TypeError, "a list"),
        (lambda: add_entities(stream, 1)[0].similarity("b"), TypeError, "Entity"),
    ]:
        with refused(kind, message):
            call()


def test_long_results_print_briefly():
    stream = words(" ".join(f"a w{i}" for i in range(500)))
    (entity,), scenes = add_entities(stream, 5).of("a"), add_scenes(stream, range(0, 1000, 2))
    for result in (entity.successors(), entity.predecessors(), entity.contexts(), scenes):
        assert len(result) >= 499 and len(repr(result)) < 400


def test_an_empty_stream_reads_back_what_was_stored():
    stream = words("")
    assert list(add_entities(stream, 1)) == list(stored_entities(stream)) == []
    assert add_scenes(stream) == stored_scenes(stream) == []


def test_a_users_longer_member_link_is_no_membership():
    stream = words("a b a")
    entity = add_entities(stream, 5).of("a")[0]
    stream.space.add(MemberLink(stream[1], entity.atom, Word("perhaps")))
    assert entity.positions.tolist() == [0, 2]


def test_pickled_entities_keep_their_stream_and_nothing_else():
    space = AtomSpace()
    space.add_stream("secret")
    entities = add_entities(space.add_stream("abbaxa", times=[1, 2, 3, 9, 9, 20]), absence=4)
    copied, first = pickle.loads(pickle.dumps((entities.of("a"), entities[0])))
    assert list(copied.table()) == list(entities.of("a").table())
    assert (copied[1].start, first.successors()) == (9, {"b": 1})
    assert len(copied.stream.space.streams) == 1

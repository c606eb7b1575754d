"""Links between the instances of streams annotate them, and make no stream of their own."""

import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    Rule,
    TokenInstance,
    TokenLink,
    Variable,
    Word,
    pair_counts,
    read_sexpr,
    successors,
    write_sexpr,
)

WORDS = ["a", "dog", "ran", "home"]


def link(label, left, right):
    return EvaluationLink(LinkTypeNode(label), left, right)


def chain(space, name, instance_names):
    instances = list(map(TokenInstance, instance_names))
    space.add([TokenLink(each, Word(word)) for each, word in zip(instances, WORDS, strict=True)])
    space.add([link(name, *pair) for pair in pairwise(instances)])
    return space.stream(name)


BUILDERS = {
    "added": lambda space, name: space.add_stream(WORDS, name, level=Word),
    "named": lambda space, name: chain(
        space, name, [f"{word}@{name}:{i}" for i, word in enumerate(WORDS)]
    ),
    "anonymous": lambda space, name: chain(space, name, [name + word for word in WORDS]),
}


def routes(space, folder):
    yield space
    yield pickle.loads(pickle.dumps(space))
    merged = AtomSpace()
    merged.merge(space)
    yield merged
    write_sexpr(space, folder / "dump.scm")
    yield read_sexpr(folder / "dump.scm")


@pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)
def test_annotations_change_no_stream_and_no_statistic(build, tmp_path):
    space = AtomSpace()
    s = build(space, "s")
    t = build(space, "t")
    before = dict(pair_counts(space.streams))
    space.add(link("subject", s[2], s[1]))
    space.add(link("refers", t[1], s[1]))
    space.add(link("s", s[3], t[0]))
    space.add(link("gloss", s[0], TokenInstance("a note")))
    x, y, z = map(Variable, "xyz")
    space.saturate(
        Rule(link("t", x, y), add=link("reaches", x, y)),
        Rule(link("reaches", x, y), link("reaches", y, z), add=link("reaches", x, z)),
    )
    for each in routes(space, tmp_path):
        assert sorted(each.streams) == ["s", "t"]
        assert dict(pair_counts(each.streams)) == before
        assert successors(each.streams, ("ran",)) == {"home": 2}
        assert len(each.occurrences("dog")) == 2
        assert each.stream("s")[1].stream.name == "s"
    space.remove_stream("s", recursive=True)
    assert list(space.streams) == ["t"] and t.tokens() == WORDS


def test_a_new_chain_may_be_linked_to_a_stream_before_it_is_built():
    space = AtomSpace()
    space.add(link("refers", TokenInstance("w"), BUILDERS["added"](space, "s")[0]))
    space.add(link("refers", TokenInstance("x"), BUILDERS["anonymous"](space, "t")[0]))
    assert chain(space, "new", "wxyz").tokens() == WORDS
    assert list(space.streams) == ["s", "t", "new"]


def described(space):
    def tokens(stream):
        try:
            return stream.instances().names
        except ValueError:
            return None

    return {name: tokens(stream) for name, stream in space.streams.items()}


edits = st.tuples(st.booleans(), st.sampled_from("stuv"), st.integers(0, 9), st.integers(0, 9))


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(edits, max_size=10), st.sampled_from(list(BUILDERS)))
def test_streams_follow_rival_links_as_a_fresh_copy_reads_them(changes, kind):
    space = AtomSpace()
    instances = [*BUILDERS[kind](space, "s"), *BUILDERS["anonymous"](space, "t")]
    instances += [space.add(TokenLink(TokenInstance(name), Word(name))).out[0] for name in "pq"]
    for adds, label, i, j in changes:
        described(space)
        if adds:
            space.add(link(label, instances[i], instances[j]))
        elif len(links := space[instances[i]].incoming(EvaluationLink)):
            space.remove(links[j % len(links)])
        assert described(space) == described(space.copy())

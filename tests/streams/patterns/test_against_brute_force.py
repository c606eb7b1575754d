"""`find` against a plain matcher that tries every way, and its regular expressions against `re`."""

import random
import re
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import AtomSpace, Word
from atomese.streams.patterns import gapped, matching, narrowing

# A query is its text, and a function from a line and a start to every way of matching there. A way
# is its end, and the places that the label x took. A token of a line is (word, tag).
TESTS = {
    '"a"': lambda word, tag: word == "a",
    '"b"': lambda word, tag: word == "b",
    '"A"%c': lambda word, tag: word == "a",
    '"b|cc"': lambda word, tag: word in ("b", "cc"),
    '"c.*"': lambda word, tag: word == "cc",
    "[]": lambda word, tag: True,
    '[tag="N"]': lambda word, tag: tag == "N",
    '[tag!="V"]': lambda word, tag: tag != "V",
    '[word="a" & !tag="N"]': lambda word, tag: word == "a" and tag != "N",
    '[("b" | tag="") & token!="a"]': lambda word, tag: (word == "b" or not tag) and word != "a",
}
REPEATS = {"?": (0, 1), "*": (0, 99), "+": (1, 99), "{2}": (2, 2), "{1,3}": (1, 3), "{2,}": (2, 99)}


def one(text):
    def ways(line, at):
        return {(at + 1, ())} if at < len(line) and TESTS[text](*line[at]) else set()

    return text, ways


def edge(text):
    return text, lambda line, at: {(at, ())} if at == (0 if text == "<s>" else len(line)) else set()


def followed(ways, part, line):
    return {(end, taken + more) for at, taken in ways for end, more in part[1](line, at)}


def row(parts):
    def ways(line, at):
        found = {(at, ())}
        for part in parts:
            found = followed(found, part, line)
        return found

    return " ".join(text for text, _ in parts), ways


def either(parts):
    text = " | ".join(text for text, _ in parts)
    return f"({text})", lambda line, at: set().union(*(ways(line, at) for _, ways in parts))


def repeated(part, mark):
    least, most = REPEATS[mark]

    def ways(line, at):
        found, newest = set(), {(at, ())}
        for times in range(min(most, len(line) + 2) + 1):
            if times >= least:
                found |= newest
            newest = followed(newest, part, line)
        return found

    return f"({part[0]}){mark}", ways


def labelled(part):
    def ways(line, at):
        return {(end, tuple(range(at, end))) for end, _ in part[1](line, at)}

    return f"x:({part[0]})", ways


def larger(parts):
    lists = st.lists(parts, min_size=2, max_size=3)
    marks = st.sampled_from(list(REPEATS))
    return lists.map(row) | lists.map(either) | st.builds(repeated, parts, marks)


tokens = st.sampled_from(list(TESTS)).map(one)
parts = st.recursive(
    tokens | tokens | st.sampled_from(["<s>", "</s>"]).map(edge), larger, max_leaves=4
)
queries = (
    st.tuples(parts, tokens | parts.map(labelled), parts, tokens)
    .flatmap(
        lambda four: st.sampled_from([four[:2] + four[3:], four[1:], four[::-1], four[3:1:-1]])
    )
    .map(row)
)
words = st.tuples(
    st.sampled_from(["a", "a", "b", "cc", " ", "\n"]), st.sampled_from(["N", "V", None])
)
texts = st.lists(st.lists(words, max_size=9), min_size=1, max_size=3)


def expected(ways, text, within):
    """Yield each hit's start and end, and the starts that its label may have."""
    lines = [[]]
    for position, (word, tag) in enumerate(text):
        if word == "\n":
            lines.append([])
        elif word != " ":
            lines[-1].append((position, (word, tag)))
    for line in lines:
        reach = 0
        for start in range(len(line)):
            found = [way for way in ways([token for _, token in line], start) if way[0] > start]
            end = min((end for end, _ in found), default=0)
            if end > reach and (within is None or line[end - 1][0] - line[start][0] <= within):
                reach = end
                firsts = {line[taken[0]][0] if taken else None for e, taken in found if e == end}
                yield line[start][0], line[end - 1][0] + 1, firsts


@pytest.mark.slow
@settings(max_examples=250)
@given(queries, texts, st.none() | st.integers(0, 4), st.integers(0, 3))
def test_hits_are_the_shortest_matches_that_lie_in_no_earlier_one(query, texts, within, later):
    space = AtomSpace()
    space.add_stream(["filler"] * 40, "filler", level=Word).annotate("tag", ["other"] * 40)
    streams = space.add_streams([[word for word, _ in text[later:]] for text in texts], level=Word)
    streams.find("[]")
    for stream, text in zip(streams, texts, strict=True):  # So that some are searched as edits.
        text[:] = text[later:] + text[:later]
        stream.extend([word for word, _ in text[len(stream) :]])
    streams.annotate("tag", [[tag for _, tag in text] for text in texts])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_BLOCK_PLACES", 5)
        patch.setattr(narrowing, "COMMONEST_ANCHOR", 0.99)
        hits = streams.find(query[0], within=within)
    wanted = [
        (stream, *hit)
        for stream, text in zip(streams, texts, strict=True)
        for hit in expected(query[1], text, within)
    ]
    assert [(hit.stream, hit.position, hit.end) for hit in hits] == [hit[:3] for hit in wanted]
    for at, (stream, _, _, firsts) in enumerate(wanted if hits.labels else []):
        found = hits[at : at + 1].instances("x")
        assert (stream.index(found[0]) if len(found) else None) in firsts


GAPS = [(0, 0), (0, 0), (1, 1), (0, 2), (2, 5), (33, 33), (0, 31), (1, 40), (0, 999)]
links = st.tuples(st.sampled_from(GAPS), st.sampled_from(list(TESTS)))


@pytest.mark.slow
@settings(max_examples=150)
@given(st.lists(links, min_size=1, max_size=4), st.integers(0, 4), st.integers(0, 999))
def test_tokens_with_gaps_match_as_in_the_automaton(links, label, seed):
    rng = random.Random(seed)
    size = rng.randrange(1, 200)
    names = rng.choices(["a", "b", "cc", "d", "\n"], [9, 3, 1, 20, rng.choice([0, 1])], k=size)
    stream = AtomSpace().add_stream(names, level=Word)
    stream.annotate("tag", ["N", *rng.choices(["N", "V", None], k=size - 1)])
    parts = []
    for number, ((least, most), test) in enumerate(links):
        if number:
            parts.append(f"[]{{{least},{most}}}")
        parts.append(f"x:{test}" if number == label else test)
    query = " ".join(parts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(narrowing, "COMMONEST_ANCHOR", 0.99)
        patch.setattr(gapped, "_DENSE_ANCHOR", seed % 2)
        hits = stream.find(query)
        patch.setattr(gapped.Gapped, "shortest_matches", lambda self, text: None)
        wanted = stream.find(query)
    assert [(hit.position, hit.end) for hit in hits] == [(hit.position, hit.end) for hit in wanted]
    if hits.labels:
        assert all(map(TESTS[links[label][1]], *_words_and_tags(hits.instances("x"))))


def _words_and_tags(instances):
    return [each.token.name for each in instances], [each.values.get("tag") for each in instances]


pieces = st.sampled_from(["a", "b", "B", ".", "[ab]", "[^a]", r"\w", r"\.", "é"])
regexes = st.recursive(
    pieces,
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map("".join)
        | st.lists(inner | st.just(""), min_size=1, max_size=2).map(
            lambda each: f"(?:a|{'|'.join(each)})"
        )
        | st.builds("({}){}".format, inner, st.sampled_from([*REPEATS, "*?", "{,2}"]))
    ),
    max_leaves=5,
)


@pytest.mark.slow
@settings(max_examples=200)
@given(regexes, st.lists(st.text("abB.É", max_size=4), min_size=1, max_size=12), st.booleans())
def test_regular_expressions_match_as_pythons_do(regex, words, ignores_case):
    stream = AtomSpace().add_stream(words, level=Word)
    hits = stream.find(f'"{regex}"' + ("%c" if ignores_case else ""))
    matches = partial(re.fullmatch, regex, flags=re.IGNORECASE if ignores_case else 0)
    assert [hit.token for hit in hits] == list(filter(matches, words))

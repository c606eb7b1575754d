"""Pronouns are resolved in a made-up language, whose words no list could hold."""

import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomeseError,
    AtomSpace,
    EvaluationLink,
    LanguageModel,
    LinkTypeNode,
    Variable,
    Word,
    freedom,
    references,
)
from atomese.learning.pronouns.text import rate_elsewhere

GROUPS = [["ko"], ["mi"]]
PEOPLE = {"ko": ["Arno", "Bolt", "Cato"], "mi": ["Dela", "Enna", "Fiva"]}
VERBS = ["runu", "sova", "tali", "weko"]
THINGS = ["dom", "les", "pol", "vod"]


def story(seed, titled=False):
    """Return sentences, and the right name for each pronoun. The nearest name is often wrong."""
    rng = random.Random(seed)
    sentences, answers = [], []

    def name(group):
        if titled:  # The family names are shared, so only the title tells who is meant.
            return [{"ko": "Sr", "mi": "Sra"}[group], ".", rng.choice(PEOPLE["ko"])]
        return [rng.choice(PEOPLE[group])]

    for _ in range(150):
        group, other = rng.sample(sorted(PEOPLE), 2)
        person = name(group)
        thing = ["ta", rng.choice(THINGS)]
        company = name(other) if rng.random() < 0.5 else thing
        sentences.append(["Nu", *person, rng.choice(VERBS), *company, "."])
        sentences.append([group.title(), rng.choice(VERBS), *thing, "."])
        answers.append(" ".join(person).replace(" .", "."))
    return sentences, answers


@pytest.mark.parametrize("titled", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_group_of_each_name_is_learned(seed, titled):
    sentences, answers = story(seed, titled)
    found = references(sentences, GROUPS)
    assert np.mean(np.array(found["referent"]) == answers) > 0.85  # The nearest name gets half.


def test_a_chain_of_pronouns_reaches_a_distant_name():
    sentences = [["Nu", "Arno", "runu", "."], *[["Ko", "sova", "."]] * 100]
    assert references(sentences, GROUPS)["referent_position"] == [1] * 100


def test_white_space_keeps_its_positions_and_changes_nothing():
    sentences, _ = story(0)
    plain = references(sentences, GROUPS)
    spaced = references([[x for word in each for x in (word, " ")] for each in sentences], GROUPS)
    assert spaced["referent_position"] == [2 * each for each in plain["referent_position"]]


def test_a_pronoun_with_nothing_before_it_has_no_referent():
    found = references([["Ko", "runu", "."], ["Nu", "Arno", "sova"]], GROUPS)
    assert list(found) == [(0, "Ko", None, None, 0.0)]


@given(st.lists(st.lists(st.sampled_from(["ko", "Mi", "Arno", "ta", "dom", ".", '"', ""]))))
def test_every_pronoun_has_a_row_and_points_back_to_no_pronoun(sentences):
    words = [word.lower() for each in sentences for word in each]
    found = references(sentences, [["unused"], *GROUPS])
    assert list(found["position"]) == [i for i, word in enumerate(words) if word in ("ko", "mi")]
    for position, _, referent, _, share in found:
        assert referent is None or (referent < position and words[referent] not in ("ko", "mi"))
        assert 0 <= share <= 1


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1))
def test_a_rate_leaves_its_own_entry_out(entries):
    keys, happened = map(np.array, zip(*entries, strict=True))
    for i, rate in enumerate(rate_elsewhere(keys, happened, 0.5, 2)):
        others = [h for j, (key, h) in enumerate(entries) if key == keys[i] and j != i]
        assert rate == pytest.approx((sum(others) + 1) / (len(others) + 2))


def test_streams_are_read_as_written_and_can_be_linked():
    sentences, _ = story(0)
    space = AtomSpace()
    streams = space.add_streams([[w.lower() for w in each] for each in sentences], level=Word)
    for stream, words in zip(streams, sentences, strict=True):
        stream.instances().set_values("word", words)
    found = references(streams, GROUPS)
    assert list(found) == list(references(sentences, GROUPS))

    before = freedom(space.streams, "ko"), len(space.streams)
    relation = LinkTypeNode("refers to")
    stale = space.add(EvaluationLink(relation, streams[1][0], streams[0][0]))
    links = found.add_links()
    assert stale not in space
    assert (freedom(space.streams, "ko"), len(space.streams)) == before
    rows = space.match(EvaluationLink(relation, Variable("pronoun"), Variable("referent")))
    assert len(rows) == len(links) == len(found)
    for pronoun, referent in zip(rows["pronoun"], rows["referent"], strict=True):
        assert pronoun.values["referent"] == referent.values["word"]
    assert b"runu" not in pickle.dumps(found)


@pytest.mark.parametrize(
    ("sentences", "groups", "cause"),
    [
        ("Arno runu.", GROUPS, "lists of words"),
        (["Arno runu."], GROUPS, "lists of words"),
        ([["Arno", 3]], GROUPS, "each word"),
        ([["Arno"]], ["ko", "mi"], "a list of words"),
        ([["Arno"]], [["ko"], ["Ko"]], "two groups"),
        ([["Arno"]], [], "empty"),
    ],
)
def test_mistakes_are_named(sentences, groups, cause):
    with pytest.raises(AtomeseError, match=cause):
        references(sentences, groups)


@pytest.mark.parametrize("gone", ["Anne", "Elliot", "the stream"])
def test_a_removed_name_does_not_stay_on_its_pronouns(gone):
    space = AtomSpace()
    lines = ["then Anne Elliot came .", "so she sat .", "then Tom came .", "so he sat ."]
    streams = space.add_streams(map(str.split, lines), level=Word)
    found = references(streams, [["she"], ["he"]])
    assert found["referent"] == ["Anne Elliot", "Tom"]
    found.add_links()
    if gone == "the stream":
        space.remove_stream(streams[0].name, recursive=True)
        gone = "Elliot"
    else:
        space.remove(Word(gone), recursive=True)
    assert gone.encode() not in pickle.dumps(space)
    assert streams[3][1].values["referent"] == "Tom"


def test_lists_have_no_instances_to_link():
    with pytest.raises(AtomeseError, match="pass the streams"):
        references([["Arno", "ko"]], GROUPS).add_links()


def test_a_model_stands_for_its_own_streams_and_every_stream_holds_words():
    space = AtomSpace()
    streams = space.add_streams([["Anne", "said", "she", "would"], ["she", "did"]], level=Word)
    assert references(LanguageModel(streams[:1]), [["she"]])["position"].tolist() == [2]
    assert references(space, [["she"]])["position"].tolist() == [2, 4]
    with pytest.raises(ValueError, match="not of Tokens"):
        references([*streams, space.add_stream("she")], [["she"]])

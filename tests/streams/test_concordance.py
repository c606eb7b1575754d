"""Reading, sorting, sampling and counting hits, and the layers that they show."""

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, Word, read_corpus
from atomese.display.tables import screen_width

TREEBANK = """# sent_id = s1
1 Dogs dog NOUN NNS Number=Plur 2 nsubj _ _
2 ran run VERB VBD _ 0 root _ SpaceAfter=No
3 . . PUNCT . _ 2 punct _ _

# sent_id = s2
1 A a DET DT _ 2 det _ _
2 dog dog NOUN NN Number=Sing 3 nsubj _ _
3 runs run VERB VBZ _ 0 root _ _

"""


@pytest.fixture
def treebank(tmp_path):
    lines = [line if line[:1] == "#" else line.replace(" ", "\t") for line in TREEBANK.split("\n")]
    (tmp_path / "dogs.conllu").write_text("\n".join(lines))
    return AtomSpace().add_streams(read_corpus(tmp_path / "dogs.conllu"), level=Word)


def test_a_treebank_keeps_its_annotations(treebank, tmp_path):
    treebank[0].space.save(tmp_path / "dogs.atoms")
    space = AtomSpace.load(tmp_path / "dogs.atoms")
    assert space.streams.layer("feats") == [
        ["Number=Plur", None, None],
        [None, "Number=Sing", None],
    ]
    assert space.streams[0].table()["deprel"] == ["nsubj", "root", "punct"]
    hits = space.find('[lemma="dog"] verb:[upos="VERB" & xpos="VB."]')
    assert repr(hits).splitlines()[1:] == [
        "dogs.conllu:2    [Dogs ran].",
        "dogs.conllu:7  A [dog runs]",
    ]
    assert dict(hits.count_by("match", "lemma")) == {"dog run": 2}
    assert dict(hits.count_by("file")) == {"dogs.conllu": 2}
    table = hits.table()
    assert (table["sent_id"], table["verb"]) == (["s1", "s2"], ["ran", "runs"])
    assert list(hits.instances("verb")) == [space.streams[0][1], space.streams[1][2]]


def test_a_layer_may_be_given_in_four_ways():
    streams = AtomSpace().add_streams([["a", "bb"], ["bb"]], level=Word)
    for values in ([1, 2, 2], np.array([1, 2, 2]), [[1, 2], [2]], {"a": 1, "bb": 2}, len):
        streams.annotate("size", {})
        streams.annotate("size", values)
        assert streams.layer("size") == [[1, 2], [2]]
        assert len(streams.find('[size="2"]')) == 2
    streams[0][1:].annotate("size", [None])
    streams[1].annotate("size", [(0.5, True)])
    assert streams.layer("size") == [[1, None], [(0.5, True)]]
    assert streams.layer("word") == [["a", "bb"], ["bb"]]
    for values, message in (([1], "1 value for 3 positions"), ([[1], [2]], "for stream 0")):
        with refused(ValueError, message):
            streams.annotate("size", values)
    with refused(ValueError, "meaning of its own"):
        streams.annotate("time", len)
    with refused(KeyError, "the layers are: word, size"):
        streams.layer("colour")


def test_hits_sort_by_their_contexts_from_the_nearest_token():
    lines = ["a z x B", "b y x a c", "x a", "c y x a b"]
    hits = AtomSpace().add_streams(map(str.split, lines), list("0123"), level=Word).find('"x" n:[]')

    def order(by):
        return "".join(hit.stream.name for hit in hits.sort_by(by))

    assert [order("left"), order("right"), order("n")] == ["2130", "0231", "1230"]
    with refused(KeyError, 'choose from "n"'):
        hits.sort_by("y")


def test_a_sample_is_repeatable_and_keeps_the_order():
    hits = AtomSpace().add_stream("a" * 100).find("[]")
    drawn = [hit.position for hit in hits.sample(12)]
    assert drawn == sorted(set(drawn)) == [hit.position for hit in hits.sample(12)]
    assert drawn != [hit.position for hit in hits.sample(12, seed=1)]
    assert (len(drawn), len(hits.sample(1000))) == (12, 100)


def test_a_label_may_match_several_tokens_or_none():
    stream = AtomSpace().add_stream(["a", "b", "b", "c", "a", "c", "a", "b", "b", "c"], level=Word)
    hits = stream.find('"a" x:"b"* "c"')
    assert list(hits.count_by("x")) == [("b b", 2), (None, 1)]
    assert len(hits.instances("x")) == 2


def test_wide_scripts_align_and_control_characters_are_escaped():
    lines = ["猫" * 30 + "x犬", "e\u0301x\x1b[2J", "x"]
    shown = repr(AtomSpace().add_streams(lines).find('"x"', width=40)).splitlines()[1:]
    assert len({screen_width(line.partition("[x]")[0]) for line in shown}) == 1
    assert all(line.isprintable() and screen_width(line) <= 100 for line in shown)


@given(
    st.lists(st.sampled_from(["a", "b", " ", " ", "\n"]), min_size=1, max_size=30), st.booleans()
)
def test_the_tokens_beside_a_hit_are_those_that_statistics_see(words, forward):
    stream = AtomSpace().add_stream(words, level=Word)
    hits = stream.find("[]")
    for hit, row in zip(hits, hits._beside(2, forward).tolist(), strict=True):
        side = words[hit.end :] if forward else words[: hit.position][::-1]
        wanted = "".join(side).replace(" ", "").partition("\n")[0][:2]
        assert "".join(stream._store.name_of(token) for token in row if token >= 0) == wanted


def test_counting_by_a_layer_in_place_of_a_label_says_where_it_goes():
    stream = AtomSpace().add_stream(["dogs"], level=Word)
    stream.annotate("lemma", ["dog"])
    with pytest.raises(KeyError, match='give "lemma" as the layer'):
        stream.find("[]").count_by("lemma")


@pytest.mark.parametrize("times", [1, 200])
def test_a_mapping_may_name_a_word_as_it_was_written(times):
    stream = AtomSpace().add_stream(["will", "will", "the", "go"] * times, level=Word)
    stream.annotate("word", ["Will", None, "The", None] * times)
    stream.annotate("kind", {"Will": "name", "will": "verb", "the": "article", "The end": "x"})
    assert stream.layer("kind") == ["name", "verb", "article", None] * times
    stream.annotate("class", {"Will": "same", "go": "same"})
    assert len(stream.find('[class="same"]')) == 2 * times

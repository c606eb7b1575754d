import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    ConceptNode,
    EvaluationLink,
    LinkTypeNode,
    MemberLink,
    Token,
    Tokenizer,
    Word,
    boundary_score,
    learn,
    learn_morphemes,
    observe,
    pair_counts,
    span_score,
)
from atomese.learning.words.cutting import cutter, decoder
from atomese.learning.words.training import corpus_pass

AWKWARD = ["a▁b  c\n\u00a0d", "İß", "", "\r\n", "a\0b\u200bc\x83", "\u0301", "1,5.%", "&amp;&", "'"]
CLUSTERS = ["e\u0301", "👩\u200d👩\u200d👧", "🇫🇷", "1\ufe0f\u20e3", "น้ำ", "👍🏽", "!\u0301"]


def joined(gold):
    return ["".join(words) for words in gold]


def f1(tokenizer, gold):
    return span_score(tokenizer.tokenize_batch(joined(gold)), gold).f1


@pytest.fixture(scope="module")
def models(invented):
    gold = invented()
    lines = joined(gold)
    return learn(lines), learn(map(" ".join, gold)), learn_morphemes(lines), learn(["ねこがすき"])


def test_english_is_found_in_seen_and_unseen_text_alike(english):
    tokenizer = learn(joined(english[::2]))
    seen, unseen = f1(tokenizer, english[::2]), f1(tokenizer, english[1::2])
    assert seen > 0.7 and unseen > seen - 0.03


@pytest.mark.parametrize("symbols", [6, 26, 500])
def test_an_invented_language_is_found_in_any_alphabet(invented, symbols):
    pick, letters = random.Random(symbols), [chr(0x4E00 + i) for i in range(symbols)]
    gold = invented(["".join(pick.choices(letters, k=pick.randint(4, 9))) for _ in range(25)])
    assert f1(learn(joined(gold)), gold) > 0.95


def test_words_have_no_length_cap(invented):
    long = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz", k=120))
    gold = invented(
        [
            long,
            *[
                "the",
                "cat",
                "dog",
                "sat",
                "ran",
                "on",
                "mat",
                "big",
                "small",
                "red",
                "house",
                "tree",
            ],
        ]
    )
    assert learn(joined(gold)).tokenize(f"the{long}sat") == ["the", long, "sat"]


def test_case_is_ignored_unless_asked_and_always_returned(toy, invented):
    assert toy.tokenize("TheCATsat") == ["The", "CAT", "sat"]
    cased = learn(joined(invented(["The", "cat", "Sat", "dog", "Ran", "the"])), lowercase=False)
    assert {"The", "the"} <= set(cased.lexicon()["word"]) and Word("The") not in toy.space


def test_unknown_characters_leave_known_words_alone(toy):
    assert toy.tokenize("thecatЖЖsatonamat") == ["the", "cat", "ЖЖ", "sat", "on", "a", "mat"]


def test_the_graph_holds_the_counts_of_the_tokens(invented):
    gold = invented()
    tokenizer, wanted = learn(joined(gold)), AtomSpace()
    observe(wanted, gold, level=Word, order=2)
    assert content(tokenizer.space) == content(wanted)


def test_invisible_characters_are_kept():
    assert set(learn(["a\0b\u200bc\x83"]).lexicon()["word"]) == set("a\0b\u200bc\x83")


def test_separators_are_in_no_pair():
    pairs = pair_counts(learn(["a b, c", "d  a"]).space, level=Word)
    assert set(pairs) == {("a", "b"), ("b", ","), (",", "c"), ("d", "a")}


def test_any_snapshot_restores_the_tokenizer(english, tmp_path):
    tokenizer, lines = learn(joined(english[:300])), joined(english[300:500])
    tokenizer.save(tmp_path / "model")
    tokenizer.space.copy().save(tmp_path / "space")
    copies = [Tokenizer.load(tmp_path / name) for name in ("model", "space")]
    for copy in (*copies, pickle.loads(pickle.dumps(tokenizer))):
        assert copy.tokenize_batch(lines) == tokenizer.tokenize_batch(lines)


def test_edits_to_the_graph_take_effect(toy):
    assert toy.tokenize("abigcat") == ["a", "big", "cat"]
    toy.space.add(Word("BigCat")).increment(2**62)
    toy.space.add(Word("")).increment()
    toy.space.add(Word("bigcat")).increment()
    assert toy.tokenize("bigcat") == ["bigcat"] and toy.sentences("a. b") == ["a. ", "b"]
    toy.space.remove(toy.space.atoms(Word), recursive=True)
    assert "".join(toy.tokenize("abigcat")) == "abigcat" and len(toy.lexicon()) == 0


def test_a_long_text_is_sampled_by_the_seed_and_counted_whole(english, monkeypatch):
    monkeypatch.setattr(corpus_pass, "SAMPLE_SYMBOLS", 8000)
    monkeypatch.setattr(decoder, "THREAD_SYMBOLS", 100)
    monkeypatch.setattr(cutter, "_SHORT", 100)
    lines, lexicons = joined(english[:300]), []
    for seed, cores in ((1, 1), (1, 5), (2, 1)):
        monkeypatch.setattr(
            "atomese.learning.words.cutting.decoder.available_cores", lambda n=cores: n
        )
        lexicons.append(list(learn(lines, seed=seed).lexicon()))
    assert lexicons[0] == lexicons[1] != lexicons[2]
    assert sum(len(word) * count for word, count in lexicons[0]) == sum(map(len, lines))


def test_further_learning_adds_words_and_keeps_the_old(toy, invented):
    before = toy.space[Word("cat")].count
    gold = invented(["the", "cat", "zebra", "quickly", "walks", "by", "pond"], seed=1)
    toy.update(joined(gold))
    assert toy.tokenize("azebrawalksunderatree") == ["a", "zebra", "walks", "under", "a", "tree"]
    assert toy.space[Word("cat")].count == before + sum(words.count("cat") for words in gold)


def test_further_learning_can_bring_another_script(invented):
    tokenizer = learn(["ねこがすきです"])
    assert tokenizer.tokenize("ねこthecat")[-1] == "thecat"
    tokenizer.update(joined(invented()))
    assert tokenizer.tokenize("ねこthecat")[-2:] == ["the", "cat"]


def test_a_refused_update_changes_nothing(toy):
    before = content(toy.space)
    with refused(TypeError):
        toy.update(["thecat", 3])
    toy.update([])
    toy.update(["", " "])
    assert content(toy.space) == before


def test_sequences_and_streams_at_any_level(invented, tmp_path):
    level = Token.subtype("LoggedEvent")
    motifs = [("log in", "OK"), ("GET", ".", "200"), ("\\",), ("a", "b", "c", "d"), ("", " ", "x")]
    gold = invented(motifs)
    lines = [[symbol for motif in line for symbol in motif] for line in gold]
    tokenizer = learn(lines, level=level)
    tokenizer.force(("GET", "."))
    tokenizer.save(tmp_path / "model")
    assert Tokenizer.load(tmp_path / "model").tokenize([*motifs[0], *motifs[1], *motifs[4]]) == [
        motifs[0], ("GET", "."), ("200",), motifs[4],
    ]  # fmt: skip
    stream = AtomSpace().add_stream([symbol for line in lines for symbol in line], level=level)
    tokens = learn(stream).tokenize(stream)
    assert tokens == learn([stream.tokens()], level=level).tokenize(stream.tokens())
    assert set(motifs) <= set(tokens)


def test_morphemes(invented):
    stems = [
        "walk",
        "talk",
        "jump",
        "play",
        "paint",
        "start",
        "open",
        "look",
        "call",
        "help",
        "work",
        "turn",
        "ask",
        "need",
        "want",
    ]
    gold = [[stem, ending] for stem in stems for ending in ("s", "ed", "ing", "er")]
    tokenizer = learn_morphemes([" ".join(joined(gold)), *stems])
    assert boundary_score(tokenizer.tokenize_batch(joined(gold)), gold).f1 > 0.85


@given(st.text(max_size=30) | st.lists(st.sampled_from(AWKWARD + CLUSTERS)).map("".join))
def test_tokens_and_sentences_join_to_the_input(models, text):
    for tokenizer in models:
        for parts in (tokenizer.tokenize(text), tokenizer.sentences(text)):
            assert "".join(parts) == text and all(parts)


@pytest.mark.parametrize("cluster", CLUSTERS)
def test_clusters_stay_whole_and_are_counted_whole(models, cluster):
    for tokenizer in models:
        assert any(cluster in token for token in tokenizer.tokenize(f"the{cluster} a{cluster}"))
    words = learn([f"a{cluster}b{cluster}{cluster}"] * 3).lexicon()["word"]
    assert all(cluster[-1] not in word.replace(cluster, "") for word in words)


@given(
    st.lists(st.text("ab .'\u0301_ね1\n", max_size=8), max_size=4), st.sampled_from(["auto", None])
)
def test_tiny_input_is_learned_or_refused(lines, separator):
    if not "".join(lines).strip():
        with refused(ValueError, "no text"):
            learn(lines, separator=separator)
    else:
        assert joined(learn(lines, separator=separator).tokenize_batch(lines)) == lines


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (ValueError, {"separator": "ab"}),
        (ValueError, {"separator": ""}),
        (TypeError, {"separator": True}),
        (TypeError, {"separator": np.zeros((2, 2))}),
        (TypeError, {"lowercase": "no"}),
        (ValueError, {"seed": -1}),
        (TypeError, {"level": Word}),
        (TypeError, {"force": 3}),
        (ValueError, {"forbid": [""]}),
    ],
)
def test_wrong_settings_are_refused(kind, options):
    with refused(kind):
        learn(["a b"], **options)


def test_words_are_counted_by_content_and_never_by_hash():
    # Every polynomial hash modulo 2**64 takes these two halves of Thue-Morse for one.
    word = "".join("ab"[i.bit_count() % 2] for i in range(4096))
    first, second = word[:2048], word[2048:]
    tokenizer = learn([f"{first} {second} {second}"], separator=" ")
    assert list(tokenizer.lexicon()) == [(second, 2), (first, 1)]


def test_only_a_write_to_the_words_rebuilds_the_decoder(toy):
    space, first = toy.space, toy._cutter()
    observe(space, "the cat", 3)
    space.add(MemberLink(Word("cat"), ConceptNode("animal"))).increment()
    space[Word("cat")].values["seen"] = 1
    space.add(Word("uncounted"))
    assert toy.tokenize("thecat") == ["the", "cat"] and toy._cutter() is first
    pair = EvaluationLink(LinkTypeNode("nearest-neighbor"), Word("the"), Word("cat"))
    for write in (
        space[Word("cat")].increment,
        space[pair].increment,
        lambda: space.remove(pair),
        lambda: toy.force("uncounted"),
        lambda: toy.uncorrect("uncounted"),
    ):
        before = toy._cutter()
        write()
        assert toy._cutter() is not before


def test_no_lock_is_held_while_a_users_iterator_runs(toy):
    def waiting(*values):
        with ThreadPoolExecutor(1) as pool:
            for value in values:
                assert pool.submit(toy.tokenize, "acat").result(timeout=60) == ["a", "cat"]
                yield value

    toy.update(waiting("thecat", "adog", "amat"), examples=waiting(["a", "dog"]))
    toy.force(waiting("bigcat"))
    assert toy.tokenize_batch(waiting("a", "a", "bigcat")) == [["a"], ["a"], ["bigcat"]]


@pytest.mark.parametrize("given", [tuple, bytes])
def test_integers_and_bytes_come_back_as_they_went_in(invented, given):
    motifs = list(map(given, [(1, 2, 3), (10, 13), (7, 8, 9, 32), (200, 4, 5)]))
    tokenizer = learn([given(chain(*line)) for line in invented(motifs)])
    assert tokenizer.tokenize(given(chain(*motifs))) == motifs
    assert set(tokenizer.lexicon()["word"]) == set(motifs)
    tokenizer.force(given((1, 2)))
    assert tokenizer.forced == [given((1, 2))]
    assert tokenizer.sentences(motifs[1]) == tokenizer.words(motifs[1]) == [motifs[1]]

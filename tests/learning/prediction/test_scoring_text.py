"""A model of a tokenizer's text takes text as people write it."""

import copy
import math
import pickle
import warnings

import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    LanguageModel,
    Tokenizer,
    Word,
    learn,
    learn_morphemes,
    read_corpus,
)
from atomese.errors import AtomeseWarning

BOOK = 'The cat sat down. "The dog ran," she\nsaid. She was in New York.\n\nThe cat ran off!\n' * 5
SENTENCE = '"The dog sat," she said.'
WORDS = ['"', "the", "dog", "sat", ",", '"', "she", "said", "."]


def stored(text, **options):
    tokenizer = learn(text, **options)
    tokenizer.add_text(text)
    return tokenizer


@pytest.fixture(scope="module")
def model():
    return LanguageModel(stored(BOOK, force=["new york"]), order=3)


def test_a_row_is_a_word_as_it_is_read(model):
    table, bits = model.score([SENTENCE, "The emu"]), model.surprisal(WORDS)
    assert table["word"] == [*SENTENCE.split(), "The", "emu"]
    wanted = [bits[:2].sum(), bits[2], bits[3:6].sum(), bits[6], bits[7:9].sum()]
    assert table["bits"][:5] == pytest.approx(wanted)
    assert table["count"].tolist() == [15, 5, 5, 10, 5, 15, 0]
    assert table["unknown"].tolist() == [False] * 6 + [True]
    assert table["text"].tolist() == [0] * 5 + [1] * 2
    assert table["position"].tolist() == [0, 1, 2, 3, 4, 0, 1]


@given(st.lists(st.sampled_from(["The", "cat", "sat.", '"Off!"', "emu,", "--", "é", "I."])))
def test_a_text_and_the_list_of_its_words_score_alike(model, words):
    text = " ".join(words)
    table = model.score(text)
    assert table["word"] == words and list(model.score([words])) == list(table)
    bits = [model.surprisal(each)[:-1].sum() for each in model.tokenizer.sentences(text)]
    assert table["bits"].sum() == pytest.approx(sum(bits))


def test_each_item_of_a_list_keeps_its_row(model):
    items = ["She  was", "", "in\n", "New", "York", "."]
    table, bits = model.score([[], items]), model.surprisal(["she", "was", "in", "new york", "."])
    wanted = [bits[0] + bits[1], math.nan, bits[2], bits[3], math.nan, bits[4]]
    assert table["word"] == items and table["bits"] == pytest.approx(wanted, nan_ok=True)
    with pytest.warns(AtomeseWarning, match=r"pass \[words\]"):
        model.score(SENTENCE.split())


def test_an_unspaced_script_has_a_row_for_each_word():
    model = LanguageModel(stored("我们喜欢猫。他们喜欢狗。" * 9, force=["我们", "他们", "喜欢"]))
    table = model.score("我们喜\n欢狗。")
    assert table["word"] == ["我们", "喜欢", "狗", "。"] and not table["unknown"].any()
    assert table["bits"] == pytest.approx(model.surprisal(table["word"])[:-1])


def test_morphemes_are_joined_into_their_word():
    tokenizer = learn_morphemes(BOOK, force=["talk", "ing"])
    tokenizer.add_text(BOOK)
    assert LanguageModel(tokenizer).score("The talking.")["word"] == ["The", "talking."]


def test_a_file_is_cut_as_the_stored_text_was(model, tmp_path):
    (path := tmp_path / "book.txt").write_text(BOOK)
    wanted = model.perplexity(model.space.streams)
    for same in (path, BOOK, [BOOK], read_corpus(path), iter(BOOK.splitlines(keepends=True))):
        assert model.perplexity(same) == pytest.approx(wanted)
    row = dict(zip((table := model.score(path)).columns, table[9], strict=True))
    assert [*row.values()][:5] == ["She", "book.txt", 2, 2, 0]


def test_every_call_cuts_a_str_after_saving_and_pickling_too(model, tmp_path):
    model.tokenizer.save(tmp_path / "model")
    loaded = LanguageModel(Tokenizer.load(tmp_path / "model"), 3)
    of_space = LanguageModel(AtomSpace.load(tmp_path / "model").streams, 3)
    listed = LanguageModel(list(model.space.streams.values()), 3)
    models = [model, loaded, of_space, listed]
    for each in [*models, *(pickle.loads(pickle.dumps(one)) for one in models)]:
        assert list(each.surprisal("In NEW YORK")) == list(model.surprisal(["in", "new york"]))
        assert list(each.distribution("The Dog")) == list(model.distribution(["the", "dog"]))
        assert each.generate("She", limit=0) == ["she"]
        assert each.arpa_line("The cat sat. She ran.") == "the cat sat .\nshe ran ."


def test_a_copy_keeps_the_tokenizer_of_its_space(model):
    part = LanguageModel(model.space.streams[:1])
    assert copy.copy(part).tokenizer.space is model.space


def test_a_pickle_holds_no_other_text_and_follows_its_own():
    tokenizer = stored(BOOK)
    model = LanguageModel(list(tokenizer.space.streams.values()))
    tokenizer.add_text("My pin is 4711.")
    twin = pickle.loads(pickle.dumps(model))
    assert Word("4711") not in twin.space and Word("4711") not in twin.tokenizer.space
    twin = pickle.loads(pickle.dumps(LanguageModel(tokenizer)))
    twin.tokenizer.add_text("An emu.")
    assert not twin.score("emu")["unknown"].any()


def test_words_that_were_not_cut_are_never_scored_in_silence(model):
    plain = LanguageModel(AtomSpace().add_stream(WORDS, level=Word))
    for words in (["The", "dog"], ["she", "said."]):
        for call in ("surprisal", "distribution", "generate"):
            with refused(ValueError, "only for case or an attached mark: 1 word.*as a str"):
                getattr(model, call)(words)
            with pytest.warns(AtomeseWarning, match="1 word, '(The|said.)'"):
                getattr(plain, call)(words)
        with refused(ValueError, "only for case"):
            model.perplexity([words])
        for call in (plain.perplexity, plain.score):
            with pytest.warns(AtomeseWarning, match="only for case"):
                call([words])
    with warnings.catch_warnings(action="error"):
        assert model.surprisal(["emu", "§"]).all() and plain.surprisal(["emu"]).all()


def test_a_model_of_words_splits_a_file_at_white_space(tmp_path):
    plain = LanguageModel(AtomSpace().add_stream(WORDS, level=Word))
    (path := tmp_path / "test.txt").write_text("the  dog\n\nshe said\n")
    assert plain.perplexity(path) == plain.perplexity([["the", "dog"], ["she", "said"]])
    assert plain.score(path)["word"] == plain.score("the dog she said")["word"]
    assert plain.score(plain.source)["bits"] == pytest.approx(plain.surprisal(WORDS)[:-1])


def test_a_model_of_characters_gives_a_word_the_space_before_it():
    letters = LanguageModel(AtomSpace().add_stream("a cat 猫狗"))
    table, bits = letters.score("a cat 猫狗"), letters.surprisal("a cat 猫狗")
    assert table["word"] == ["a", "cat", "猫", "狗"]
    assert table["bits"] == pytest.approx([bits[0], bits[1:5].sum(), bits[5:7].sum(), bits[7]])


def test_a_tokenizer_without_text_says_how_to_store_some():
    with refused(ValueError, "add_text.*--keep-text"):
        LanguageModel(learn(BOOK))


@pytest.mark.parametrize("part", [slice(None), 0])
def test_a_pickle_keeps_the_text_of_a_tokenizer_that_reads_streams(part):
    streams = AtomSpace().add_streams(["the cat sat", "the dog sat", "a cat ran"])
    tokenizer = FreedomTokenizer(streams[part])
    tokenizer.add_text(BOOK)
    model = LanguageModel(tokenizer)
    assert pickle.loads(pickle.dumps(model)).perplexity(BOOK) == model.perplexity(BOOK)


def test_a_model_follows_the_tokenizer_of_its_space():
    space = AtomSpace()
    space.add_stream(WORDS, level=Word)
    model = LanguageModel(space.streams)
    assert model.tokenizer is None
    space.merge(stored(BOOK).space)
    assert list(model.surprisal(SENTENCE)) == list(model.surprisal(WORDS))

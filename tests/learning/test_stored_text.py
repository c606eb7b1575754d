"""`add_text`: from any source of text to a stream of Words for each sentence."""

import io
import json
import pickle

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    LinkTypeNode,
    Token,
    Tokenizer,
    Word,
    learn,
    learn_morphemes,
    observe,
    pair_counts,
    read_corpus,
    successors,
)
from atomese.learning.programs import ProgramTokenizer, kolonin_program
from atomese.learning.tokenizer import saved_tokenizer

BOOK = "\n\nThe light was\ndelightful. A dog ran,\nand it sat.\n\nThe END came.\n"
SENTENCES = ["the light was delightful .", "a dog ran , and it sat .", "the end came ."]


@pytest.fixture
def tokenizer():
    return learn(BOOK)


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.txt").write_text(BOOK)
    return tmp_path / "book.txt"


def texts(streams):
    return [" ".join(stream.tokens()) for stream in streams]


def as_written(streams):
    return "".join(
        each.values.get("word", name) + " " * each.values.get("space_after", True)
        for stream in streams
        for each, name in zip(stream, stream.tokens(), strict=True)
    )


@pytest.mark.parametrize(
    "source",
    [
        lambda path: path,
        lambda path: path.parent,
        lambda path: path.parent.glob("*.txt"),
        read_corpus,
        lambda path: read_corpus(path, "file"),
    ],
)
def test_a_file_gives_sentences_across_its_lines_with_their_origins(tokenizer, book, source):
    streams = tokenizer.add_text(source(book))
    assert texts(streams) == SENTENCES
    assert [stream.origin for stream in streams] == [("book.txt", line) for line in (3, 4, 7)]


@pytest.mark.parametrize(
    "source",
    [
        BOOK,
        BOOK.replace("\n", "\r\n"),
        BOOK.splitlines(True),
        BOOK.split("\n\n"),
        io.StringIO(BOOK),
    ],
)
def test_text_without_a_file_has_no_origin(tokenizer, source):
    streams = tokenizer.add_text(source)
    assert texts(streams) == SENTENCES and streams[0].origin is None


def test_an_open_file_has_its_name(tokenizer, book):
    with book.open() as file:
        assert tokenizer.add_text(file)[1].origin == ("book.txt", 4)


def test_the_texts_of_a_list_stay_apart_and_so_do_lines_if_asked(tokenizer, book):
    assert texts(tokenizer.add_text(["a dog", "", "it sat"])) == ["a dog", "it sat"]
    for source in (book, read_corpus(book)):
        streams = tokenizer.add_text(source, unit="line")
        assert texts(streams)[:2] == ["the light was", "delightful ."]
        assert [stream.origin[1] for stream in streams] == [3, 4, 4, 5, 7]


def test_the_records_of_a_table_stay_apart(tokenizer, tmp_path):
    records = [{"id": 1, "text": "A dog\nran. It sat"}, {"id": 2, "text": "the end"}]
    (path := tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, records)))
    for streams in (
        tokenizer.add_text(path, field="text"),
        tokenizer.add_text(read_corpus(path, field="text")),
    ):
        assert texts(streams) == ["a dog ran .", "it sat", "the end"]
        assert [stream.origin[1] for stream in streams] == [1, 1, 2]
    with refused(ValueError, "text"):
        tokenizer.add_text(path)


def test_a_treebank_keeps_its_sentences_and_their_ids(tokenizer, tmp_path):
    rows = [f"{i}\t{word}" + "\t_" * 8 for i, word in enumerate(["Sat", "!", "Ran", "!"], 1)]
    (tmp_path / "few.conllu").write_text("\n".join(["# sent_id = s1", *rows, ""]))
    (stream,) = tokenizer.add_text(tmp_path / "few.conllu")
    assert stream.tokens() == ["sat", "!", "ran", "!"]
    assert tokenizer.space[LinkTypeNode(stream.name)].values["sent_id"] == "s1"


def test_the_text_survives_saving_as_it_was_written_and_changes_no_count(tokenizer, tmp_path):
    lexicon = list(tokenizer.lexicon())
    tokenizer.add_text(BOOK + "New words!")
    assert list(tokenizer.lexicon()) == lexicon
    assert pair_counts(tokenizer, level=Word)["new", "words"] == 0
    tokenizer.save(tmp_path / "model")
    streams = Tokenizer.load(tmp_path / "model").space.streams.values()
    assert as_written(streams).split() == (BOOK + "New words!").split()


@given(st.lists(st.sampled_from([*"aB. !\n,'猫。", "\n\n", "Mr.", "e\u0301"])).map("".join))
def test_the_streams_spell_the_text(text):
    streams = learn("Mr. B saw a cat.").add_text([text + " "])
    assert all(map(len, streams))
    assert "".join(as_written(streams).split()) == "".join(text.split())
    if "猫" not in text and "。" not in text:
        assert as_written(streams).split() == text.split()


def test_a_word_may_be_wrapped():
    tokenizer = learn("我们要发展经济。", force=["发展", "new york"])
    assert "发展" in tokenizer.add_text("我们要发\n展经济。")[0].tokens()
    assert "new york" in tokenizer.add_text("It is in New\n  York.")[0].tokens()


@pytest.mark.parametrize("word", ["İstanbul", "IRMAK", "Cafe\u0301"])
def test_a_word_is_found_in_lowercased_text_as_it_was_written(word):
    text = "İstanbul güzel ve IRMAK ırmak gibi akar ve Café açık"
    streams = learn(text).add_text(text)
    assert len(streams.occurrences(word))
    assert successors(streams, word)


def test_a_spelling_finds_the_word_that_was_learned():
    tokenizer = learn("don’t kız café kız KIZ")
    assert tokenizer._spelled_word_lists([" Don't KIZ, cafe\u0301"])[0] == [
        ("Don't", "don’t", 1),
        ("KIZ", "kız", 7),
        (",", ",", 10),
        ("cafe\u0301", "café", 12),
    ]
    assert texts(learn(BOOK, lowercase=False).add_text("The END")) == ["The END"]
    assert texts(learn("a_b_c", separator="_").add_text("a_b__c")) == ["a b c"]


def every_kind():
    space = AtomSpace()
    observe(space, BOOK, order=3, lowercase=True)
    kolonin = FreedomTokenizer(space, "freedom", 1, 0.9)
    program = ProgramTokenizer(space.copy(), kolonin_program(kolonin))
    return kolonin, program, learn_morphemes(BOOK)


def test_every_kind_of_tokenizer_stores_text_and_is_found_again():
    for tokenizer in every_kind():
        streams = tokenizer.add_text(BOOK)
        assert as_written(streams).split() == BOOK.split()
        assert ["".join(s.tokens()) for s in streams] == [s.replace(" ", "") for s in SENTENCES]
        found = saved_tokenizer(pickle.loads(pickle.dumps(tokenizer.space)))
        assert found.tokenize(BOOK) == tokenizer.tokenize(BOOK)


def test_a_tokenizer_over_streams_stores_text_and_cuts_as_before():
    space = AtomSpace()
    space.add_streams(BOOK.split("\n\n")[1:])
    tokenizer = FreedomTokenizer(space.streams)
    before = tokenizer.tokenize(BOOK)
    assert len(tokenizer.add_text(BOOK)) == 3 and tokenizer.tokenize(BOOK) == before


def test_other_levels_store_their_tokens():
    tokenizer = learn([["C", "E", "G"]], level=Token.subtype("Tone"), force=[("C", "E")])
    assert tokenizer.add_text([["C", "E", "G"], []])[0].tokens() == ["C E", "G"]


def test_a_refusal_stores_nothing(tokenizer, book, monkeypatch):
    (book.parent / "later.txt").write_bytes(b"caf\xe9 au lait")
    monkeypatch.chdir(book.parent)
    before = content(tokenizer.space)
    for kind, source, options in (
        (ValueError, book.parent, {}),
        (ValueError, "book.txt", {}),
        (ValueError, "a dog", {"field": "text"}),
        (ValueError, book, {"unit": "word"}),
        (TypeError, ["a dog", 3], {}),
        (TypeError, None, {}),
    ):
        with refused(kind):
            tokenizer.add_text(source, **options)
    assert not tokenizer.add_text(" \n") and not tokenizer.add_text([])
    assert content(tokenizer.space) == before

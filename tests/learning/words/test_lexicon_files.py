import pytest
from helpers import refused

from atomese import learn
from atomese.learning.words import read_lexicon

WORDS = ["cat", "new york", "dog", "e-mail", "c++"]


def read(tmp_path, text):
    (tmp_path / "words.txt").write_text(text, encoding="utf-8")
    return read_lexicon(tmp_path / "words.txt")


def test_a_dictionary_of_jieba_is_forced(tmp_path):
    assert read(tmp_path, "星辰风衣 100 n") == ["星辰风衣"]
    tokenizer = learn("我们要发展经济", force=tmp_path / "words.txt")
    assert "星辰风衣" in tokenizer.tokenize("我要星辰风衣了")
    assert read(tmp_path, "云计算 5\n凱特琳 nz\n台中\n八一\n") == [
        "云计算",
        "凱特琳",
        "台中",
        "八一",
    ]


@pytest.mark.parametrize("form", ["{} 12", "{}  12 nz", "{},12", "{}; 0.5", "{}\t12", "12\t{}"])
def test_counts_and_tags_are_no_part_of_a_word(tmp_path, form):
    assert read(tmp_path, "\n".join(map(form.format, WORDS))) == WORDS


def test_counts_may_come_first_or_under_a_header(tmp_path):
    assert read(tmp_path, "".join(f"   7 {word}\n" for word in "abcde")) == list("abcde")
    assert read(tmp_path, "word count\n" + "".join(f"{w} 1\n" for w in WORDS)) == WORDS


def test_a_number_may_be_part_of_an_entry(tmp_path):
    assert read(tmp_path, "\n".join([*WORDS, "route 66", "1,000"]))[-2:] == ["route 66", "1,000"]
    with refused(ValueError, "'route 66' could be one entry"):
        read(tmp_path, "route 66")


@pytest.mark.parametrize(
    "entries",
    [
        "terminal 5|catch 22|studio 54|boeing 747|area 51|new york",
        "terminal 5|catch 22|studio 54|boeing 747|area 51|route 66",
        "windows 11|windows 10|windows 8|windows 7|apollo 1",
        "7 eleven|10 downing|50 cent|30 rock|12 monkeys",
        "terminal 5|catch 22|北京 2008",
    ],
)
def test_numbers_that_may_belong_to_the_entries_are_never_dropped(tmp_path, entries):
    with refused(ValueError, "could be one entry"):
        read(tmp_path, entries.replace("|", "\n"))
    (tmp_path / "words.csv").write_text(entries.replace("|", "\n"), encoding="utf-8")
    assert read_lexicon(tmp_path / "words.csv") == entries.split("|")


def test_a_header_says_that_numbers_are_counts(tmp_path):
    assert read(tmp_path, "word count\nterminal 5\ncatch 22") == ["terminal", "catch"]


def test_a_lexicon_is_compressed_by_its_name(tmp_path):
    learn("a b a").save_lexicon(tmp_path / "words.csv.gz")
    assert read_lexicon(tmp_path / "words.csv.gz") == ["a", "b"]


def test_a_table_without_words_is_refused(tmp_path):
    with refused(ValueError, "only counts"):
        read(tmp_path, "count\n3\n2\n")

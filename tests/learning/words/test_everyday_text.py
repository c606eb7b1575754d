"""Text as people have it: mixed scripts, elisions, addresses and several spellings of one word."""

import random
import unicodedata
from itertools import product
from pathlib import Path

import pytest

from atomese import (
    AtomSpace,
    Token,
    Tokenizer,
    Word,
    learn,
    learn_morphemes,
    observe,
)

CHINESE = "我们 要 发展 经济 他们 学习 文化 今天 已经 上传 文件 温度 工作 非常 重要 城市".split()  # noqa: SIM905
NOUNS = [a + b for a, b in product(["hom", "ar", "en", "ou", "im"], ["me", "bre", "vre", "age"])]
FIXTURES = Path(__file__).parent / "fixtures"


def check(tokenizer, wanted):
    assert "|".join(tokenizer.tokenize(wanted.replace("|", ""))) == wanted


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.fixture(scope="module")
def chinese(invented):
    return ["".join(words) for words in invented(CHINESE)]


@pytest.fixture(scope="module")
def spaced(invented):
    return [" ".join(words) for words in invented()]


@pytest.fixture(scope="module")
def models(chinese, spaced):
    return {"chinese": learn(chinese), "spaced": learn(spaced), "mixed": learn(chinese + spaced)}


def test_each_script_of_a_mixed_corpus_is_cut_as_if_alone(models, chinese, spaced):
    mixed = models["mixed"]
    check(mixed, "我们|要|发展|经济| |thecat| |sat| |今天|cat|学习")
    assert mixed.tokenize_batch(chinese) == models["chinese"].tokenize_batch(chinese)
    assert mixed.tokenize_batch(spaced) == models["spaced"].tokenize_batch(spaced)
    assert (mixed.separator, models["chinese"].separator) == (" ", None)


def test_numbers_follow_the_script_around_them(models):
    check(models["mixed"], "发展|3.5%|，|1|/|2")
    check(models["mixed"], "the| |3.5|%| |1/2")


def test_an_update_decides_on_a_new_script(chinese, spaced):
    for first, second in ((spaced, chinese), (chinese, spaced), ([*spaced, "a 我 要"], chinese)):
        tokenizer = learn(first)
        tokenizer.update(second)
        check(tokenizer, "我们|要|发展|经济| |thecat| |sat")
        assert tokenizer.separator == " "


def test_a_little_text_overturns_no_decision(toy, spaced):
    toy.update(["the cat sat", "a dog"])
    check(toy, "the|cat|sat")
    (tokenizer := learn(spaced)).update(["thecatsatonthematunderthebigredtree"])
    check(tokenizer, "thecat")


def test_a_lexicon_learned_with_spaces_cuts_a_script_that_usually_has_none(invented):
    tokenizer = learn(map(" ".join, invented(CHINESE)))
    check(tokenizer, "我们|要|发展|经济")
    check(tokenizer, "我们| |要| |发展经济| |今天")
    assert set(tokenizer.lexicon()["word"]) == set(CHINESE)


def test_each_script_can_have_its_own_separator(invented, spaced):
    syllables = invented(["བོད", "སྐད", "ཡིག", "ནི", "གི", "དང", "ལ"])
    check(learn([*spaced, *map("་".join, syllables)]), "བོད|་|ཀྱིས| |thecat| |sat")


@pytest.fixture(scope="module")
def french(invented):
    words = [*NOUNS, "il", "on", "voit", "aujourd'hui", "qu'il", "qu'on", "peut-on"]
    return [" ".join(line) for line in invented(words + [f"l'{noun}" for noun in NOUNS])]


def test_elisions_are_learned_from_the_text(french):
    tokenizer = learn(french)
    check(tokenizer, "L'|homme| |qu'|il| |voit| |l’|été| |aujourd'hui| |peut-on")
    assert "l'" in tokenizer.lexicon() and "l'homme" not in tokenizer.lexicon()
    tokenizer.update(["jusqu'il jusqu'on"])
    check(tokenizer, "jusqu'|ici| |l'|homme")
    tokenizer.forbid("l'")
    check(tokenizer, "l'homme")


def test_endings_after_an_apostrophe_are_no_elisions(invented):
    endings = ["de", "da", "nin", "ye"]
    words = [*NOUNS, *endings[:2], *(f"{noun}'{end}" for noun, end in product(NOUNS, endings))]
    check(learn(map(" ".join, invented([*words, "don't"]))), "homme'de| |don't")


def test_a_forced_word_with_a_mark_takes_the_edge_of_a_spaced_word(spaced):
    tokenizer = learn(spaced, force=["n't", "'s", "the", "all'", "1.5"])
    check(tokenizer, "do|n't| |CA|N’T| |Ann|'s| |all'|ora| |other| |the-end")
    check(tokenizer, "'|sure|'| |O'Sullivan| |11.5| |1.55")


@pytest.mark.parametrize(
    "token",
    [
        "https://example.org/a?b=1",
        "http://a.org/x_(y)/#z,w%20",
        "www.example.org/a?b",
        "li@example.org",
        "12_3@qq.com",
        "report.pdf",
        "2020-01.tar.gz",
        "-3.5",
        "+1,000",
        "−7",
    ],
)
def test_an_address_or_a_signed_number_is_one_token(models, toy, token):
    for tokenizer in (*models.values(), toy):
        for wanted in ("a| |{}| |a", "a| |{}|.", "a| |(|{}|)|,| |a", "{}"):
            check(tokenizer, wanted.format(token))
    for name in ("chinese", "mixed"):
        check(models[name], f"文件|{token}|已经|上传|{token}|。")


def test_what_only_looks_like_an_address_or_a_sign(models, toy):
    check(toy, "the|cat|sat|.|a|dog|.")
    check(models["spaced"], "a|--|5| |(|a|)|-|5| |3-5| |.5| |a|&#39;&#39;|b")
    check(models["chinese"], "1|月|-|3|月")


@pytest.mark.parametrize(
    "spellings",
    [
        ["café", "cafe\u0301", "CAFE\u0301"],
        ["δρομος", "ΔΡΟΜΟΣ", "Δρομος"],
        ["iki", "İki", "İKİ", "I\u0307ki"],
        ["ışık", "Işık", "IŞIK"],
        ["한국", decomposed("한국")],
    ],
)
def test_equal_spellings_are_one_word(spellings):
    tokenizer, space = learn([" ".join(spellings)]), AtomSpace()
    assert list(tokenizer.lexicon()) == [(spellings[0], len(spellings))]
    assert tokenizer.words(" ".join(spellings)) == spellings
    observe(space, [spellings], 1, level=Word, lowercase=True)
    assert space.atoms(Word).names == [spellings[0]]


def test_an_english_capital_i_keeps_its_dot_beside_turkish():
    assert "i" in learn(["I think " * 30 + "ı ışık"]).lexicon()


def test_characters_are_lowercased_as_their_words_are():
    observe(space := AtomSpace(), ["ΣΟΣ ΟΣ", "σος"], 3, lowercase=True)
    assert space[Token("σος")].count == 2 and space[Token("ς")].count == 3


def test_a_decomposed_or_capital_text_is_cut_alike(invented):
    gold = invented(["été", "là", "où", "δρομος", "σαν", "ışık", "için", "çà", "naïve"])
    lines = list(map("".join, gold))
    tokenizer, other = learn(lines), learn(map(decomposed, lines))
    assert list(tokenizer.lexicon()) == list(other.lexicon())
    tokens = tokenizer.tokenize_batch(lines)
    for change in (decomposed, str.upper):
        wanted = [list(map(change, line)) for line in tokens]
        assert other.tokenize_batch(map(change, lines)) == wanted


def test_the_commonest_words_of_running_text_have_no_morphemes(english):
    tokenizer = learn_morphemes(map(" ".join, english))
    for word in ("the", "that", "and", "this", "with"):
        assert tokenizer.tokenize(word) == [word]
    assert tokenizer.tokenize("returned") == ["return", "ed"]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("spaced", "Thedog| |New York| |café"),
        ("unspaced", "The|dog|sat|on| |mat"),
        ("foreign", "我们|要|学习|Python|文化"),
    ],
)
def test_a_tokenizer_of_the_first_release_loads_and_goes_on(name, wanted, chinese, tmp_path):
    tokenizer = Tokenizer.load(FIXTURES / f"released-{name}.msgpack")
    check(tokenizer, wanted)
    tokenizer.update(chinese)
    tokenizer.save(tmp_path / "model")
    for each in (wanted, "他们|上传|文件"):
        check(Tokenizer.load(tmp_path / "model"), each)


def test_two_unspaced_scripts_are_learned_apart(invented, chinese):
    pick = random.Random(0)
    gold = invented(["".join(pick.choices("กขคงจฉชซญดตถทนบ", k=5)) for _ in range(20)])
    tokenizer = learn([*chinese, *map("".join, gold)])
    assert tokenizer.tokenize_batch(map("".join, gold[:50])) == gold[:50]
    check(tokenizer, "我们|要|发展|经济")

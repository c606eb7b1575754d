import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atomese import ConceptNode, ListLink, Token, Tokenizer, Word, learn
from atomese.learning.sentences.periods import find_abbreviations
from atomese.learning.sentences.usage import usage_in
from atomese.learning.words import sentences as splitting
from atomese.learning.words.sentences import UsageLink

NAMES = [a + b for a in "BCDFGHJK" for b in ("ell", "ord", "ain")]


def novel_sentences(count=400, title="Mrs."):
    pick = random.Random(0).choice
    return [
        f"{pick(['The', 'A', 'We saw the', 'It is the'])} {pick(['man', 'old cat', 'green dog'])} "
        f"{pick(['met', 'fed', 'said it is'])} {pick([title + ' ', ''])}{pick(NAMES)}"
        f"{pick([' there.', ' and we fed it.', ' as it is old.', ' by the gate.', '!'])} "
        for _ in range(count)
    ]


@pytest.fixture(scope="module")
def novel():
    return learn("".join(novel_sentences()))


def assert_cut(tokenizer, wanted):
    assert "|".join(tokenizer.sentences(wanted.replace("|", ""))) == wanted


@pytest.mark.parametrize(
    "wanted",
    [
        '"We fed the goat."',
        '"We fed the goat." |"It is old."',
        "We met Mrs. Green and Anna K. Moore.",
        "We met _Mrs._ Bell and J. R. R. Ford. |The cat ran.",
        "We saw the U.S. flag, e.g. at noon. |It is in the U.S. |The cat is not.",
        "文件report.pdf已上传。",
        "The gap is .5 wide.",
        "It is 3.5 long, see https://example.org/a?b=1. |It is old.",
        "„Der Zug kommt.“ |Anna stand auf.",
        "»Der Zug kommt.« |»Ja.«",
        "« Il pleut ! » |Elle sort.",
        "It is old.[1] |It is shut.",
        "It is old.[1][citation needed] |It is shut.² |We left.",
        "It is old. :) |We left! 😀 |The end.",
        '"Why?" he said. |"Run!" Bell said. |(It is 3.5.) |We ran.--|The cat sat.',
        "– Не видать? – повторил барин. |– Нет!.. |Он сел.",
        "The cat (it is old. It is shut) sat. |We left.",
        "1. Feed the cat. |2. Shut the gate.",
        "We waited... and waited . . . |The cat came.",
        "「すき。」|ねこ！？|が",
        "他说：“好。”|“走吧！”|他读《为什么？》这本书。",
        "वह घर गया। |वह सो गया।",
        "It returns the\nname of the class. |It is short.",
        "We met Mrs.\r\nGreen and\r\nBell there.\r\n|It is short.",
        "A title\n\n|no capital\r\n \r\n|The end",
        "\n\n  It is old.\n\n\n",
        "A Heading\n|The man met the old cat by the gate, and we fed it there, as\nit is old.",
        "We need:\n|- a cat\n|- a dog",
        "我们要发\n展经济。\n|他说：“好。\n”|再见。",
    ],
)
def test_sentences(novel, wanted):
    assert_cut(novel, wanted)


@pytest.mark.parametrize(
    "markers",
    ["1. 2. 3.", "I. II. III.", "iii. iv. v.", "a. b. c.", "A. B. C.", "a) b) c)", "(a) (b) (c)",
     "(i) (ii) (iii)", "(1) (2) (3)", "h) i) j)", "а) б) в)", "1. a) b) 2.", "[1] [2] [3]",
     "1.1 1.2 1.3", "1.9. 2.1. 2.1.1."],
)  # fmt: skip
@pytest.mark.parametrize("item", ["Feed the cat.", "feed the cat", "feed the\n cat,"])
def test_each_item_of_a_list_is_a_sentence(novel, markers, item):
    items = [f"{marker} {item}" for marker in markers.split()]
    assert_cut(novel, "\n|".join(["We have to do this:", *items]))
    assert_cut(novel, "\n\n|".join(items))
    if item.endswith(".") and len(items) == 3:
        assert_cut(novel, " |".join(items))


def test_decimals_at_the_starts_of_lines_are_no_list(novel):
    assert_cut(novel, "The cat ran for\n1.5 hours and the dog for\n2.5 hours.")


@pytest.mark.parametrize(
    "lines",
    [
        ["The cat sat. The dog ran. The cat ran."] * 5,
        ["I saw the cat.", "I fed the dog."] * 10,
        ["She had a cup of tea. He had a lot of luck."] * 3,
        ["the cat sat.", "the dog ran."] * 10,
    ],
)
def test_a_word_that_only_ends_sentences_is_no_abbreviation(lines):
    tokenizer = learn(lines)
    assert tokenizer.words(lines[0]).count(".") == lines[0].count(".")
    if lines[0][0].isupper():
        text = " ".join(lines[:2])
        assert len(tokenizer.sentences(text)) == text.count(".")


def test_initials_at_the_starts_of_lines_are_no_list(novel):
    assert_cut(novel, "We met Bell and\nJ. Ford with\nR. Dain there.")


@pytest.mark.parametrize("quotes", ['"{}"', "“{}”", "'{}'"])
@pytest.mark.parametrize("seed", range(3))
def test_a_few_dozen_sentences_are_enough(quotes, seed):
    pick = random.Random(seed).choice
    plain = [
        f"{pick(['We', 'I', 'She'])} {pick(['fed a', 'saw the'])} {pick(['dog', 'cat', 'goat'])}."
        for _ in range(40)
    ]
    tokenizer = learn(quotes.format(line) if i % 2 else line for i, line in enumerate(plain))
    assert_cut(tokenizer, "We fed a dog. |" + quotes.format("I saw the cat."))
    assert tokenizer.words("a dog.") == ["a", "dog", "."]


def test_a_quotation_may_follow_an_abbreviation(novel):
    assert_cut(novel, 'We met some, e.g. "Moby" and Mrs. "Bell" there.')


def test_abbreviations_of_single_letters():
    tokenizer = learn(["Он пришёл, т. е. приехал. Она ушла. Он спит."])
    assert_cut(tokenizer, "Это конец, т. е. финал. |Он ушёл.")


def test_ordinals_are_learned():
    pick = random.Random(0)
    lines = [f"Der Zug kam am {pick.randint(1, 30)}. Mai, der Bus nie." for _ in range(60)]
    assert_cut(learn(lines), "Der Zug kam am 3. Oktober an. |Der Bus kam um 3. |Der Zug nie.")


def test_a_word_that_always_ends_a_sentence_is_no_abbreviation():
    pick = random.Random(0).choice
    lines = [f"{pick(['Bu', 'Bir'])} evde {pick(['bu', 'bir'])} kedi var." for _ in range(60)]
    assert_cut(learn(lines), "Bu evde kedi var. |Ali geldi.")
    assert find_abbreviations(lines, usage_in(lines)) == set()
    assert find_abbreviations(novel_sentences(), usage_in(novel_sentences())) == {"Mrs."}


def test_a_careless_corpus_opens_sentences_with_small_letters(novel):
    careless = learn(s.lower() if i % 3 else s for i, s in enumerate(novel_sentences()))
    assert_cut(careless, "is it old? |we fed the cat there. |it is old |The man met it")
    assert_cut(novel, "is it old? we asked The man")


@given(st.integers(12, 120), st.sampled_from(["\n", "\r\n", " \n  "]))
def test_wrapping_changes_no_sentence(novel, width, newline):
    wanted = [sentence.split() for sentence in novel_sentences(30)]
    text = newline.join(textwrap.wrap("".join(novel_sentences(30)), width))
    assert [sentence.split() for sentence in novel.sentences(text)] == wanted


def test_lines_that_are_too_long_for_wrapping_are_paragraphs(novel):
    line = "The cat sat" + " and sat" * 40
    assert_cut(novel, f"{line}\n|{line}")


@given(
    st.lists(st.sampled_from([*".!?…。\"'“”»()[]\n\r 1aB猫-_", "--", "Mrs.", ":)"])).map("".join)
)
def test_sentences_join_to_the_text(novel, text):
    sentences = novel.sentences(text)
    assert "".join(sentences) == text and all(sentences)


@pytest.mark.parametrize("lowercase", [True, False])
def test_what_is_learned_is_in_the_graph(tmp_path, lowercase):
    tokenizer = learn(novel_sentences(), lowercase=lowercase)
    assert_cut(tokenizer, "We met Messrs. |Bell there.")
    tokenizer.update(novel_sentences(title="Messrs."))
    tokenizer.save(tmp_path / "model")
    for each in (tokenizer, Tokenizer.load(tmp_path / "model")):
        assert_cut(each, "We met Messrs. Bell and Mrs. Green.")
    words = [word for word in tokenizer.space.atoms(Word) if "essrs" in word.name]
    tokenizer.space.remove(words, recursive=True)
    assert_cut(tokenizer, "We met Messrs. |Bell there.")


def test_a_model_without_usage_is_judged_by_its_words():
    tokenizer = learn(novel_sentences(title="Messrs."))
    tokenizer.space.remove(tokenizer.space.atoms(UsageLink))
    assert_cut(tokenizer, '"We met Messrs. Bell and fed it." |We met it. |Bell ran.')


def test_only_a_write_to_the_model_has_its_tables_read_again(monkeypatch):
    tokenizer, reads, read_usage = learn(novel_sentences()), [], splitting.read_usage
    monkeypatch.setattr(splitting, "read_usage", lambda s: reads.append(s) or read_usage(s))
    for i in range(3):
        assert_cut(tokenizer, "We met Mrs. Bell. |The cat ran.")
        tokenizer.space.add(ListLink(Word(f"new{i}"), ConceptNode("note"))).increment()
        tokenizer.space.add_stream(["the", "cat"], level=Word)
    assert len(reads) == 1
    tokenizer.space.atoms(UsageLink)[0].increment()
    assert_cut(tokenizer, "We met Mrs. Bell. |The cat ran.")
    assert len(reads) == 2


def test_a_forced_word_owns_its_period():
    tokenizer = learn(novel_sentences(50))
    assert_cut(tokenizer, "It is approx. |5 long.")
    tokenizer.force("approx.")
    assert_cut(tokenizer, "It is approx. 5 long.")


def test_sentences_without_marks_are_found_from_line_edges(invented):
    lines = [["well", *words, "indeed"] for words in invented()]
    tokenizer = learn(map(" ".join, lines))
    assert_cut(tokenizer, "well a cat indeed |well a dog\n|the cat")
    assert_cut(tokenizer, "It returns the\nname of the class. |It is short.")
    symbols = learn(lines, level=Token.subtype("Gesture"))
    assert symbols.sentences(lines[0] + lines[1]) == [tuple(lines[0]), tuple(lines[1])]

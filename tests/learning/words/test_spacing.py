import random

import pytest

from atomese import learn


def shown(tokens):
    return "|".join(tokens)


@pytest.mark.parametrize("separator", [" ", "\t", "_", "·", "\u200b", "ж"])
def test_any_separator_is_found(english, separator):
    words = ([word for word in line if word.isalpha()] for line in english[:400])
    tokenizer = learn(map(separator.join, words))
    assert tokenizer.separator == separator
    assert tokenizer.tokenize(f"new{separator}words") == ["new", separator, "words"]


def test_spaces_between_phrases_are_no_separator(english):
    pick = random.Random(0)
    lines = ["".join(w + " " * (pick.random() < 0.15) for w in line) for line in english[:400]]
    tokenizer = learn(lines)
    assert tokenizer.separator is None
    assert shown(tokenizer.tokenize("theobject isanobject")).startswith("the|object| |is")


def test_a_letter_that_happens_to_avoid_edges_is_no_separator(invented):
    assert learn(map("".join, invented(["the", "cat", "dog", "sat", "ran"]))).separator is None


@pytest.mark.parametrize("text", ["我爱北京，天安门上太阳升。", "well-known", "abc"])
def test_a_stray_mark_is_no_separator(text):
    assert learn(text).separator is None


def test_the_separator_can_be_overridden(invented):
    lines = [" ".join(map("".join, invented(count=2, seed=seed))) for seed in range(200)]
    assert shown(learn(lines, separator=None).tokenize("thecat sat")) == "the|cat| |sat"
    assert shown(learn(lines, separator=" ").tokenize("thecat sat")) == "thecat| |sat"


@pytest.mark.parametrize(
    "wanted",
    [
        '(|"|e-mail|"|)|,| |don\'t|...| |$|1,000.50|!!',
        "see| |http://a.b/c_d|.|  |so|--|no|—|yes|,|then",
        "a|&quot;&quot;|b|&#39;| |😀|😀|x",
    ],
)
def test_marks_in_spaced_text(wanted):
    assert shown(learn("a b").tokenize(wanted.replace("|", ""))) == wanted


def test_marks_and_numbers_in_unspaced_text(toy):
    assert shown(toy.tokenize("thecat,,sat3.5%-(ran)")) == "the|cat|,,|sat|3.5%|-|(|ran|)"
    assert shown(learn("ねこがすき").tokenize("ねMP3こ")) == "ね|MP3|こ"


def test_marks_can_be_letters(invented):
    tokenizer = learn(map("".join, invented(["D6", "k&t", "b7z", "h(R", "wAn"])), punctuation=False)
    assert shown(tokenizer.tokenize("D6k&th(R")) == "D6|k&t|h(R"


@pytest.fixture(scope="module")
def novel():
    pick, names = random.Random(0), [a + b for a in "BCDFGHJK" for b in ("ell", "ord", "ain")]
    sentences = [
        f"{pick.choice(['The', 'A'])} {pick.choice(['man', 'cat'])} saw Mr. {pick.choice(names)} "
        f"{pick.choice(['go', 'run', 'sit'])}"
        f"{pick.choice(['.', ' there.', ' there now.', ' to us.', '!'])} "
        for _ in range(300)
    ]
    return learn("".join(sentences))


def test_abbreviations_keep_their_period(novel):
    assert shown(novel.tokenize("MR. X is there.")) == "MR.| |X| |is| |there|."

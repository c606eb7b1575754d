import re

from helpers import refused

from atomese import learn
from atomese.learning.evaluation import commonest_errors, evaluate

ENGLISH, CHINESE = [["We", "do", "n't", "go", "."]], [["我们", "要", "发展", "经济"]]
TYPED = [["We", " ", "do", "n't", " ", "go", "."], ["Go", "."], ["We", " ", "go", "."]]


def test_a_function_may_drop_white_space_or_keep_it():
    dropped, kept = evaluate(str.split, ENGLISH), evaluate(re.compile(r"\S+| ").findall, ENGLISH)
    assert dropped["words"].f1 == kept["words"].f1 == kept["words and spaces"].f1 == 1
    assert "words and spaces" not in dropped
    assert evaluate(lambda text: iter(text.split()), TYPED)["words"].recall == 2 / 10


def test_spaces_do_not_give_away_the_words_of_an_unspaced_script():
    assert evaluate(str.split, CHINESE)["words"].f1 == 0
    assert evaluate(str.split, CHINESE, spaces=True)["words"].f1 == 1
    assert evaluate(learn("a b c"), CHINESE)["words"].f1 < 1


def test_a_tokenizer_and_its_method_score_alike():
    tokenizer = learn("wedontgo")
    assert evaluate(tokenizer.tokenize, ENGLISH) == evaluate(tokenizer, ENGLISH)


def test_errors_are_listed_commonest_first():
    assert list(commonest_errors(str.split, TYPED, limit=2)) == [
        ("go.", "go .", "joined", 2),
        ("don't", "do n't", "joined", 1),
    ]
    assert list(commonest_errors(lambda _: ["我", "们", "要发", "展经济"], CHINESE)) == [
        ("我 们", "我们", "split", 1),
        ("要发 展经济", "要 发展 经济", "crossed", 1),
    ]
    assert not commonest_errors(str.split, ENGLISH)


def test_functions_that_give_no_tokens_of_the_text_are_refused():
    with refused(ValueError, "sentence 1"):
        evaluate(lambda text: text.lower().split(), ENGLISH)
    for function in (str.strip, len, "split", lambda _: [1, 2]):
        with refused(TypeError):
            evaluate(function, ENGLISH)

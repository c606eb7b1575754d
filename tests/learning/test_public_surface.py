"""What tokenizers and search results show to their users."""

import pytest

from atomese import AtomSpace, FreedomTokenizer, ProgramTokenizer, learn, observe, search
from atomese.learning.programs import kolonin_program

LINES = ["Emma saw the cat", "the dog saw the cat", "the rat ran"]
SHARED = {"level", "load", "offsets", "save", "show", "space", "tokenize", "tokenize_batch"}
SHARED |= {"add_text", "lowercase", "segment", "sentences", "words"}


def shown(value):
    return {name for name in dir(value) if not name.startswith("_")}


@pytest.fixture
def kolonin():
    observe(space := AtomSpace(), LINES, order=3)
    return FreedomTokenizer(space)


def test_a_lexicon_slices_and_knows_its_words():
    lexicon = learn(LINES).lexicon()
    assert list(lexicon[:3]) == [("the", 4), ("cat", 2), ("saw", 2)]
    assert "emma" in lexicon and "harriet" not in lexicon
    assert list(lexicon.to_pandas().itertuples(index=False)) == list(lexicon)


def test_a_search_result_is_a_table_of_its_deme():
    found = search(LINES, budget=30)
    assert len(found) == len(found.deme) > 2
    assert found[:2]["program"] == [each.program for each in found.deme[:2]]
    assert found.program in found and found.deme[1] in found and "the" not in found
    assert found.to_pandas()["score"].tolist() == [each.score for each in found.deme]


def test_a_tokenizer_stands_for_its_space(kolonin):
    program = ProgramTokenizer(kolonin, kolonin_program(kolonin))
    again = FreedomTokenizer(program)
    assert again.space is program.space is kolonin.space
    assert again.tokenize_batch(LINES) == program.tokenize_batch(LINES)


def test_tokenizers_show_no_internals(kolonin):
    assert shown(kolonin) - SHARED == {"metric", "n", "prune", "source", "threshold"}
    assert shown(ProgramTokenizer(kolonin, kolonin_program(kolonin))) - SHARED == {"program"}


def test_words_are_the_tokens_without_white_space_and_separators(kolonin):
    assert learn(LINES).words("Emma,  the\tcat\r\n") == ["Emma", ",", "the", "cat"]
    assert learn(["a_b"], separator="_").words("a__b c") == ["a", "b", "c"]
    words = kolonin.words("the cat ran\n")
    assert "".join(words).replace(" ", "") == "thecatran" and words == [w.strip() for w in words]

"""A grammar that is learned from a tokenizer's stored text, and takes text as people write it."""

import pickle

import pytest

from atomese import (
    AtomeseError,
    AtomSpace,
    Grammar,
    Word,
    learn,
    learn_grammar,
    pair_counts,
    read_corpus,
)

GOOD = "The cat saw a big dog."


@pytest.fixture(scope="module")
def book(toy_text):
    return "\n".join(" ".join(words).capitalize() + "." for words in toy_text)


@pytest.fixture(scope="module")
def tokenizer(book):
    tokenizer = learn(book + " An unstored line.")
    tokenizer.add_text(book)
    return tokenizer


@pytest.fixture(scope="module")
def grammar(tokenizer):
    return learn_grammar(tokenizer, n=6)


def test_it_is_the_grammar_of_the_stored_words(grammar, stopped):
    words = GOOD.lower().replace(".", " .").split()
    assert grammar.classes.groups == stopped.classes.groups
    assert grammar.parse(words) == stopped.parse(words)
    assert len(pair_counts(grammar, window=6)) == len(pair_counts(stopped, window=6))


def test_the_tokenizer_is_copied_and_not_changed(tokenizer, grammar):
    assert list(grammar.tokenizer.lexicon()) == list(tokenizer.lexicon())
    with pytest.raises(AtomeseError, match="holds no grammar"):
        Grammar(tokenizer)


def test_a_str_is_cut_by_the_tokenizer_after_saving_too(grammar, tmp_path):
    grammar.save(tmp_path / "model")
    words = grammar.tokenizer.words(GOOD)
    for each in (grammar, Grammar.load(tmp_path / "model"), pickle.loads(pickle.dumps(grammar))):
        assert each.parse(GOOD) == grammar.parse(words) and each.parse(GOOD).text == GOOD
        assert each.accepts(GOOD) and each.accepts(GOOD.split()) and not each.accepts("Cat the.")
        assert each.senses(GOOD) == grammar.senses(words)


def test_a_batch_takes_sentences_running_text_files_and_streams(grammar, tmp_path):
    sentences = [GOOD, "A rat ran."]
    wanted = list(map(grammar.parse, sentences))
    (tmp_path / "text.txt").write_text("The cat saw a\nbig dog. A rat ran.")
    streams = Grammar(grammar.space.copy()).tokenizer.add_text(tmp_path / "text.txt")
    for source in (sentences, " ".join(sentences), tmp_path / "text.txt", streams):
        found = grammar.parse_batch(source)
        assert found == wanted
        assert [(each.sent_id, each.text) for each in found] == [("1", GOOD), ("2", sentences[1])]


def test_senses_are_shown_by_the_stored_sentences(grammar, book):
    table = grammar.word_senses("rat", lines=2)
    assert table["count"].sum() == book.count("rat")
    assert [line in book and "rat" in line for line in table["examples"][0]] == [True, True]


def test_learning_again_replaces_the_old_grammar(grammar):
    again = learn_grammar(grammar.tokenizer, n=3)
    assert len(again.classes.groups) == 3 and len(grammar.classes.groups) == 6
    assert sum(again.word_senses("rat")["count"]) == sum(grammar.word_senses("rat")["count"])


def test_it_still_parses_once_the_text_is_removed(grammar):
    bare = Grammar(grammar.space.copy())
    for name in list(bare.space.streams):
        bare.space.remove_stream(name)
    assert bare.parse(GOOD).accepted and bare.accepts(bare.generate(seed=0))


def test_a_tokenizer_without_text_is_refused():
    with pytest.raises(AtomeseError, match="add_text first"):
        learn_grammar(learn("A cat ran."))


def test_a_stored_treebank_keeps_its_ids_and_its_spacing(grammar, tmp_path):
    rest = "\t_\t_\t_\t_\t0\troot\t_\t"
    path = tmp_path / "one.conllu"
    path.write_text(f"# sent_id = s7\n1\tcat{rest}SpaceAfter=No\n2\t.{rest}_\n\n")
    [parse] = grammar.parse_batch(AtomSpace().add_streams(read_corpus(path), level=Word))
    assert (parse.sent_id, parse.text) == ("s7", "cat.")

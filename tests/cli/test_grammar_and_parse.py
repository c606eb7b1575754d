"""From raw text to a grammar, and from raw text to parses."""

from itertools import product

import pytest
from click.testing import CliRunner

from atomese import Grammar, learn, learn_grammar, read_corpus
from atomese.cli import main

PARTS = ["The", "A"], ["hat", "dog"], ["saw", "ate"], ["my\ndog.", "your hat.", "my hat."]
TEXT = " ".join(" ".join(each) for each in product(*PARTS))


def run(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


@pytest.fixture
def model(tmp_path):
    (tmp_path / "book.txt").write_text(TEXT)
    arguments = "-o", tmp_path / "model", "--dictionary", tmp_path / "dict", "--generate", 3
    done = run("grammar", tmp_path / "book.txt", *arguments)
    assert done.exit_code == 0, done.output
    assert (tmp_path / "dict" / "4.0.dict").exists()
    made = [line.split() for line in done.stdout.splitlines()]
    assert len(made) == 3 and all(map(Grammar.load(tmp_path / "model").accepts, made))
    return tmp_path / "model"


def test_wrapped_sentences_are_drawn_with_their_verdicts(model):
    printed = run("parse", model, input="A dog ate\nmy hat. Hat my ate dog a.\n").stdout
    assert "A dog ate my hat .\naccepted, " in printed
    assert "Hat my ate dog a .\nnot accepted, " in printed
    assert "; at word 1, a sentence rarely starts with a word like 'hat'" in printed


def test_the_text_is_kept_only_on_request(model, tmp_path):
    assert not Grammar.load(model).space.streams
    assert run("grammar", tmp_path / "book.txt", "--keep-text", "-o", model).exit_code == 0
    assert len(Grammar.load(model).space.find('"saw"')) == TEXT.count("saw")


def test_conllu_reads_back_and_can_be_parsed_again(model, tmp_path):
    printed = run("parse", model, "--conllu", input="A dog ate my hat.\n").stdout
    (tmp_path / "out.conllu").write_text(printed)
    [sentence] = read_corpus(tmp_path / "out.conllu")
    assert sentence.heads == Grammar.load(model).parse(sentence.words).heads()
    assert run("parse", model, tmp_path / "out.conllu", "--conllu").stdout == printed


def test_a_grammar_from_python_parses_raw_text(tmp_path):
    learn_grammar([["cats", "purr", "."]] * 3).save(tmp_path / "model")
    assert "Cats purr .\naccepted" in run("parse", tmp_path / "model", input="Cats purr.").stdout


def test_conllu_has_ids_the_text_as_written_and_classes(model):
    printed = run(
        "parse", model, "--conllu", input="A dog ate\nmy hat.\n\nThe hat saw my dog"
    ).stdout
    assert "# sent_id = 1\n# text = A dog ate my hat.\n" in printed
    assert "# sent_id = 2\n# text = The hat saw my dog\n" in printed
    hat = next(line.split("\t") for line in printed.splitlines() if line.startswith("5\that"))
    assert hat[4] == str(Grammar.load(model).classes["hat"]) and hat[9] == "SpaceAfter=No"


def test_a_corrected_tokenizer_cuts_the_text_and_later_sentences(tmp_path):
    tokenizer = learn(TEXT)
    tokenizer.force("my hat")
    tokenizer.add_text("The cat ate my hat.")
    tokenizer.save(tmp_path / "words")
    (tmp_path / "book.txt").write_text(TEXT)
    for corpus, has_cat in (([], True), ([tmp_path / "book.txt"], False)):
        done = run("grammar", *corpus, "--from", tmp_path / "words", "-o", tmp_path / "model")
        assert done.exit_code == 0, done.output
        classes = Grammar.load(tmp_path / "model").classes
        assert "my hat" in classes and ("cat" in classes) == has_cat
        assert "\tmy hat\t" in run("parse", tmp_path / "model", "--conllu", input=TEXT[-20:]).stdout


def test_a_model_that_is_replaced_in_place_loses_no_stored_text(tmp_path):
    model = tmp_path / "model"
    book = tmp_path / "book.txt"
    book.write_text(TEXT)
    arguments = "grammar", book, "--from", model, "-o", model, "--rounds", 0
    run("learn", book, "--keep-text", "-o", model)
    assert run(*arguments).exit_code == 0

    book.write_text("The dog saw my hat.")
    before = model.read_bytes()
    assert "would be lost" in run(*arguments).output
    assert model.read_bytes() == before
    assert run(*arguments, "--overwrite").exit_code == 0


def test_examples_set_the_convention_and_a_treebank_keeps_its_words(tmp_path):
    rows = [("Ca", 3), ("n't", 3), ("go", 0), ("on", 3)]
    tree = "".join(f"{k}\t{w}\t_\t_\t_\t_\t{h}\t_\t_\t_\n" for k, (w, h) in enumerate(rows, 1))
    bank = tmp_path / "few.conllu"
    bank.write_text(tree)
    assert run("grammar", bank, "--examples", bank, "-o", tmp_path / "model").exit_code == 0
    grammar = Grammar.load(tmp_path / "model")
    assert set(grammar.classes) == {"ca", "n't", "go", "on"}
    assert grammar.parse([word for word, _ in rows]).heads() == [2, 2, None, 2]


def test_an_empty_corpus_is_refused(tmp_path):
    done = run("grammar", "-", "-o", tmp_path / "model", input=" \n")
    assert done.exit_code == 1 and "no text" in done.output

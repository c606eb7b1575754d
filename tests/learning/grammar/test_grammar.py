"""What a learned grammar does, as its user sees it."""

import pickle
from random import Random

import pytest

from atomese import (
    AtomeseError,
    AtomSpace,
    Grammar,
    MemberLink,
    Word,
    learn_grammar,
    observe,
)
from atomese.learning.grammar import NeighbourLink, Section, WordClass, nearest

GOOD = ["the", "cat", "saw", "a", "big", "dog"]


def class_of(grammar, word):
    return WordClass(f"grammar/{grammar.classes[word]}")


def test_it_finds_the_classes_and_tells_sentences_from_shuffles(toy, toy_text):
    assert sorted(map(sorted, toy.classes.groups)) == [
        ["a", "the"], ["ate", "saw"], ["big"], ["cat", "dog", "rat"], ["ran", "slept"],
    ]  # fmt: skip
    assert all(map(toy.accepts, toy_text))
    random = Random(0)
    shuffles = [random.sample(GOOD, len(GOOD)) for _ in range(100)]
    assert all(toy.accepts(each) == (each in toy_text) for each in shuffles)


def test_a_parse_is_always_a_tree_and_costs_more_if_it_is_not_accepted(toy):
    good, bad = toy.parse(GOOD), toy.parse(GOOD[::-1])
    assert (good.accepted, bad.accepted) == (True, False)
    assert 0 < good.cost < bad.cost
    for each in (good, bad):
        assert len(each.edges) == 5 and each.heads().count(None) == 1
        assert each.classes == [toy.classes[word] for word in each.words]


def test_spaces_keep_their_places_and_no_words_are_not_a_sentence(toy):
    spaced = toy.parse(["the", " ", "cat", " ", "ran"])
    plain = toy.parse(["the", "cat", "ran"])
    assert spaced.edges == [(2 * i, 2 * j) for i, j in plain.edges]
    assert spaced.cost == plain.cost and spaced.classes[1] is None
    assert toy.senses(["the", " ", "cat"])[1] == " "
    assert (toy.parse([]).edges, toy.accepts([]), toy.senses([])) == ([], False, [])


def test_a_batch_is_its_sentences_one_by_one(toy):
    text = [GOOD, [], ["ran"], ["the", "wug", "ran"], GOOD[::-1]]
    assert toy.parse_batch(text) == list(map(toy.parse, text))


def test_a_word_is_found_in_another_case(toy):
    assert toy.parse(["The", "CAT", "ran"]).cost == toy.parse(["the", "cat", "ran"]).cost


def test_an_unseen_word_gets_a_class_from_its_context_or_else_its_spelling():
    text = [["the", f"n{i}tion", f"v{i}ed"] for i in range(30)]
    grammar = learn_grammar(text, n=3)
    noun, verb = grammar.classes["n0tion"], grammar.classes["v0ed"]
    both = grammar.parse(["the", "blick", "blick"])
    assert both.accepted and both.classes[1:] == [noun, verb]
    assert [grammar.parse([word]).classes for word in ("zation", "zed")] == [[noun], [verb]]


def test_it_follows_edits_to_members_sections_and_neighbours(toy):
    space, sentence = toy.space, ["the", "saw", "ran"]
    assert not toy.accepts(sentence)
    member = space.add(MemberLink(Word("saw"), class_of(toy, "cat")))
    assert toy.accepts(sentence) and toy.accepts(GOOD)
    space.remove(member)
    assert not toy.accepts(sentence)

    before = toy.parse(GOOD).cost
    space[NeighbourLink(class_of(toy, "the"), class_of(toy, "cat"))].increment(100_000)
    assert toy.parse(GOOD).cost != before


def test_a_class_without_sections_links_to_nothing(toy):
    toy.space.remove(toy.space[class_of(toy, "saw")].incoming(Section))
    assert not toy.accepts(GOOD) and toy.accepts(["the", "cat", "ran"])
    assert len(toy.parse(GOOD).edges) == 5
    assert all("saw" not in toy.generate(seed=seed) for seed in range(10))


def test_a_snapshot_or_a_pickle_restores_it(toy, tmp_path):
    toy.save(tmp_path / "model")
    for again in (Grammar.load(tmp_path / "model"), pickle.loads(pickle.dumps(toy))):
        assert again.parse(GOOD) == toy.parse(GOOD) and again.senses(GOOD) == toy.senses(GOOD)
        assert again.generate(seed=3) == toy.generate(seed=3)
        assert list(again.rounds) == list(toy.rounds)


def test_each_round_is_reported(toy):
    assert list(toy.rounds["round"]) == [0, 1, 2]
    assert toy.rounds["sections"][-1] == len(toy.space.atoms(Section))


def test_it_stands_for_its_space(toy):
    assert set(nearest(toy, "cat", 2)["word"]) == {"dog", "rat"}


def test_a_word_has_a_sense_for_each_use_and_senses_can_be_observed():
    nouns, verbs = ["cat", "dog", "fish"], ["ran", "slept", "fish"]
    text = [["the", n, "is", "here"] for n in nouns] + [["they", v, "now"] for v in verbs]
    grammar = learn_grammar(text * 20, n=7)
    as_noun, as_verb = grammar.senses(text[2])[1], grammar.senses(text[5])[1]
    assert as_noun != as_verb and as_noun.startswith("fish.")
    observe(space := AtomSpace(), map(grammar.senses, text), level=Word, order=2)
    assert space[Word(as_noun)].count == 1


def test_a_words_senses_are_listed_with_counts_and_examples():
    nouns, verbs = ["cat", "dog", "fish"], ["ran", "slept", "fish"]
    text = [["the", n, "is", "here"] for n in nouns] * 2 + [["they", v, "now"] for v in verbs]
    grammar = learn_grammar(text * 20, n=7)
    table = grammar.word_senses("Fish", text)
    assert table["sense"][:2] == [grammar.senses(text[2])[1], grammar.senses(text[-1])[1]]
    assert list(table["count"]) == [40, 20]
    assert table["examples"] == [("the fish is here",), ("they fish now",)]
    assert grammar.word_senses("fish")["examples"] == [(), ()]
    with pytest.raises(AtomeseError, match="'wug' has no senses"):
        grammar.word_senses("wug")


def test_generated_sentences_are_accepted_and_hold_the_words_anywhere(toy):
    made = [toy.generate(include=["rat", "ate", "cat"], seed=seed) for seed in range(20)]
    assert all(toy.accepts(each) and {"rat", "ate", "cat"} <= set(each) for each in made)
    assert {each.index("cat") < each.index("rat") for each in made} == {True, False}
    assert len(toy.generate(min_words=7, max_words=7, seed=0)) == 7
    assert "wug" in toy.generate(include="wug", seed=0)


@pytest.mark.slow
def test_a_very_long_run_is_learned_and_parsed_in_parts(toy_text):
    run = GOOD * 350
    grammar = learn_grammar([*toy_text, run], n=5)
    found = grammar.parse(run)
    assert len(found.edges) == len(run) - 1 and found.heads().count(None) == 1
    assert found.accepted == grammar.accepts(run)
    assert len(grammar.senses(run)) == len(run)


@pytest.mark.parametrize(
    ("text", "position", "reason"),
    [
        ("cat the ran", 0, "rarely starts with a word like 'cat'"),
        ("the  saw a dog", 2, "like 'saw' almost never follows one like 'the'"),
        ("the cat saw", 2, "almost never ends with a word like 'saw'"),
    ],
)
def test_a_rejection_says_where_and_why(toy, text, position, reason):
    words = [word or " " for word in text.split(" ")]
    found = toy.parse(words)
    assert not found.accepted and found.rejection.position == position
    assert reason in str(found.rejection)
    assert toy.parse(GOOD).rejection is None


def test_case_attached_marks_and_a_missing_final_mark_are_no_reason_to_reject(stopped):
    for text in ("the cat saw a dog .", "The cat saw a dog.", '"The cat ran."', "the cat ran"):
        words = text.split()
        found = stopped.parse(words)
        assert stopped.accepts(words) and found.accepted and found.words == words
        assert found.classes[1] == stopped.classes["cat"]
    for text in ("The cat. saw a dog", "The cat saw a.", "the cat saw"):
        assert not stopped.accepts(text.split()) and not stopped.parse(text.split()).accepted


def test_integers_are_words_too():
    grammar = learn_grammar([[1, 2, 3], [1, 4, 3]] * 5)
    assert grammar.accepts([1, 4, 3]) and grammar.generate(include=4, seed=0) == [1, 4, 3]


@pytest.mark.parametrize("text", [[["a"]], [["a"] * 250], [[".", ","]], [["a"], ["b"], []]])
def test_a_degenerate_text_is_learned(text):
    grammar = learn_grammar(text)
    assert len(grammar.parse(text[0]).edges) == len(text[0]) - 1
    assert len(grammar.senses(["new"])) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: learn_grammar([[], [" "]]), "no words"),
        (lambda _: learn_grammar(["the cat ran"]), "split it first"),
        (lambda _: Grammar(AtomSpace()), "holds no grammar"),
        (lambda toy: toy.accepts("the cat ran"), "split it first"),
        (lambda toy: toy.generate(max_words=1, seed=0), "no sentence of 1 to 1 words"),
        (lambda toy: toy.generate(include=GOOD * 2), "at most 8"),
    ],
)
def test_bad_input_is_refused(toy, call, message):
    with pytest.raises(AtomeseError, match=message):
        call(toy)

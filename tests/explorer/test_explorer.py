"""The page's data, against the statistics that it reports."""

import json
import re

import pytest
from click.testing import CliRunner
from helpers import content, refused

from atomese import (
    AtomSpace,
    ConceptNode,
    EvaluationLink,
    FreedomTokenizer,
    LinkTypeNode,
    ListLink,
    Token,
    Word,
    branching_entropy,
    learn,
    mutual_information,
    observe,
    pair_counts,
    predecessors,
    profile,
    successors,
)
from atomese.atoms.types import type_named
from atomese.cli import main
from atomese.explorer.page import explore

LINES = ["the cat sat on the mat", "the dog sat", "a cat ran", "the rat ran"]


class Page:
    def __init__(self, path):
        found = re.search(r'type="application/json">(.*?)</script>', path.read_text("utf-8"))
        self.__dict__ = json.loads(found[1])
        self.contents = self.atoms["contents"]

    def term(self, number):
        kind, inside = type_named(self.types[self.atoms["types"][number]][0]), self.contents[number]
        return kind(*map(self.term, inside)) if kind.is_link else kind(inside)

    def detailed(self):
        return {self.term(int(number)): details for number, details in self.details.items()}


@pytest.fixture
def page_of(tmp_path):
    def write(space, **options):
        explore(space, tmp_path / "page.html", **options)
        return Page(tmp_path / "page.html")

    return write


@pytest.fixture
def space():
    space = AtomSpace()
    observe(space, space.add_streams(LINES, list("ABCD")), order=4)
    return space


def test_a_small_space_is_whole_and_untouched(space, page_of):
    space[Token("a")].values["note"] = (1, "x")
    before, page = content(space), page_of(space)
    assert content(space) == before and "No atom is left out." in page.omissions
    atoms = [space[page.term(number)] for number in range(len(page.contents))]
    assert atoms == list(space)
    assert page.atoms["counts"] == [atom.count for atom in atoms]
    assert page.atoms["incoming"] == [len(atom.incoming()) for atom in atoms]
    assert page.atoms["values"] == {str(atoms.index(Token("a"))): [["note", "(1, 'x')"]]}


def test_neighbours_are_those_of_the_statistics(space, page_of):
    page = page_of(space)
    tokens = {term.name: found for term, found in page.detailed().items() if term.type is Token}
    assert tokens.keys() == set(space.atoms(Token).names)
    for name, details in tokens.items():
        if len(name) == 4:
            assert details["why"] == "Token sequences were counted up to length 4"
            continue
        ways = ("forward", successors, 1), ("backward", predecessors, -1)
        for side, (direction, neighbours, step) in zip(details["neighbours"], ways, strict=True):
            freedom, entropy, others, counts, mi = side
            others = [page.contents[other] for other in others]
            assert dict(zip(others, counts, strict=True)) == neighbours(space, name)
            assert freedom == len(others) and counts == sorted(counts, reverse=True)
            assert entropy == round(branching_entropy(space, name, direction=direction), 2)
            assert mi == [round(mutual_information(space, *(name, o)[::step]), 2) for o in others]


def test_quotes_are_real_occurrences(space, page_of):
    for term, details in page_of(space).detailed().items():
        if term.type is Token:
            assert len(details["quotes"]) == min(space[term].count, 6)
            for stream, left, middle, right in details["quotes"]:
                assert middle == term.name and left + middle + right == LINES["ABCD".index(stream)]


def test_samples_have_the_tokenizers_cuts_and_the_profiles(space, page_of):
    tokenizer = FreedomTokenizer(space, "freedom", 1, 0.9)
    page = page_of(tokenizer, samples=["the cat ran"])
    [sample] = page.samples
    assert list(map("".join, sample["tokens"])) == tokenizer.tokenize("the cat ran")
    assert page.term(sample["nodes"][0]) == Token("the") and len(sample["profiles"]) == 3
    assert sample["profiles"][0][1] == profile(space, "the cat ran", direction="backward").tolist()
    assert sample["profiles"][1][0][:2] == [None, 1]


def test_a_large_space_keeps_its_commonest_part_and_says_so(page_of):
    words = [[f"w{i}", f"w{i // 2}", f"w{i // 40}"] for i in range(900)]
    observe(space := AtomSpace(), words, order=2, level=Word)
    page = page_of(space, nodes=30, samples=["w0 w1"])
    assert len(page.contents) < len(space) / 2
    assert page.omissions[0].startswith(
        f"{len(space) - len(page.contents):,} of the {len(space):,}"
    )
    kept = {term for term in page.detailed() if term.type is Word} - {Word("w0")}
    rest = set(space.atoms(Word)) - kept - {Word("w0")}
    assert min(space[word].count for word in kept) >= max(word.count for word in rest)
    for number, size in enumerate(page.atoms["incoming"]):
        assert size == len(space[page.term(number)].incoming())
    freedom, _, others, *_ = page.detailed()[Word("w3")]["neighbours"][1]
    assert len(others) == 20 < freedom == len(predecessors(space, "w3", level=Word))


def test_pair_counts_alone_give_neighbours_and_a_sample(page_of):
    space = AtomSpace()
    for left, right, count in (("a", "b", 3), ("a", "c", 1), ("b", "c", 2)):
        pair = EvaluationLink(LinkTypeNode("nearest-neighbor"), Word(left), Word(right))
        space.add(pair).increment(count)
    page, pairs = page_of(space), pair_counts(space, level=Word)
    after, before = page.detailed()[Word("a")]["neighbours"]
    assert after[3:] == [[3, 1], [round(pairs.mi("a", right), 2) for right in "bc"]]
    assert before[0] == 0 and page.samples[0]["name"].startswith("Made up")
    assert page_of(space, samples=["a c ? b"]).samples[0]["profiles"] == [[[2, 0, 0], [2, 0, 1]]]


def test_words_and_phrases_are_found_across_separators(page_of):
    tokenizer = learn(LINES)
    found = page_of(tokenizer, text="x\r\nThe Cat ran").detailed()
    assert found[Word("cat")]["quotes"] == [["text 2", "The ", "Cat", " ran"]]
    assert found[Word.sequence("the cat")]["quotes"] == [["text 2", "", "The Cat", " ran"]]
    tokenizer.space.add_stream(["a", "cat", "ran"], "s", level=Word)
    found = page_of(tokenizer).detailed()
    assert found[Word.sequence("cat ran")]["quotes"] == [["s", "a ", "cat ran", ""]]


def test_spaces_without_statistics_still_make_a_page(page_of):
    space = AtomSpace()
    assert page_of(space).total == 0
    assert page_of(space, samples=["ab"]).samples[0]["tokens"] == [["a"], ["b"]]
    space.add_streams(["abc", "", "a\r\nb", "xyz"])
    space.add_stream(["one", " ", "two"], level=Word)
    space.remove(Token("y"), recursive=True)
    details = page_of(space).detailed()[Token("a")]
    assert len(details["quotes"]) == 2 and details["why"] == "no Token transitions were counted"
    observe(space := AtomSpace(), LINES, order=1, window=2)
    assert "why" in page_of(space).detailed()[Token("a")]


def test_wide_deep_and_long_atoms_do_not_swell_the_page(page_of, tmp_path):
    space = AtomSpace()
    deep = space.add(ConceptNode("x" * 10**6))
    space.add(ListLink(deep, *space.add_nodes(ConceptNode, map(str, range(20_000)))))
    for _ in range(2000):
        deep = space.add_link(ListLink, [deep, deep])
    assert len(page_of(space, nodes=10).contents) < 100
    assert (tmp_path / "page.html").stat().st_size < 60_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": 0}, "at least 1"),
        ({"samples": "one text"}, "a list of texts"),
        ({"samples": [""]}, "1 to 5,000 symbols"),
        ({"text": 5}, "the text must be"),
        ({"title": 5}, "title must be"),
    ],
)
def test_a_wrong_call_writes_nothing(space, tmp_path, options, message):
    with refused(match=message):
        explore(space, tmp_path / "page.html", **options)
    assert not list(tmp_path.iterdir())


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    observe(space := AtomSpace(), LINES, order=3)
    FreedomTokenizer(space, "freedom", 1, 0.9).save("model")
    (tmp_path / "corpus.txt").write_bytes(b"\xef\xbb\xbfthe cat\r\n")

    def run(*arguments):
        return CliRunner().invoke(main, ["explore", *arguments])

    assert "--text CORPUS" in run("model", "-o", "page.html").output
    assert run("model", "-o", "page.html", "--text", "corpus.txt").exit_code == 0
    page = Page(tmp_path / "page.html")
    assert page.title == "model" and "threshold=0.9" in dict(page.facts)["Tokenizer"]
    assert page.samples[0]["tokens"] == [list("the"), [" "], list("cat")]
    assert "also an input" in run("model", "-o", "model").output
    assert "absent" in run("absent", "-o", "page.html").output


def test_a_learned_model_shows_words_and_with_text_also_characters(page_of):
    tokenizer = learn(LINES)
    [sample] = page_of(tokenizer, samples=["The cat ran"]).samples
    assert sample["tokens"] == [["The"], ["cat"], ["ran"]]
    assert sample["profiles"] == [[[4, 2], [2, 2]]]
    page = page_of(tokenizer, samples=["the cat"], text=LINES)
    observe(characters := AtomSpace(), LINES, order=2)
    assert page.samples[0]["profiles"][0][0] == profile(characters, "the cat").tolist()
    assert page.detailed()[Word("dog")]["quotes"] == [["text 2", "the ", "dog", " sat"]]
    assert Token not in tokenizer.space.levels

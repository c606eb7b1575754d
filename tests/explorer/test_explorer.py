"""The page's data, against the statistics that it reports."""

import json
import re
from random import Random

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
    PredicateNode,
    Token,
    Word,
    branching_entropy,
    learn,
    learn_grammar,
    mutual_information,
    observe,
    pair_counts,
    predecessors,
    read_corpus,
    successors,
)
from atomese.atoms.types import type_named
from atomese.cli import main
from atomese.explorer.cuts import Cell
from atomese.explorer.page import explore
from atomese.learning.programs import ProgramTokenizer, kolonin_program

LINES = ["the cat sat on the mat", "the dog sat", "a cat ran", "the rat ran"]


class Page:
    def __init__(self, path):
        found = re.search(r'type="application/json">(.*?)</script>', path.read_text("utf-8"))
        self.__dict__ = json.loads(found[1])
        self.contents = self.atoms["contents"]

    def term(self, number):
        kind, inside = (
            type_named(self.types[self.atoms["types"][number]]["name"]),
            self.contents[number],
        )
        return kind(*map(self.term, inside)) if kind.is_link else kind(inside)

    def tokens(self, sample=0):
        """Join a sample's cells between its cuts."""
        cells = self.samples[sample]["cells"]
        return "".join(text + "|" * bool(cut) for text, _, cut, *_ in cells).split("|")

    def column(self, name, sample=0):
        return [getattr(Cell(*cell), name) for cell in self.samples[sample]["cells"]]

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
            assert details["why"] == "runs of more than 4 characters were not counted"
            continue
        ways = ("forward", successors, 1), ("backward", predecessors, -1)
        for side, (direction, neighbours, step) in zip(details["neighbours"], ways, strict=True):
            freedom, entropy, others, counts, mi = side
            others = [page.contents[other] for other in others]
            assert dict(zip(others, counts, strict=True)) == neighbours(space, name)
            assert freedom == len(others) and counts == sorted(counts, reverse=True)
            assert entropy == round(branching_entropy(space, name, direction=direction), 2)
            assert mi == [round(mutual_information(space, *(name, o)[::step]), 2) for o in others]


def test_the_page_holds_the_stored_text(space, page_of):
    page = page_of(space)
    assert page.texts == [{"level": 0, "labels": [*"ABCD"], "passages": LINES, "runsOn": [0] * 4}]
    assert page.textIsWhole


def test_a_long_text_is_held_in_part_and_the_page_says_so(space, page_of, monkeypatch):
    monkeypatch.setattr("atomese.explorer.passages._CHARACTERS", 30)
    page = page_of(space)
    assert page.texts[0]["passages"] == [LINES[0], "the dog"] and not page.textIsWhole
    assert "as far as B" in page.omissions[-1]


def test_samples_are_whole_sentences_of_a_wrapped_text(page_of):
    text = "The cat sat on\nthe mat. The cat\nsat on the mat. The dog\nsat on the cat."
    grammar = learn_grammar([[*line.split(), "."] for line in LINES] * 3, n=4)
    parses = page_of(grammar, text=text).grammar["parses"]
    assert [each["name"] for each in parses] == ["text 1", "text 2", "text 3"]
    assert all((each["words"][0], each["words"][-1]) == ("The", ".") for each in parses)


@pytest.mark.parametrize("metric", ["peak", "freedom", "derivative", "variance"])
def test_a_freedom_tokenizer_cuts_just_where_a_bar_reaches_its_threshold(space, page_of, metric):
    tokenizer = FreedomTokenizer(space, metric, (1, 2), 0.6)
    page = page_of(tokenizer, samples=["the cat ran on"])
    assert page.tokens() == tokenizer.tokenize("the cat ran on")
    reached = [bar >= 0.6 for bar in page.column("bar")[:-1]]
    assert reached == [cut == "counts" for cut in page.column("cut")[:-1]]
    assert f"{len(successors(space, 'th'))} after “th”" in page.column("note")[1]


def test_line_breaks_clusters_and_programs_in_samples(space, page_of):
    text, tokenizer = "the\r\nca\u0301t", FreedomTokenizer(space)
    for each in (tokenizer, ProgramTokenizer(space, kolonin_program(tokenizer))):
        page = page_of(each, samples=[text, "\n"])
        assert page.tokens() == each.tokenize(text) and page.tokens(1) == ["\n"]
        assert "\u0301" not in page.column("text")
    assert "AtLeastLink" in page.samples[0]["explanation"]


def test_a_learned_tokenizers_cuts_have_their_causes(page_of):
    words = ["the", "quick", "brown", "fox", "jumps", "over", "lazy", "dog"]
    pick = Random(0).choices
    tokenizer = learn("".join(pick(words, k=6)) for _ in range(200))
    tokenizer.force("zzz")
    page = page_of(tokenizer, samples=["Thefox,dogzzzover\ncafe\u0301"])
    assert page.tokens()[:7] == ["The", "fox", ",", "dog", "zzz", "over", "\n"]
    assert page.column("cut")[:7] == ["counts", "rule", "rule", "taught", "taught", "rule", "rule"]
    assert [bar is not None for bar in page.column("bar")[:3]] == [True, True, False]
    seen, pair = (tokenizer.space[t].count for t in (Word("the"), Word.sequence("the fox")))
    assert re.findall("[0-9]+", page.column("note")[0]) == [str(seen), str(pair)]
    assert page.term(page.column("node")[0]) == Word("the")
    assert page_of(tokenizer).samples[0]["name"].startswith("Made up")


def test_a_model_of_integers_quotes_and_cuts_them(page_of):
    pick, motifs = Random(0).choices, [[1, 2, 3], [40, 5], [6, 7, 8, 9], [10, 11]]
    lines = [[each for motif in pick(motifs, k=6) for each in motif] for _ in range(100)]
    tokenizer = learn(lines)
    page = page_of(tokenizer, samples=["1 2 3 40 5"], text=lines)
    assert page.tokens() == [" ".join(map(str, t)) for t in tokenizer.tokenize([1, 2, 3, 40, 5])]
    [text] = page.texts
    assert "".join(text["passages"][0]).split() == list(map(str, lines[0]))
    assert not any("\\" in name for name in page.contents if isinstance(name, str))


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


def test_a_large_graph_keeps_every_relation_of_a_hub(page_of):
    space, hub = AtomSpace(), ConceptNode("hub")
    for i in range(1001):
        relation = PredicateNode("common" if i < 1000 else "rare")
        space.add(EvaluationLink(relation, ListLink(hub, ConceptNode(str(i)))))
    page = page_of(space, nodes=1)
    assert EvaluationLink(PredicateNode("rare"), ListLink(hub, ConceptNode("1000"))) in map(
        page.term, range(len(page.contents))
    )
    assert len(page.contents) < 500


def test_the_page_knows_the_commonest_name_that_it_lacks(page_of):
    observe(space := AtomSpace(), [[f"w{i}"] * (i // 500 + 1) for i in range(2000)], 1, level=Word)
    page = page_of(space, nodes=20)
    lacking = set(space.atoms(Word).names) - set(page.contents)
    assert page.types[0]["leftOut"] == max(space[Word(name)].count for name in lacking) == 3


def test_uncounted_tokens_take_no_details_from_words(page_of):
    tokenizer = learn(LINES)
    tokenizer.space.add_streams(LINES)
    kinds = {term.type for term in page_of(tokenizer, nodes=8, samples=["the"]).detailed()}
    assert kinds.isdisjoint({Token, LinkTypeNode})


def test_no_random_id_is_shown(page_of, tmp_path):
    space = AtomSpace()
    space.add_streams(["ab", "", "ac"], source="x%@y.txt")
    space.add_streams(["ad", "ae"])
    space.add_stream("af")
    page = page_of(space)
    labels = page.texts[0]["labels"]
    assert labels == ["x%@y.txt, line 1", "x%@y.txt, line 3", "stream 4", "stream 5", "stream 6"]
    assert not re.search("[0-9a-f]{16}", json.dumps(vars(page)))


def test_quotes_from_files_name_their_lines(space, page_of, tmp_path):
    paths = [tmp_path / "one.txt", tmp_path / "two.txt"]
    for path, text in zip(paths, (b"\xef\xbb\xbfx\r\n\r\na dog\r\n", b"dog"), strict=True):
        path.write_bytes(text)
    [text] = page_of(space, text=paths).texts
    assert text["labels"] == ["one.txt, line 1", "one.txt, line 3", "two.txt, line 1"]
    assert text["runsOn"] == [1, 0, 0]


def test_streams_alone_are_counted_for_the_page_only(page_of):
    (space := AtomSpace()).add_streams([line.encode() for line in LINES])
    before, page = content(space), page_of(space)
    assert content(space) == before and "No counts were stored" in page.lead[0]
    assert page.atoms["counts"][page.contents.index("97 116")] == " ".join(LINES).count("at")


def test_a_grammars_classes_and_parses_are_its_own(page_of):
    grammar = learn_grammar([line.split() for line in LINES] * 3, n=4)
    page = page_of(grammar, text=LINES)
    groups = [each["words"] for each in page.grammar["classes"]]
    assert groups == list(map(list, grammar.classes.groups))
    assert page.details[str(page.contents.index("cat"))]["class"] == grammar.classes["cat"]
    for shown in (*page.grammar["parses"], *page_of(grammar).grammar["parses"]):
        parse = grammar.parse(shown["words"])
        assert shown["heads"] == parse.heads() and shown["classes"] == parse.classes
        assert (shown["cost"], shown["accepted"]) == (round(parse.cost, 1), parse.accepted)
    assert page.grammar["parses"][0]["words"] == LINES[0].split()
    assert page_of(grammar, samples=["a cat " * 1200]).grammar["parses"][0]["leftOut"] == 2340


def test_pair_counts_alone_give_neighbours_and_a_sample(page_of):
    space = AtomSpace()
    for left, right, count in (("a", "b", 3), ("a", "c", 1), ("b", "c", 2)):
        pair = EvaluationLink(LinkTypeNode("nearest-neighbor"), Word(left), Word(right))
        space.add(pair).increment(count)
    page, pairs = page_of(space), pair_counts(space, level=Word)
    after, before = page.detailed()[Word("a")]["neighbours"]
    assert after[3:] == [[3, 1], [round(pairs.mi("a", right), 2) for right in "bc"]]
    assert before[0] == 0 and page.samples[0]["name"].startswith("Made up")
    assert page_of(space, samples=["a c ? b"]).column("bar") == [1, 0, 0, 0.5]


def test_words_are_held_as_they_were_written(page_of):
    tokenizer = learn(LINES)
    [text] = page_of(tokenizer, text="x\r\nThe Cat, ran").texts
    assert text["passages"] == [["x"], ["The ", "Cat", ", ", "ran"]]
    instances = tokenizer.space.add_stream(["a", "cat", "!"], "s", level=Word).instances()
    assert page_of(tokenizer).texts[0]["passages"] == [["a ", "cat ", "!"]]
    instances[1].values.update({"word": "Cat", "space_after": False})
    assert page_of(tokenizer).texts[0]["passages"] == [["a ", "Cat", "!"]]


def test_spaces_without_statistics_still_make_a_page(page_of):
    space = AtomSpace()
    assert page_of(space).total == 0
    assert page_of(space, samples=["ab"]).column("text") == ["a", "b"]
    space.add_streams(["abc", "", "a\r\nb", "xyz"])
    space.add_stream(["one", " ", "two"], level=Word)
    space.remove(Token("y"), recursive=True)
    page = page_of(space)
    passages = [text["passages"] for text in page.texts]
    assert passages == [["abc", "a\r\nb", "x\nz"], [["one ", "two"]]]
    assert page.detailed()[Token("a")]["neighbours"][0][0] == 1
    observe(space := AtomSpace(), LINES, order=1, window=2)
    assert "why" in page_of(space).detailed()[Token("a")]


def test_wide_deep_and_long_atoms_do_not_swell_the_page(page_of, tmp_path):
    space = AtomSpace()
    deep = space.add(ConceptNode("x" * 10**6))
    space.add(ListLink(deep, *space.add_nodes(ConceptNode, map(str, range(20_000)))))
    for _ in range(2000):
        deep = space.add_link(ListLink, [deep, deep])
    assert len(page_of(space, nodes=10).contents) < 500
    assert (tmp_path / "page.html").stat().st_size < 90_000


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
    assert page.title == "model" and page.samples[0]["threshold"] == 0.9
    assert page.tokens() == ["the", " ", "cat"] and page.samples[0]["name"] == "corpus.txt, line 1"
    assert "also an input" in run("model", "-o", "model").output
    assert "absent" in run("absent", "-o", "page.html").output


def test_quotes_from_a_corpus_or_an_open_file_name_their_lines(space, page_of, tmp_path):
    path = tmp_path / "one.txt"
    path.write_text("a\n\nlazy\ndog\n")
    with path.open() as file:
        for source in (read_corpus(path), file, tmp_path.glob("*.txt")):
            [text] = page_of(space, text=source).texts
            assert text["labels"] == ["one.txt, line 1", "one.txt, line 3", "one.txt, line 4"]
            assert text["runsOn"] == [1, 1, 0]


def test_no_phrase_runs_out_of_a_record_of_a_table(space, page_of, tmp_path):
    table = tmp_path / "posts.csv"
    table.write_text("id,text\n1,a cat\n2,sat\n")
    space.save(tmp_path / "model")
    page = tmp_path / "posts.html"
    options = ["-o", str(page), "--text", str(table), "--field", "text"]
    assert CliRunner().invoke(main, ["explore", str(tmp_path / "model"), *options]).exit_code == 0
    for [text] in (Page(page).texts, page_of(space, text=read_corpus(table, field="text")).texts):
        assert text["labels"] == ["posts.csv, line 2", "posts.csv, line 3"]
        assert text["runsOn"] == [0, 0]


def test_words_of_unspaced_text_are_spelled_without_spaces(page_of):
    lines = [line.split() for line in LINES]
    tokenizer = learn(["".join(words) for words in lines])
    tokenizer.space.add_streams(lines, level=Word)
    sample = "".join(page_of(tokenizer).column("text"))
    assert sample in ["".join(words) for words in lines]

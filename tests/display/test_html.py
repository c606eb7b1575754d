from html.parser import HTMLParser

import pytest

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    ListLink,
    Token,
    Variable,
    Word,
    activation,
    add_entities,
    add_scenes,
    contexts,
    cross_pairs,
    observe,
    pair_counts,
    parse,
    search,
    successors,
    word_classes,
)  # fmt: skip
from atomese.display.cut_text import CutText
from atomese.display.html import to_html

TAGS = {"div", "table", "thead", "tbody", "tr", "th", "td", "bdi", "span", "code", "wbr", "pre"}


class Parsed(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.tags, self.pieces, self.size = [], [], len(html := to_html(value))
        self.feed(html)
        self.text = "".join(self.pieces)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.pieces.append(text)


def results(word, others):
    """Return one of everything that renders, about a space where `word` is the commonest."""
    space, line = AtomSpace(), [each for other in others for each in (word, word, other)]
    observe(space, stream := space.add_stream(line, word, level=Word), order=2)
    return {
        "stream": stream,
        "atoms": space.atoms(Word),
        "concordance": stream.occurrences(word),
        "pairs": pair_counts(stream),
        "counts": successors(stream, word),
        "table": contexts(stream),
        "rows": space.match(ListLink(Variable(word), Variable("y"))),
        "tokenizer": FreedomTokenizer(space, n=1, level=Word),
        "cut text": CutText(line),
        "cross pairs": cross_pairs(stream, stream, 1),
        "neighbourhood": activation(stream, 100).at(len(line)),
        "entities": add_entities(stream, 10),
        "scenes": add_scenes(stream, range(0, len(line), 2), tokens=3),
        "classes": word_classes(stream, 20, write=False),
        "parse": parse(stream, line[:200]),
        "other": [word],
    }


@pytest.mark.parametrize("word", ["</script><img/src=x>", "$x$", "&lt;", "a\u200bb"])
def test_tokens_stay_text(word):
    for name, value in results(word, ["a", "b"]).items():
        page = Parsed(value)
        assert set(page.tags) <= TAGS, name
        assert word.replace("\u200b", "\\u200b") in page.text, name
        assert all(piece.count("$") < 2 for piece in page.pieces), name


def test_everything_is_bounded():
    for name, value in results("w" * 5000, [f"{i}" for i in range(600)]).items():
        page = Parsed(value)
        assert page.size < 80_000 and page.tags.count("tr") <= 11, name
        assert "…" in page.text, name


def test_tables_hold_the_figures():
    observe(space := AtomSpace(), ["ab"] * 1500 + ["ac"], order=2)
    assert Parsed(successors(space, "a")).pieces == ["token", "count", "b", "1,500", "c", "1"]
    assert Parsed(pair_counts(space)).pieces[5:8] == ["a", "b", "1,500"]
    assert "ListLink2" in Parsed(space).text and "order=2" in Parsed(space).text


def test_what_is_empty_removed_or_broken_still_renders():
    space = AtomSpace()
    assert "0 atoms" in Parsed(space).text and "0 atoms" in Parsed(space.atoms()).text
    stream = space.add_stream("abc")
    tokens = space.atoms(Token)
    space.remove(stream[1], recursive=True)
    space.remove(Token("b"))
    assert "removed" in Parsed(tokens).text and "a gap" in Parsed(stream).text


def test_notebooks_find_each_look():
    for name, value in results("w", ["a", "b"]).items():
        assert name == "other" or value._repr_html_() == to_html(value), name
        assert name == "other" or "<code>&lt;" not in to_html(value), name


def test_a_pair_table_has_the_title_that_it_prints():
    for name in ("pairs", "cross pairs"):
        pairs = results("w", ["a", "b"])[name]
        assert repr(pairs).startswith(f"<{Parsed(pairs).pieces[0]}:")


def test_a_search_shows_its_program_and_its_deme():
    found = search(["the cat sat", "the dog ran"] * 5, budget=12)
    assert str(found) in Parsed(found).text and "merit" in Parsed(found).pieces


def test_marked_text_prints_its_cuts():
    assert repr(CutText(["a|b", "\n", ("of", "the")])) == "a\\|b|\\n|of the"
    assert repr(CutText(["word"] * 10**5)).endswith("… (100,000 tokens)")

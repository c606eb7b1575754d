"""What `observe(lowercase=True)` takes for one spelling, and how its counts are read back."""

import unicodedata

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    Token,
    Word,
    freedom,
    observe,
    observe_files,
    profile,
)

LINES = ["le café est là", "un café où", "été là où", "le thé est où"]
DECOMPOSED = [unicodedata.normalize("NFD", line) for line in LINES]


def test_decomposed_characters_are_counted_and_cut_as_composed_ones():
    spaces = AtomSpace(), AtomSpace()
    for space, lines in zip(spaces, (LINES, DECOMPOSED), strict=True):
        observe(space, lines, 4, lowercase=True)
        assert space[Token("café")].count == 2 and freedom(space, "E\u0301") == 2
    tokens = FreedomTokenizer(spaces[0]).tokenize_batch(LINES)
    wanted = [[unicodedata.normalize("NFD", token) for token in line] for line in tokens]
    assert FreedomTokenizer(spaces[1]).tokenize_batch(DECOMPOSED) == wanted
    assert profile(spaces[1], "e\u0301t")[-1] == profile(spaces[0], "ét")[-1] == 2


def test_the_words_of_files_are_spelled_as_those_of_lines(tmp_path):
    (path := tmp_path / "text.txt").write_text("İki iki IRMAK ırmak\ncafé cafe\u0301\n", "utf-8")
    space = observe_files([path], 2, level=Word, lowercase=True)
    words = space.atoms(Word, subtypes=False)
    assert dict(zip(words.names, words.counts, strict=True)) == {"iki": 2, "ırmak": 2, "café": 2}

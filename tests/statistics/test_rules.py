"""The rules of observing: boundaries, case, settings and pruning."""

from collections import Counter
from itertools import groupby

import pytest
from helpers import content, refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import (
    AtomSpace,
    FreedomTokenizer,
    ListLink,
    SequenceLink,
    Token,
    Word,
    freedom,
    observe,
    pair_counts,
    probability,
    profile,
    prune,
    read_corpus,
    span_score,
    successors,
)


def observed(source, **options):
    observe(space := AtomSpace(), source, **options)
    return space


def test_every_form_of_a_text_gives_the_same_counts(tmp_path):
    text = "ab\r\nb\x0bc\u2028d\ra\x85\n\n \nね"
    (path := tmp_path / "text.txt").write_bytes(text.encode())
    wanted = content(observed(text))
    with path.open(encoding="utf-8") as file, path.open(encoding="utf-8", newline="") as raw:
        lines = ["ab", "b\x0bc\u2028d", "a\x85", " ", "ね"]
        for source in (
            lines,
            file,
            raw,
            path,
            [path],
            read_corpus(path),
            AtomSpace().add_stream(text),
        ):
            assert content(observed(source)) == wanted
    assert set(observed(text, order=1).atoms().names) == set(text) - set("\r\n")


@pytest.mark.slow
@given(st.lists(st.text("abc", max_size=12), max_size=4), st.integers(1, 5), st.integers(1, 5))
def test_counts_add_up_in_any_chunks(lines, order, chunk):
    whole = observed(lines, order=order, window=3)
    assert {atom.name: atom.count for atom in whole.atoms(Token)} == Counter(
        line[i : i + n]
        for line in lines
        for n in range(1, order + 1)
        for i in range(len(line) - n + 1)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("atomese.statistics.counting.observing.CHUNK_SYMBOLS", chunk)
        halves = observed(lines[:2], order=order, window=3)
        halves.merge(observed(lines[2:], order=order, window=3))
    assert content(halves) == content(whole)


def test_a_megabyte_line_and_an_empty_file_are_counted(tmp_path):
    (path := tmp_path / "line.txt").write_text("ab" * 500_000)
    assert observed(path)[Token("abababa")].count == 499_997
    path.write_text("")
    assert len(observed(path)) == 0


def test_case_is_kept_unless_asked():
    assert successors(observed("Ab ac"), "a") == {"c": 1}
    lowered = observed("Ab ac İ", lowercase=True)
    assert (
        freedom(lowered, "A") == 2 and pair_counts(lowered)["A", "B"] == 1 and Token("i") in lowered
    )


def test_capitals_with_two_lower_cases_are_found_as_they_were_counted():
    greek = observed("ΔΡΟΜΟΣ ΚΟΣΜΟΣ", lowercase=True)
    assert successors(greek, "ΡΟΜΟΣ") == {" ": 1} and successors(greek, "ΚΟΣ") == {"μ": 1}
    turkish = observed([["ırmak", "akar"], ["IRMAK", "taşar"]], level=Word, lowercase=True)
    assert freedom(turkish, "IRMAK", level=Word) == 2


def test_word_sequences_have_injective_names_and_no_separators():
    space = observed([["an", " ", "ice"], ["a", "nice"], ["an ice"]], level=Word, order=2)
    assert dict(pair_counts(space, level=Word)) == {("an", "ice"): 1, ("a", "nice"): 1}
    assert space[Word("an ice")].count == 1 and space.levels == (Word,)
    with refused(TypeError, "list of symbols"):
        observe(space, ["a nice day"], level=Word, order=2)


def test_a_window_counts_repeated_words():
    pairs = pair_counts(
        observed([["we", "can", "open", "a", "can"]], level=Word, window=4), level=Word, window=4
    )
    assert (pairs.total(), pairs["can", "can"], pairs["we", "can"]) == (10, 1, 2)


def test_settings_travel_with_the_counts(tmp_path):
    (path := tmp_path / "book.txt").write_text("abc")
    observed(path, order=2, window=3, lowercase=True).save(tmp_path / "saved")
    space = AtomSpace.load(tmp_path / "saved")
    assert space.settings[Token].sources == ("book.txt",)
    right = {"order": 2, "window": 3, "lowercase": True}
    for change in ({"order": 3}, {"window": None}, {"lowercase": False}, {"min_count": 2}):
        with refused(ValueError, "same settings"):
            observe(space, "abc", **right | change)
    observe(space, "abc", **right)
    assert space[Token("ab")].count == 2


@given(st.text("abc\n", max_size=30), st.integers(2, 4))
def test_pruning_keeps_single_tokens_and_whatever_is_common(text, min_count):
    space = observed(text, order=3, window=2)
    wanted = {}
    for atom in space:
        if atom.count >= min_count or (atom.type is Token and len(atom.name) == 1):
            wanted |= {str(part): (part.count, []) for part in (atom, *atom.out)}
    prune(space, min_count)
    assert (
        content(space) == wanted == content(observed(text, order=3, window=2, min_count=min_count))
    )
    with refused(ValueError, "pruned"):
        observe(space, text, order=3, window=2)


def test_pruning_spares_what_users_link_to():
    space = observed("abab c", order=2)
    space.add(ListLink(Token("ba")))
    prune(space, 2)
    assert ListLink(Token("ba")) in space and Token(" c") not in space and freedom(space, "b") == 0


def test_lines_that_the_next_line_changes_are_read_whole():
    def groups():
        return (group for kept, group in groupby("ab.cd.ef", str.isalpha) if kept)

    def one_buffer():
        buffer = []
        for group in groups():
            buffer += group
            yield buffer
            buffer.clear()

    wanted = [["a", "b"], ["c", "d"], ["e", "f"]]
    for lines in (groups, one_buffer):
        observe(space := AtomSpace(), lines(), level=Word, order=2)
        assert sorted(map(list, pair_counts(space, level=Word))) == wanted
        assert [each.tokens() for each in space.add_streams(lines(), level=Word)] == wanted
        assert span_score(lines(), wanted).f1 == 1


def test_a_path_is_not_one_text(tmp_path):
    (path := tmp_path / "two.txt").write_text("ab\ncd\n")
    observe(space := AtomSpace(), path, order=3)
    for call in (FreedomTokenizer(space).tokenize, lambda text: profile(space, text)):
        with refused(TypeError, "read_corpus"):
            call(path)


def test_a_slip_of_level_is_no_silent_zero():
    observe(space := AtomSpace(), "of the", order=2)
    observe(space, stream := space.add_stream(["of", "the"], level=Word), order=3)
    for slip, advice in (
        (lambda: pair_counts(space)["of", "the"], "level=Word"),
        (lambda: space.occurrences("of the", level=Word), "tuple"),
        (lambda: stream.occurrences("of the"), "tuple"),
        (lambda: stream.occurrences(Token("o")), "level Token"),
        (lambda: probability(space, "of", "the cat", level=Word), "tuple"),
    ):
        with refused(ValueError, advice):
            slip()
    assert pair_counts(space)["z", "z"] == len(stream.occurrences("cat")) == 0


def test_many_streams_count_as_their_lines():
    space, lines = AtomSpace(), ["ab", "bca", "c"]
    streams = space.add_streams(lines)
    streams[0].append("c")
    wanted = content(observed(["abc", "bca", "c"]))
    assert content(observed(space.streams)) == wanted
    assert (
        content(observed([space.add_stream("xabc")[1:], "bca", streams[2], space.add_stream("")]))
        == wanted
    )
    with refused(ValueError, "not at the level Token"):
        observed([*streams, space.add_stream(["a"], level=Word)])


def test_a_reader_cannot_change_what_the_next_one_gets():
    arrays = pair_counts(observed("abac")).arrays()
    for column in (arrays.counts, arrays.left_sums, arrays.right_sums, arrays.mi):
        assert not column.flags.writeable


def test_pruning_keeps_a_transition_that_was_counted_by_hand():
    space = observed("abab")
    space.add(SequenceLink(Token("ac"), ListLink(Token("a"), Token("c")))).increment(50)
    prune(space, 2)
    assert successors(space, "a") == {"c": 50, "b": 2}


def test_profiles_step_over_separators_as_the_counts_do():
    stream = AtomSpace().add_stream(list("a b a c"), level=Word)
    assert profile(stream, stream, "probability")[::2].tolist() == [0.5, 1, 0.5]
    assert profile(stream, stream, n=2)[2::2].tolist() == [1, 1]


def test_streams_of_every_form_mix_with_lines(monkeypatch):
    monkeypatch.setattr("atomese.text.sources._STREAMS_AT_ONCE", 2)
    monkeypatch.setattr("atomese.statistics.counting.observing.CHUNK_SYMBOLS", 4)
    space, lines = AtomSpace(), ["abc", "ca\nb", "dd", "abcdab", "e"]
    streams = space.add_streams(lines)
    given = [space.streams, "xa", streams[3][1:4], streams[0], "b", streams[3][2:]]
    observe(found := AtomSpace(), given, order=3)
    observe(wanted := AtomSpace(), [*lines, "xa", "bcd", "abc", "b", "cdab"], order=3)
    assert content(found) == content(wanted)

"""What a query may say, and how one that is wrong or too large is refused."""

import re
from datetime import timedelta

import pytest
from helpers import refused
from hypothesis import given, settings
from hypothesis import strategies as st

from atomese import AtomeseError, AtomSpace, ConceptNode, MemberLink, Word, observe


def found(source, query, **options):
    return [hit.token for hit in source.find(query, **options)]


def words(text):
    return AtomSpace().add_stream(text.split(), level=Word)


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ('"a" [] "of"', ["a lot of", "a cup of"]),
        ("'a' 'lot' within s;", ["a lot"]),
        ('<s> "a"', ["a"]),
        ("[] $", ["?"]),
        (r'"\?"', ["?"]),
        ('"?"%l', ["?"]),
        (r'"\"" [word="\p{Lu}.*"]', ['" Tea']),
        ('"[[:upper:]]ea|^cup$"', ["Tea", "cup"]),
        ('"tea"', []),
        ('"TEA"%c | "?"%l | ["c.p" | word="LOT" | "milk"]', ["Tea", "cup", "milk", "?"]),
        ('"tea"%c', ["Tea"]),
        ('1:"of" 2:[]{ 2 }', ['of " Tea', "of milk ?"]),
    ],
)
def test_the_forms_of_cql(query, wanted):
    assert found(words('a lot of " Tea a cup of milk ?'), query) == wanted


def test_case_is_ignored_where_the_text_was_lowercased():
    stream = words("emma saw emma")
    observe(stream.space, [["Emma"]], level=Word, lowercase=True)
    stream.annotate("word", ["Emma", None, None])
    assert found(stream, '"EMMA"') == ["Emma", "emma"]
    assert found(stream, '[word="Emma"]') == ["Emma"]
    assert len(stream.occurrences("Emma")) == 2


def test_a_decomposed_accent_finds_a_lowercased_word():
    stream = words("un caf\u00e9")
    observe(stream.space, [["Un"]], level=Word, lowercase=True)
    assert found(stream, '"Cafe\u0301"') == ["caf\u00e9"]


def test_among_characters_a_longer_string_is_a_run():
    stream = AtomSpace().add_stream("TATAAT.TAGtaa\nTA\nA")
    assert found(stream, '"TA"{2}') == ["TATA"]
    assert found(stream, '"TAA|TAG"%c') == ["TAA", "TAG", "taa"]
    assert found(stream, r'"[AT]T\." "."') == ["AT.T"]
    assert found(stream, '"G" ".*"') == ["Gt"]
    with refused(ValueError, "one character"):
        stream.find('[word="TA"]')


def test_every_level_is_searched_unless_one_is_named():
    space = AtomSpace()
    space.add_stream([60, 62, 7, 60, 64])
    space.add_stream(["60", "62"], level=Word)
    space.add_stream("x6062")
    assert found(space, '"60" "6."') == [(60, 62), (60, 64), "60 62", "6062"]
    assert found(space.streams, '"60" []', level=Word) == ["60 62"]
    with refused(ValueError, "no stream is stored"):
        AtomSpace().find("[]")


def test_members_of_a_node_may_be_tokens_or_instances():
    stream = words("the dog saw the bat and the bat")
    space = stream.space
    space.add(MemberLink(Word("dog"), ConceptNode("animal")))
    assert found(space, '"the" [member_of="animal"]') == ["the dog"]
    space.add(MemberLink(stream[7], ConceptNode("animal")))
    assert [hit.position for hit in space.find('[member_of="anim.*"]')] == [1, 7]
    assert [hit.position for hit in space.find('["bat" & member_of!="animal"]')] == [4]
    with refused(ValueError, "column 2 .* no MemberLink"):
        space.find('[member_of="plant"]')


def test_a_layer_is_read_again_after_any_change_to_it():
    stream = AtomSpace().add_stream("ab" * 400)
    stream.annotate("kind", {"a": "vowel"})
    assert len(stream.find('[kind="vowel"]')) == 400
    stream[1].values["kind"] = "vowel"
    assert len(stream.find('[kind="vowel"]')) == 401
    stream[3].values["kind"] = 7
    assert [hit.position for hit in stream.find('[kind="7"]')] == [3]


def test_a_match_that_lasts_too_long_hides_none_inside_it():
    space = AtomSpace()
    times = [f"2024-05-17T09:{minute:02}" for minute in (0, 7, 8, 12, 0, 6)]
    events = ["login", "login", "view", "error", "login", "error"]
    space.add_events(["a"] * 4 + ["b"] * 2, events, times)
    query = '"login" []* "error"'
    assert [hit.position for hit in space.find(query)] == [0, 0]
    hits = space.find(query, within=timedelta(minutes=5))
    assert [(hit.stream.name, hit.position) for hit in hits] == [("a", 1)]
    assert str(hits.table()["time"][0]) == "2024-05-17 09:07:00"
    with refused(TypeError, "a timedelta"):
        space.find(query, within=300)
    with refused(ValueError, "negative"):
        space.find(query, within=timedelta(-1))


def test_a_search_follows_edits_and_frames():
    space = AtomSpace()
    first, second, third = space.add_streams(["ab", "a", "ab" * 9000])
    assert len(space.find('"ab"')) == 9001
    second.append("b")
    space.remove(first[0], recursive=True)
    assert [hit.stream for hit in space.find('"ab"')[:2]] == [second, third]
    with space.frame() as frame:
        frame.remove_stream(third.name)
        assert len(frame.find('"ab"')) == 1
    assert len(space.find('"ab"')) == 9001
    assert [hit.position for hit in third[3:7].find('"ab"')] == [4]
    with refused(ValueError, "step"):
        third[::2].find('"ab"')


@pytest.mark.parametrize(
    "query",
    [
        '"(a+)+b"',
        '"(a|aa)*(a|a)*b"',
        '"(.*){30}b"',
        '(("a+"?)*)* ([]?){30} "b"',
        '([] | [] [])* "b"',
    ],
)
def test_patterns_that_defeat_backtracking_are_answered(query):
    assert found(words(" ".join(["a" * 50, *"a" * 60])), query) == []


@pytest.mark.parametrize(
    ("query", "column", "cause"),
    [
        ("", 1, "expected a token"),
        ("a lot", 1, "in quotes"),
        ('"a" * * "of"', 7, "one repeat cannot follow"),
        ('"a" "*"', 6, "nothing to repeat"),
        ('"a" "of', 5, "quote is not closed"),
        ('("a" | )', 8, "expected a token"),
        ('"a" ("b"', 5, "not closed"),
        ('"a")', 4, "closes nothing"),
        ('[word="a"', 1, "not closed"),
        ('[word="a" word="b"]', 11, "expected ], or &"),
        ("[word=a]", 7, "string in quotes"),
        ('"a" [lemma="b"]', 6, "no position has a layer"),
        ("[]{3,1}", 3, "least number"),
        ('"a"%d', 4, "the flags are"),
        (r'"(.)\1"', 5, "back-references"),
        ('"(?!a).*"', 2, "look-around"),
        ('"[b-a]"', 2, "no set of characters"),
        ('"$5"', 2, "end of the symbol"),
        ('"$"', 2, "no character"),
        ('"a lot"', 1, "quote each word"),
        ("a:[] b:[] :: a.word = b.word", 11, "not supported"),
        ('"a" within <p/>', 5, "within its line"),
        ("<s>", 1, "no token"),
        ("([]{200}){200}", 10, "at most 20,000 tokens"),
        ("[]{" + "9" * 5000 + "}", 3, "at most 20,000 tokens"),
        ('"a" ' * 6000, 20_001, "at most 20,000 characters"),
        ("(" * 500, 42, "nests at most"),
        ("[]?" * 1000, 1, "ways from one token"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_refused_with_its_column_and_cause(query, column, cause):
    with refused(ValueError, f"column {column} of the query.*{re.escape(cause)}"):
        words("a lot of").find(query)


FRAGMENTS = [
    *'"""\'[]()|&!=?*+{},:%c\\^$. a1é\n\0\ud800',
    "word=",
    '"a"',
    "[]",
    "{1,2}",
    "<s>",
    r"\p{",
]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join), st.booleans())
def test_any_text_is_a_query_or_is_refused_with_a_column(text, is_quoted):
    space = AtomSpace()
    space.add_stream("a1 é")
    try:
        hits = space.find(f'"{text}"' if is_quoted else text)
    except AtomeseError as error:
        assert re.match(r"column \d+ of the query", str(error)) and str(error).isprintable()
    else:
        assert all(hit.position < hit.end for hit in hits)


def test_among_characters_alternatives_may_differ_in_length():
    text = AtomSpace().add_stream("经济和钱")
    assert found(text, '"经济|钱"') == found(text, '"(钱|经济)"') == ["经济", "钱"]
    assert found(text, '"经" ".+"') == ["经济"]
    with pytest.raises(AtomeseError, match="without brackets"):
        text.find('["经济|钱"]')


def test_the_double_equals_of_sketch_engine_is_refused_with_the_way_out():
    with pytest.raises(AtomeseError, match=r"column 6 .*%l"):
        words("a b").find('[word=="a"]')


def test_a_bad_time_is_refused_even_if_nothing_matches():
    with refused(TypeError, "a number or a timedelta"):
        words("a b").find('"z"', within="soon")
    for within in (-1, timedelta(-1)):
        with refused(ValueError, "negative"):
            words("a b").find('"z"', within=within)


def test_spacing_is_found_as_its_layer_reads():
    stream = words("a b c")
    stream[0].values["space_after"] = False
    assert stream.layer("space_after") == [False, True, True]
    assert found(stream, '[space_after="True"]') == ["b", "c"]
    assert found(stream, '[space_after="False"]') == ["a"]

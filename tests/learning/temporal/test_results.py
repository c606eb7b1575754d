import pytest

from atomese import AtomSpace, activation, add_entities, add_scenes


@pytest.mark.parametrize(
    "make",
    [
        lambda stream: activation(stream, 2).at(5),
        lambda stream: add_entities(stream, 1),
        lambda stream: add_scenes(stream, [2, 4]),
    ],
)
def test_a_slice_of_a_result_has_the_same_rows(make):
    result = make(AtomSpace().add_stream("abcabd"))
    assert type(result[1:3]) is type(result)
    assert list(result[1:3].table()) == list(result.table())[1:3]
    assert len(result.to_pandas()) == len(result) > 2


def test_entities_hold_their_tokens():
    entities = add_entities(AtomSpace().add_stream("aba"), 1)
    assert "a" in entities and entities[0] in entities
    assert "z" not in entities and "b" not in entities.of("a")

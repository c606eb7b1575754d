"""Counting and selecting without the rows, exactly at any size."""

import numpy as np
import pytest
from helpers import refused

from atomese import AtomSpace, ConceptNode, Glob, ListLink, Token, Variable, Where
from atomese.queries import Different, Less, NumberNode, relations
from atomese.queries.bindings import Bindings

x, y, z = map(Variable, "xyz")
SIZE = 300


def complete_graph(size=SIZE):
    space = AtomSpace()
    nodes = space.add_nodes(ConceptNode, map(str, range(size)))
    space.add_links(ListLink, *(nodes[at] for at in np.divmod(np.arange(size * size), size)))
    return space


def path(length):
    return [ListLink(Variable(str(i)), Variable(str(i + 1))) for i in range(length)]


@pytest.fixture
def rows_made(monkeypatch):
    sizes, take = [], Bindings.take

    def spy(table, rows):
        sizes.append(len(rows))
        return take(table, rows)

    monkeypatch.setattr(Bindings, "take", spy)
    return sizes


@pytest.mark.parametrize("length", [2, 6, 7, 12])
def test_paths_are_counted_exactly_past_64_bits_with_no_more_rows_than_links(length, rows_made):
    space = complete_graph()
    assert space.count(*path(length)) == SIZE ** (length + 1)
    for by in ("0", "1", str(length)):
        assert space.count(*path(length), by=by)["count"].tolist() == [SIZE**length] * SIZE
    assert sum(rows_made) < 20 * length * SIZE**2


def test_a_very_long_path_is_counted():
    assert complete_graph(3).count(*path(150)) == 3**151


def test_products_and_stars_of_different_atoms_are_counted_without_their_rows(rows_made):
    space, leaves = complete_graph(), [Variable(name) for name in "abc"]
    assert space.count(*(Where(Variable(str(i)), type=ConceptNode) for i in range(9))) == SIZE**9
    star = [ListLink(x, leaf) for leaf in leaves]
    assert space.count(*star, Different(*leaves)) == SIZE * SIZE * (SIZE - 1) * (SIZE - 2)
    assert sum(rows_made) < 200 * SIZE**2


@pytest.mark.parametrize("kept", ["0", "3", "6"])
def test_selecting_drops_columns_as_it_goes(kept, rows_made):
    assert len(complete_graph().match(*path(6), select=kept)) == SIZE
    assert sum(rows_made) < 50 * SIZE**2


def test_a_kept_relation_follows_every_write(monkeypatch):
    monkeypatch.setattr(relations, "MANY_ROWS", 1)
    space, counts = complete_graph(2), []
    loop = ListLink(Token("a"), Token("a"))
    for write in (len, space.add, space.remove, space.add):
        write(loop if write is not len else "")
        counts.append(space.count(*path(2)))
    assert counts == [8, 9, 8, 9]


def test_counts_by_a_variable_are_a_table():
    space = AtomSpace()
    space.add_links(ListLink, map(NumberNode, [7, 40, 40]), map(Token, "aab"))
    counts = space.count(ListLink(x, y), by=x)
    assert counts["x"] == [NumberNode(40), NumberNode(7)] and counts[0] == (NumberNode(40), 2)
    assert counts.head(1).to_pandas().to_dict("list") == {"x": [40], "count": [2]}
    assert list(space.count(ListLink(x, Glob("g")), by="g").table()) == [(("a",), 2), (("b",), 1)]
    assert len(space.count(ListLink(x), by=x).to_pandas()) == 0
    assert space.count(ListLink(x, y), where=lambda row: row[y].name == "a") == 2
    with refused(KeyError, "no variable"):
        space.count(ListLink(x, y), by=z)
    with refused(ValueError, "another name"):
        space.count(ListLink(x, Variable("count")), by="count")


def test_less_compares_numbers_by_size_and_is_false_for_nan():
    space = AtomSpace()
    space.add_nodes(NumberNode, [300, 7, 40, float("nan")])
    numbers = Where(x, type=NumberNode), Where(y, type=NumberNode)
    assert sorted(space.match(*numbers, Less(x, y)).table()) == [(7, 40), (7, 300), (40, 300)]
    assert space.count(*numbers, Less(x, y, or_equal=True)) == 6
    assert space.count(numbers[0], Less(NumberNode(10), x)) == 2


def test_a_wrong_comparison_is_refused():
    with refused(ValueError, "no other clause finds 'z'"):
        AtomSpace().match(ListLink(x, y), Different(x, z))
    with refused(ValueError, "is a pattern"):
        Less(x, ListLink(y))
    with refused(ValueError, "compares a variable"):
        Different(x)
    with refused(TypeError, "what Less compares"):
        Less(x, 5)


def test_the_halves_of_a_long_cycle_meet_in_the_middle(rows_made):
    space, size = AtomSpace(), 2000
    nodes = space.add_nodes(ConceptNode, map(str, range(size)))
    for offset in (*range(-10, 0), *range(1, 11)):
        space.add_links(ListLink, nodes, nodes[(np.arange(size) + offset) % size])
    offsets = np.array([1] * 10 + [0] + [1] * 10)
    two_steps = np.convolve(offsets, offsets)
    cycle = *path(3), ListLink(Variable("3"), Variable("0"))
    assert space.count(*cycle) == size * (two_steps @ two_steps)
    first_run = sum(rows_made)
    assert space.count(*cycle) == size * (two_steps @ two_steps)
    assert sum(rows_made) - first_run < 3 * size * 20**2

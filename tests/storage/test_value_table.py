"""Values behave as a dict for each atom would, wherever they lie, and take little room."""

import gc
import pickle
import tracemalloc
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, ListLink, Word
from atomese.atoms.access import writing
from atomese.storage import value_table
from atomese.storage.codes import FIRST_COMPUTED
from atomese.storage.id_set import IdSet
from atomese.support.arrays import ints

IDS = st.lists(st.integers(0, 600) | st.integers(FIRST_COMPUTED, FIRST_COMPUTED + 600), max_size=20)


@given(IDS, st.integers(0, 600), IDS)
def test_a_set_of_ids_agrees_with_a_sorted_list(held, full, asked):
    held = sorted({*held, *range(full)})
    ids = IdSet.of(ints(held))
    ranks, found = ids.ranks(ints(asked))
    assert ids.between().tolist() == held
    assert ids.between(300, FIRST_COMPUTED + 9).tolist() == [
        atom for atom in held if 300 <= atom < FIRST_COMPUTED + 9
    ]
    assert ranks.tolist() == np.searchsorted(held, asked).tolist()
    assert found.tolist() == [atom in held for atom in asked]
    assert list(map(ids.rank_of, asked)) == np.where(found, ranks, -1).tolist()


KEYS = ["k", "j", Word("key")]
KINDS = [
    lambda n: n / 3,
    lambda n: n - 5,
    lambda n: n % 2 == 0,
    lambda n: f"s{n % 7}",
    lambda n: (n / 3, 0.5),
    lambda n: (n / 2, 0.5),
    lambda n: (n, 1, 2),
    lambda n: (n, "mixed"),
    lambda n: Word(str(n)),
]


class Trial:
    """Random changes to a space, and to a dict of dicts."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.space = AtomSpace()
        self.space.add_nodes(Word, map(str, range(30)))
        self.space.add_stream(["x"] * 6, "s", level=Word)
        self.terms = [pickle.loads(pickle.dumps(atom)) for atom in self.space]
        self.model = {term: {} for term in self.terms}

    def some(self, terms):
        return self.random.choices(terms, k=self.random.choice([1, 2, 8, 60]))

    def set_one(self):
        term, key = self.random.choice(self.terms), self.random.choice(KEYS)
        value = self.random.choice(KINDS)(self.random.randrange(20))
        self.space[term].values[key] = self.model[term][key] = value

    def set_many(self):
        terms, key = self.some(self.terms), self.random.choice(KEYS)
        kinds = self.random.choices(KINDS, k=self.random.choice([1, 1, 2]))
        values = [self.random.choice(kinds)(self.random.randrange(20)) for _ in terms]
        as_array = len(kinds) == 1 and kinds[0] in KINDS[:7] and self.random.random() < 0.7
        self.space.add(terms).set_values(key, np.array(values) if as_array else values)
        for term, value in zip(terms, values, strict=True):
            self.model[term][key] = value

    def delete(self):
        term, key = self.random.choice(self.terms), self.random.choice(KEYS)
        assert self.space[term].values.pop(key, None) == self.model[term].pop(key, None)

    def remove_and_add_again(self):
        terms = self.some([ListLink(), *self.terms[:30]])
        atoms = self.space.add(terms)
        self.space.remove(atoms[0] if len(terms) == 1 else atoms)
        self.space.add(self.terms)
        self.model.update({term: {} for term in terms if term in self.model})

    def renew_the_stream(self):
        self.space.remove_stream("s")
        self.space.add_stream(["x"] * 6, "s", level=Word)
        self.model.update({term: {} for term in self.terms[30:] if term != Word("x")})

    def change(self):
        steps = [self.set_one, self.set_one, self.set_many, self.set_many, self.delete]
        self.random.choice([*steps, self.remove_and_add_again])()

    def saved_model(self):
        return {term: dict(values) for term, values in self.model.items()}

    def fail(self):
        @writing
        def work(space):
            for _ in range(4):
                self.change()
            raise KeyboardInterrupt

        before = self.saved_model()
        with suppress(KeyboardInterrupt):
            work(self.space)
        self.model = before

    def in_a_frame(self):
        parent, before = self.space, self.saved_model()
        self.space = parent.frame()
        for _ in range(4):
            self.change()
        changed = {term for term in before if held(before[term]) != held(self.model[term])}
        assert set(self.space.changes().revalued) == changed
        self.check(parent, before)
        if self.random.random() < 0.5:
            self.space.keep()
        else:
            self.model = before
        self.space = parent

    def replace_by_twin(self):
        merged = AtomSpace()
        merged.merge(self.space)
        merged.merge(self.space)
        twins = [merged, pickle.loads(pickle.dumps(self.space)), self.space.copy(self.terms)]
        self.space = self.random.choice(twins)

    def check(self, space, model):
        atoms = [space[term] for term in self.terms]
        assert [held(atom.values) for atom in atoms] == list(map(held, model.values()))
        at_once = space._store.values_of_each(ints([atom._id for atom in atoms]))
        assert list(map(held, at_once)) == list(map(held, model.values()))
        key = self.random.choice(KEYS)
        wanted = [values.get(key) for values in model.values()]
        assert [atom.values.get(key) for atom in atoms] == wanted
        at = self.some(range(len(atoms)))
        found = space._array_of(ints([atoms[i]._id for i in at])).get_values(key)
        if isinstance(found, np.ndarray):
            found = [tuple(row) for row in found] if found.ndim > 1 else found.tolist()
        assert found == [wanted[i] for i in at]


def held(values):
    return {key: repr(value) for key, value in values.items()}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.usefixtures("compiled")
def test_values_agree_with_dicts(seed, monkeypatch):
    monkeypatch.setattr(value_table, "_FEWEST_IN_COLUMN", 3)
    monkeypatch.setattr(value_table, "_LOOSE_COST", 4)
    monkeypatch.setattr(value_table, "_LEAST_ALLOWANCE", 10)
    trial = Trial(seed)
    rare = [trial.fail, trial.in_a_frame, trial.replace_by_twin, trial.renew_the_stream]
    for _ in range(80):
        trial.random.choice([trial.change] * 12 + rare)()
        trial.check(trial.space, trial.model)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "u1", "i8", "?"])
@pytest.mark.parametrize("rows", [2, 500])
def test_a_matrix_comes_back_as_it_was_given(dtype, rows):
    atoms = AtomSpace().add_nodes(Word, map(str, range(rows)))
    matrix = (np.arange(rows * 3).reshape(rows, 3) % 200 / 3).astype(dtype)
    given = matrix.copy()
    atoms.set_values("v", given)
    given[:] = 0
    atoms.get_values("v")[:] = 0
    for found in (atoms.get_values("v"), pickle.loads(pickle.dumps(atoms)).get_values("v")):
        assert np.array_equal(found, matrix) and found.dtype == matrix.dtype.newbyteorder("=")
    assert atoms[1].values["v"] == tuple(matrix[1].tolist())


def test_a_default_fills_a_row_and_unequal_vectors_come_as_a_list():
    atoms = AtomSpace().add_nodes(Word, list("abc"))
    atoms[:2].set_values("v", np.ones((2, 2), np.float32))
    assert atoms.get_values("v") == [(1.0, 1.0), (1.0, 1.0), None]
    filled = atoms.get_values("v", np.nan)
    assert filled.dtype == np.float32 and np.isnan(filled[2]).all()
    atoms[2].values["v"] = [1.0]
    assert atoms.get_values("v") == [(1.0, 1.0), (1.0, 1.0), (1.0,)]
    with refused(ValueError, "2 values for 3 atoms"):
        atoms.set_values("v", np.ones((2, 3)))


@pytest.mark.usefixtures("compiled")
@pytest.mark.parametrize("step", [1, 2, 7])
def test_single_reads_find_each_value_of_a_long_column(step):
    atoms = AtomSpace().add_nodes(Word, map(str, range(3000)))
    atoms[100::step].set_values("k", range(100, 3000, step))
    assert [atom.values["k"] for atom in atoms[100::step]] == list(range(100, 3000, step))
    with refused(KeyError):
        atoms[99].values["k"]
    assert sum("k" in atom.values for atom in atoms) == len(atoms[100::step])


def test_a_string_that_was_replaced_or_removed_is_not_saved():
    space = AtomSpace()
    atoms = space.add_nodes(Word, map(str, range(1000)))
    atoms.set_values("note", ["secret", "private", *["plain"] * 998])
    atoms[0].values["note"] = 1
    space.remove(atoms[1])
    assert b"secret" not in pickle.dumps(space) and b"private" not in pickle.dumps(space)


def test_a_merge_is_refused_where_columns_disagree():
    spaces = [AtomSpace(), AtomSpace()]
    for last, space in enumerate(spaces):
        space.add_stream("ab" * 200, "s").instances().set_values("k", [0] * 399 + [last])
    with refused(ValueError, "has 0 here and 1 there"):
        spaces[0].merge(spaces[1])


def one_by_one(atoms, values):
    for atom, value in zip(atoms, values, strict=True):
        atom.values["k"] = value


@pytest.mark.slow
@pytest.mark.usefixtures("compiled")
@pytest.mark.parametrize(
    ("step", "shape", "write", "most"),
    [
        (1, (), None, 10),
        (50, (), None, 12),
        (1, (), one_by_one, 16),
        (10, (32,), None, 132),
        (10, (32,), one_by_one, 192),
    ],
)
def test_values_take_little_more_than_their_array(step, shape, write, most):
    atoms = AtomSpace().add_nodes(Word, map(str, range(200_000)))[::step]
    values = np.random.default_rng(0).random((len(atoms), *shape), dtype=np.float32)
    write = write or (lambda atoms, values: atoms.set_values("k", values))
    write(AtomSpace().add_nodes(Word, atoms[:40_000].names), values[:40_000])  # Loads kernels.
    atoms[0].increment()  # Opens the fast path, which makes room in the table.
    tracemalloc.start()
    write(atoms, values if shape else values.astype(float))
    gc.collect()
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used <= most * len(atoms) and np.array_equal(atoms.get_values("k"), values)

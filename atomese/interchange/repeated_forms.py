"""Reading a dump by columns, where its forms differ only in their strings and numbers.

Take the strings and the numbers out of a form, and what is left is its *shape*. A dump of millions
of forms has a few shapes. So the ordinary reader parses one specimen of each shape, in which the
strings and numbers say where they stand, and NumPy repeats the result for all the forms. This file
knows no grammar and reports no fault: it declines a block, which the ordinary reader then takes.
"""

import re
from collections.abc import Callable, Sequence
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np

from atomese.interchange import sexpr_syntax as syntax
from atomese.interchange.pending_atoms import COUNT, PendingAtoms
from atomese.interchange.sexpr_syntax import Misread
from atomese.support.arrays import Ints, alike, ints, numbered, offsets_of, ranges
from atomese.support.vocabulary import Vocabulary

_STRING, _NUMBERS = "\x01", "\x02"  # In a shape, these mark the places that were emptied.
_STRING_OR_COMMENT = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"|;[^\r\n]*+', re.DOTALL)
# Starting at the space spares the search most of the places where it would fail.
_NUMBER_LIST = re.compile(r" (?=[-+.0-9])(?:(?<=\(FloatValue )|(?<=\([sc]tv ))([-+.0-9e ]++)(?=\))")
# With no bare word in a shape, each name and each number of its specimen is one of ours.
_PLAIN_SHAPE = re.compile(rf"(?:\([A-Za-z][\w!-]*+|[\s){_STRING}{_NUMBERS}])*+")
_PLACE = re.compile(rf"{_STRING}|(\w+){_NUMBERS}")
_FORMS_FOR_A_SPECIMEN = 8  # With fewer forms for each new shape, the ordinary reader is quicker.

# The columns of a template's tables. A part is a link from 0 up or a node from -1 down.
NODE_TYPE, NODE_STRING = range(2)
LINK_TYPE, LINK_RANK, LINK_ARITY = range(3)
OWNER, KEY_TYPE, KEY_STRING, VALUE_KIND, VALUE_PLACE, VALUE_LENGTH = range(6)
# The kinds of value. The key of a truth value is not an atom, but the word in KEY_TYPE.
NUMBERS, TRUTH, STRING, STRINGS = range(4)


class _Irregular(Exception):
    """A block cannot be read by columns."""


class _Template(NamedTuple):
    """What each form of a shape adds. Places and parts are counted from the form's first."""

    strings: int
    number_lists: int
    nodes: Ints
    links: Ints
    members: Ints
    values: Ints


class _Block(NamedTuple):
    """Some forms, taken apart."""

    templates: list[_Template]
    shapes: Ints  # Each form's template.
    strings: list[str]
    number_lists: list[str]

    def firsts(self, size_of: Callable[[_Template], int]) -> Ints:
        """Return the number of each form's first string, node or other thing, in the block."""
        return offsets_of(ints(list(map(size_of, self.templates)))[self.shapes])

    def rows(self, table_of: Callable[[_Template], Ints]) -> tuple[Ints, Ints]:
        """Repeat a table for each form, in the text's order. Also give each row's form."""
        tables = list(map(table_of, self.templates))
        sizes = ints(list(map(len, tables)))
        chosen = ranges(offsets_of(sizes)[self.shapes], sizes[self.shapes])
        forms = np.repeat(np.arange(len(self.shapes)), sizes[self.shapes])
        return np.concatenate(tables)[chosen], forms


class RepeatedForms:
    """Adds to `pending` just what the ordinary reader would, in the same order.

    `read_specimen` is that reader, and `key_of` gives the key that a node's type and name mean.
    """

    def __init__(
        self,
        pending: PendingAtoms,
        read_specimen: Callable[[str], PendingAtoms],
        key_of: Callable[[str, str], object],
    ) -> None:
        self._pending = pending
        self._read_specimen = read_specimen
        self._key_of = key_of
        self._labels = Vocabulary[str]()  # The types, and the words of truth values.
        self._templates: dict[str, _Template] = {}

    def read(self, text: str, start: int, opening: str) -> bool:
        """Read whole forms that stand at `start` of their source, or else add no atom.

        `opening` is the line break, the indentation and the `(` with which the forms begin.
        """
        try:
            block = self._taken_apart(text, opening)
            origins = offsets_of([len(form) + len(opening) for form in text.split(opening)])
            if len(origins) - 1 != len(block.shapes):  # A string holds what looks like a start.
                raise _Irregular
            rows, forms = block.rows(lambda template: template.values)
            keys, values = self._values(block, rows, forms)
        except (_Irregular, Misread):
            return False
        origins[1:] -= 1  # A form starts at the parenthesis with which `opening` ends.
        parts_of = self._add_atoms(block, start + origins)
        self._pending.annotate_each(parts_of(rows[:, OWNER], forms).tolist(), keys, values)
        return True

    def _taken_apart(self, text: str, opening: str) -> _Block:
        if _STRING in text or _NUMBERS in text or syntax.NOTE in text:
            raise _Irregular
        pieces = _STRING_OR_COMMENT.split(text)
        strings = pieces[1::2]  # A comment gives None.
        pieces[1::2] = ["" if string is None else _STRING for string in strings]
        strings = [string for string in strings if string is not None]
        if "\\" in text:
            strings = [
                syntax.unquoted(f'"{each}"', 0) if "\\" in each else each for each in strings
            ]
        pieces = _NUMBER_LIST.split("".join(pieces))
        emptied = _NUMBERS.join(pieces[::2])
        if not emptied.startswith("("):
            raise _Irregular
        shapes, numbers = numbered(emptied[1:].split(opening))
        new_shapes = [shape for shape in shapes if shape not in self._templates]
        if len(new_shapes) * _FORMS_FOR_A_SPECIMEN > len(numbers):
            raise _Irregular
        for shape in new_shapes:
            self._templates[shape] = self._template("(" + shape)
        return _Block([self._templates[shape] for shape in shapes], numbers, strings, pieces[1::2])

    def _template(self, shape: str) -> _Template:
        if not _PLAIN_SHAPE.fullmatch(shape):
            raise _Irregular
        specimen = self._read_specimen(_specimen_of(shape))
        atoms = specimen.atoms
        label = self._labels.add
        nodes = [(label(type), int(name)) for type, name in atoms.node_keys]
        links = [
            (label(type), atoms.rank_of(link), len(members))
            for link, (type, members) in enumerate(atoms.links())
        ]
        entries = zip(specimen.owners, specimen.keys, specimen.values, strict=True)
        values = [self._value_row(*entry, specimen) for entry in entries]
        return _Template(
            strings=shape.count(_STRING),
            number_lists=shape.count(_NUMBERS),
            nodes=ints(nodes).reshape(-1, 2),
            links=ints(links).reshape(-1, 3),
            members=ints(atoms.members),
            values=ints(values).reshape(-1, 6),
        )

    def _value_row(self, owner: int, key: Any, value: Any, specimen: PendingAtoms) -> list[int]:
        if isinstance(key, str):
            return [owner, self._labels.add(key), 0, TRUTH, int(value[0]), len(value)]
        if key.number >= 0:  # The key is a link.
            raise _Irregular
        key_type, key_name = specimen.loose.node_keys[~key.number]
        row = [owner, self._labels.add(key_type), int(key_name)]
        if type(value) is float:
            return [*row, NUMBERS, int(value), 0]
        if type(value) is str:
            return [*row, STRING, int(value), 0]
        if type(value) is tuple and set(map(type, value)) == {str}:
            return [*row, STRINGS, int(value[0]), len(value)]
        raise _Irregular

    def _values(self, block: _Block, rows: Ints, forms: Ints) -> tuple[list[Any], list[Any]]:
        """Return the key and the value of each row."""
        first_strings = block.firsts(lambda template: template.strings)[forms]
        first_numbers = block.firsts(lambda template: template.number_lists)[forms]
        is_truth = rows[:, VALUE_KIND] == TRUTH
        name_numbers = np.zeros(len(rows), np.int64)
        key_places = (first_strings + rows[:, KEY_STRING])[~is_truth]
        key_names, name_numbers[~is_truth] = numbered(_picked(block.strings, key_places))
        keys = np.empty(len(rows), object)
        values = np.empty(len(rows), object)
        columns = rows[:, [KEY_TYPE, VALUE_KIND, VALUE_LENGTH]].T
        for same in alike(name_numbers, *columns):
            label, kind, length = columns[:, same[0]].tolist()
            key: object = self._labels[label]
            if kind != TRUTH:
                key = self._key_of(self._labels[label], key_names[name_numbers[same[0]]])
            places = rows[same, VALUE_PLACE]
            column: list[Any]
            if kind in (NUMBERS, TRUTH):
                column = _numbers(_picked(block.number_lists, first_numbers[same] + places), length)
            elif kind == STRING:
                column = _picked(block.strings, first_strings[same] + places)
            else:
                starts = (first_strings[same] + places).tolist()
                column = [tuple(block.strings[start : start + length]) for start in starts]
            if key is COUNT and (set(map(type, column)) != {int} or ints(column).min() < 0):
                raise _Irregular
            keys[same] = np.fromiter([key], object)  # Thus NumPy does not unpack a tuple.
            values[same] = np.fromiter(column, object, len(column))
        return keys.tolist(), values.tolist()

    def _add_atoms(self, block: _Block, origins: Ints) -> Callable[[Ints, Ints], Ints]:
        """Add the atoms, and return what turns the parts of given forms into pending parts."""
        atoms = self._pending.atoms
        rows, forms = block.rows(lambda template: template.nodes)
        places = block.firsts(lambda template: template.strings)[forms] + rows[:, NODE_STRING]
        types = self._labels.spell(rows[:, NODE_TYPE])
        nodes = self._pending.nodes(types, _picked(block.strings, places))
        first_nodes = block.firsts(lambda template: len(template.nodes))
        first_links = block.firsts(lambda template: len(template.links)) + len(atoms.link_types)

        def parts_of(parts: Ints, forms: Ints) -> Ints:
            found: Ints = first_links[forms] + parts
            is_node = parts < 0
            found[is_node] = nodes[first_nodes[forms[is_node]] + ~parts[is_node]]
            return found

        members = parts_of(*block.rows(lambda template: template.members))
        rows, forms = block.rows(lambda template: template.links)
        types = self._labels.spell(rows[:, LINK_TYPE])
        atoms.add_links(types, members, rows[:, LINK_ARITY], rows[:, LINK_RANK], origins[forms])
        return parts_of


def _specimen_of(shape: str) -> str:
    """Fill each place of a shape with its own number among the strings, or the number lists."""
    strings = count()
    number_lists = count()

    def filling(place: re.Match[str]) -> str:
        word = place[1]
        if word is None:
            return f'"{next(strings)}"'
        return word + f" {next(number_lists)}" * syntax.TRUTH_ARITIES.get(word, 1)

    return _PLACE.sub(filling, shape)


def _picked(texts: Sequence[str], places: Ints) -> list[str]:
    return list(map(texts.__getitem__, places.tolist()))


def _numbers(lists: list[str], length: int) -> list[Any]:
    """Read lists of numbers that have a length. If that is 0, a list of one number is a scalar."""
    try:
        joined = " ".join(lists)
        words = joined.split(" ")
        widths = {spaces + 1 for spaces in set(map(str.count, lists, repeat(" ")))}
        width = widths.pop()
        if not widths and length in (0, width) and "e0" not in joined and "" not in words:
            floats = list(map(float, words))
            if width == 1:
                return floats
            return list(zip(*(floats[place::width] for place in range(width)), strict=True))
        # The rest are mostly counts, which repeat.
        texts, which = numbered(lists)
        tuples = list(map(syntax.plain_numbers, texts))
    except ValueError:
        raise _Irregular from None
    if length and set(map(len, tuples)) != {length}:
        raise _Irregular
    values = [each[0] if len(each) == 1 else each for each in tuples]
    return list(map(values.__getitem__, which.tolist()))

"""The types, names and members of a run of atoms, read one atom at a time."""

from typing import Any

from numpy.typing import NDArray


class Structure:
    """Atom `i` has the type `types[i]`, and the content `words[offsets[i]:offsets[i + 1]]`.

    The methods read through memoryviews, which give Python ints in a third of NumPy's time.
    """

    def __init__(self, types: NDArray[Any], offsets: NDArray[Any], words: NDArray[Any]) -> None:
        self._set_columns(types, offsets, words)

    def _set_columns(self, types: NDArray[Any], offsets: NDArray[Any], words: NDArray[Any]) -> None:
        self.types = types
        self.offsets = offsets
        self.words = words
        self.columns = types, offsets, words
        self.type_view = types.data
        self.offset_view = offsets.data
        self.word_view = words.data

    def type_of(self, atom: int) -> int:
        return self.type_view[atom]

    def name_of(self, atom: int) -> str:
        return self._content(atom).tobytes().rstrip(b"\xff").decode()

    def members_of(self, atom: int) -> list[int]:
        return self._content(atom).tolist()

    def _content(self, atom: int) -> memoryview:
        return self.word_view[self.offset_view[atom] : self.offset_view[atom + 1]]

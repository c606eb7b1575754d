"""The types, names and members of a run of atoms, read one atom at a time."""

from typing import Any

from numpy.typing import NDArray

from atomese.storage.codes import LINK


class Structure:
    """Atom `i` has the type `types[i]`, and the content `words[offsets[i]:offsets[i + 1]]`.

    The methods read through memoryviews, which give Python ints in a third of NumPy's time.
    """

    def __init__(self, types: NDArray[Any], offsets: NDArray[Any], words: NDArray[Any]) -> None:
        self._set_columns(types, offsets, words)

    def _set_columns(self, types: NDArray[Any], offsets: NDArray[Any], words: NDArray[Any]) -> None:
        self.types, self.offsets, self.words = types, offsets, words
        self._types, self._offsets, self._words = types.data, offsets.data, words.data

    def type_of(self, atom: int) -> int:
        return self._types[atom]

    def name_of(self, atom: int) -> str:
        return self.name_if_node(atom) or ""

    def name_if_node(self, atom: int) -> str | None:
        if self._types[atom] & LINK:
            return None
        offsets = self._offsets
        return self._words[offsets[atom] : offsets[atom + 1]].tobytes().rstrip(b"\xff").decode()

    def members_of(self, atom: int) -> list[int]:
        offsets = self._offsets
        return self._words[offsets[atom] : offsets[atom + 1]].tolist()

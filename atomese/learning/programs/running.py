"""Evaluating checked programs over a text."""

from collections import OrderedDict
from typing import Any

import numpy as np

from atomese.atoms.terms import Term
from atomese.errors import AtomeseTypeError
from atomese.learning.programs.gaps import Gaps
from atomese.learning.programs.language import PRIMITIVES, Kind
from atomese.support.arrays import Flags

_CACHE_BYTES = 1 << 27
_DTYPES = {Kind.SIGNAL: np.dtype(np.float64), Kind.CUTS: np.dtype(np.bool_)}


class Interpreter:
    """Runs programs over one text, and keeps the values of the subtrees used most recently."""

    def __init__(self, gaps: Gaps) -> None:
        self.gaps = gaps
        self._values: OrderedDict[Term, Any] = OrderedDict()
        self._capacity = min(_CACHE_BYTES // (8 * len(gaps) + 1), 4096)

    def cuts(self, program: Term) -> Flags:
        """Tell after which symbols a program cuts."""
        return self.gaps._after_symbols(self.value(program, Kind.CUTS))

    def value(self, term: Term, kind: Kind) -> Any:
        """Return a term's value as the given kind, which it must fit."""
        if not term.type.is_link:
            constant = PRIMITIVES[term.type].function(term.name)
            return np.broadcast_to(constant, len(self.gaps)) if kind is Kind.SIGNAL else constant
        value = self._values.pop(term, None)  # Putting it back makes it the most recent.
        if value is None:
            value = self._computed(term)
        self._values[term] = value
        if len(self._values) > self._capacity:
            self._values.popitem(last=False)
        return value

    def _computed(self, term: Term) -> Any:
        primitive = PRIMITIVES[term.type]
        size = len(self.gaps)
        arguments = list(map(self.value, term.out, primitive.slots(len(term.out))))
        with np.errstate(all="ignore"):
            value = primitive.function(self.gaps, *arguments)
        dtype = _DTYPES.get(primitive.output)
        if dtype is None:
            return value
        has_every_gap = isinstance(value, np.ndarray) and value.shape == (size,)
        if not (has_every_gap and np.can_cast(value.dtype, dtype)):
            raise AtomeseTypeError(
                f"{term.type} must return an array of {dtype} with one entry for each of the "
                f"{size:,} gaps, not {np.shape(value)} of {getattr(value, 'dtype', type(value))}"
            )
        value = value.astype(dtype, copy=False)
        value.flags.writeable = False  # Other programs share it.
        return value

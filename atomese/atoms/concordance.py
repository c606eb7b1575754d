"""A token's occurrences in context."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from atomese.arrays import Ints, distinct, ints
from atomese.atoms import chains, resolve
from atomese.atoms.atom import Atom
from atomese.atoms.printing import clip, counted, visible
from atomese.atoms.stream import Stream
from atomese.atoms.terms import Term
from atomese.atoms.types import Token
from atomese.checks import integer, wrong_type
from atomese.errors import AtomeseIndexError, AtomeseValueError
from atomese.storage.codes import EVALUATION_LINK, FIRST_COMPUTED, MISSING, TOKEN_LINK
from atomese.storage.positions import LABEL, split_ids
from atomese.storage.state import reading
from atomese.tables import Shown

if TYPE_CHECKING:
    from atomese.atoms.space import AtomSpace

_SHOWN = 10


class Occurrence(NamedTuple):
    """One place in a stream. The contexts are strings at the level Token, and tuples elsewhere."""

    stream: str
    position: int
    left: str | tuple[str, ...]
    token: str
    right: str | tuple[str, ...]
    instance: Atom

    def sides(self) -> tuple[str, str]:
        """Return the left and the right context as text, with invisible characters escaped."""
        if isinstance(self.left, str) and isinstance(self.right, str):
            return visible(self.left), visible(self.right)
        return visible(" ".join((*self.left, ""))), visible(" ".join(("", *self.right)))

    def __repr__(self) -> str:
        left, right = self.sides()
        return clip(f"{left}[{visible(self.token)}]{right}")


class Concordance(Shown, Sequence[Occurrence]):
    """The occurrences of one token, in the order of the streams. Each is read when asked for."""

    def __init__(self, space: "AtomSpace", streams: Ints, indexes: Ints, width: int) -> None:
        self._space, self._streams, self._indexes = space, streams, indexes
        self._width = integer("width", width, 0, 2**31)

    def __len__(self) -> int:
        return len(self._streams)

    @overload
    def __getitem__(self, index: int) -> Occurrence: ...
    @overload
    def __getitem__(self, index: slice) -> "Concordance": ...
    def __getitem__(self, index: int | slice) -> "Occurrence | Concordance":
        if isinstance(index, slice):
            return Concordance(self._space, self._streams[index], self._indexes[index], self._width)
        if not -len(self) <= integer("an index", index, -(2**63)) < len(self):
            raise AtomeseIndexError(f"there are only {counted(len(self), 'occurrence')}")
        stream, at = Stream(self._space, self._streams.item(index)), self._indexes.item(index)
        before, instance = min(at, self._width), stream[at]
        tokens = stream[at - before : at + self._width + 1].tokens()
        join = "".join if stream.level is Token else tuple
        left, right = join(tokens[:before]), join(tokens[before + 1 :])
        return Occurrence(stream.name, at, left, tokens[before], right, instance)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # Ids do not survive a snapshot.

    def __repr__(self) -> str:
        shown = list(self[:_SHOWN])
        lefts = [each.sides()[0][-36:] for each in shown]
        margin = max(map(len, lefts), default=0)
        lines = [
            clip(f"{left:>{margin}}[{visible(each.token)}]{each.sides()[1]}", 80)
            for left, each in zip(lefts, shown, strict=True)
        ]
        return "\n".join([counted(len(self), "occurrence"), *lines, *["…"] * (len(self) > _SHOWN)])


def _check_token(token: object) -> Term:
    if not isinstance(token, Term) or not token.type.is_a(Token):
        raise wrong_type("the token", "a str or a token such as Word('the')", token)
    return token


@reading
def in_stream(stream: Stream, token: str | Term, width: int) -> Concordance:
    term = stream.level(token) if isinstance(token, str) else _check_token(token)
    found = (stream.token_atoms().ids == resolve.find(stream.store, term)).nonzero()[0]
    indexes = stream.indexes()
    nodes = np.full_like(found, stream.node)
    return Concordance(stream.space, nodes, indexes.start + indexes.step * found, width)


@reading
def in_space(space: "AtomSpace", token: Term, width: int) -> Concordance:
    store, level = space.store, _check_token(token).type
    atom = resolve.find(store, token)
    links = store.incoming_of(atom, (TOKEN_LINK,), 1) if atom != MISSING else ints([])
    computed = links[links >= FIRST_COMPUTED]
    streams, indexes = store.positions.places(split_ids(computed - LABEL)[0])
    irregular = chains.irregular_streams(store)
    regular = ~np.isin(streams, irregular) & store.is_alive(streams)
    places = [streams[regular] << 32 | indexes[regular]]
    if len(irregular) and len(links):
        steps = store.incoming(store.member(links, 0), (EVALUATION_LINK,))[1]
        near = np.isin(irregular, np.concatenate([streams, store.member(steps, 0)]))
        for node in irregular.tolist():
            if near[irregular.searchsorted(node)] or not len(chains.steps_of(store, node)[0]):
                found = (chains.read_chain(store, node).tokens == atom).nonzero()[0]
                places.append(node << 32 | found)
    ordered = distinct(np.concatenate(places))
    if not len(ordered) and not any(s.level is level for s in space.streams.values()):
        raise AtomeseValueError(
            f"no stream of {level}s is stored, so occurrences are unknown; the space holds "
            f"{space.summary()}. add_stream stores positions, and observe only counts"
        )
    return Concordance(space, ordered >> 32, ordered & 0xFFFFFFFF, width)

"""Putting a line break in the place of a token that is to be removed from the middle of a stream.

A gap would leave the stream unreadable, and joining the neighbours would make up a pair that the
text never had. No statistic or search reads across a line break.
"""

from collections.abc import Container, Iterator
from itertools import pairwise

import numpy as np

from atomese.atoms.alphabet import LINE_BREAKS, is_numeric
from atomese.atoms.types import TYPE_OF_CODE
from atomese.storage.codes import EVALUATION_LINK, LINK, TOKEN_INSTANCE, TOKEN_LINK
from atomese.storage.positions import instance_name, parse_instance_name
from atomese.storage.store import Store
from atomese.streams.steps import Steps, steps_among
from atomese.streams.timestamps import TICK_KEY
from atomese.support.arrays import Ints, alike, among, distinct, ints


def stand_in_for(store: Store, ids: Ints) -> None:
    """Link line breaks beside the instances of the tokens among `ids`, which the caller removes.

    Integers and bytes have no line break, so they leave a gap. So does an instance that is itself
    among `ids`. Call this under `writing`.
    """
    nodes = ids[store.types(ids) & LINK == 0]
    for same_type in alike(store.types(nodes)):
        tokens = distinct(nodes[same_type])
        kind = TYPE_OF_CODE[store.type_of(tokens.item(0))]
        if kind.is_level and not is_numeric(kind) and LINE_BREAKS.isdisjoint(store.names(tokens)):
            instances = store.member(store.incoming(tokens, (TOKEN_LINK,), 1)[1], 0)
            _add_breaks(store, kind._code, distinct(instances[~among(instances, nodes)]))


def _add_breaks(store: Store, level: int, instances: Ints) -> None:
    names = {}
    for atom, name in zip(instances.tolist(), store.names(instances), strict=True):
        parsed = parse_instance_name(name)
        if parsed is not None:
            _, stream_name, index = parsed
            names[atom] = instance_name("\n", stream_name, index)
    steps = steps_among(store, distinct(store.incoming(ints(list(names)), (EVALUATION_LINK,))[1]))
    stretches = list(_inner_stretches(steps, names))
    if not stretches:
        return

    replaced = [atom for _, path in stretches for atom in path[1:-1]]
    breaks = store.add_nodes(TOKEN_INSTANCE, [names[atom] for atom in replaced])
    line_break = store.add_node(level, "\n")
    store.add_links(TOKEN_LINK, np.column_stack([breaks, np.full_like(breaks, line_break)]))
    break_of = dict(zip(replaced, breaks.tolist(), strict=True))
    rows = [
        (stream, break_of.get(left, left), break_of.get(right, right))
        for stream, path in stretches
        for left, right in pairwise(path)
    ]
    store.add_links(EVALUATION_LINK, np.array(rows, np.int64))

    # Every instance of a timed stream needs a time. The removed one's must go too, so a break
    # takes that of the instance before it.
    earlier = ints([path[0] for _, path in stretches for _ in path[1:-1]])
    ticks = store.value_list(TICK_KEY, earlier)
    timed = [at for at, tick in enumerate(ticks) if tick is not None]
    store.set_column(TICK_KEY, breaks[ints(timed)], [ticks[at] for at in timed])


def _inner_stretches(steps: Steps, going: Container[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield each stream and path that leads from an instance that stays to the next that does.

    Instances that go from either end of a stream are on no such path, and need no break.
    """
    rows = np.column_stack([steps.labels, steps.lefts, steps.rights]).tolist()
    following = {left: right for _, left, right in rows if left in going}
    for stream, left, right in rows:
        if left in going:
            continue
        path = [left, right]
        while path[-1] in following:
            path.append(following.pop(path[-1]))  # Popping ends the walk in a cycle too.
        if path[-1] not in going:
            yield stream, path

"""Putting a line break in the place of a token that is to be removed from the middle of a stream.

A gap would leave the stream unreadable, and joining the neighbours would make up a pair that the
text never had. No statistic or search reads across a line break.
"""

from collections.abc import Container, Iterator
from itertools import pairwise

import numpy as np

from atomese.atoms.alphabet import LINE_BREAKS, is_numeric
from atomese.atoms.types import TYPE_OF_CODE
from atomese.storage.codes import EVALUATION_LINK, LINK, MISSING, TOKEN_INSTANCE, TOKEN_LINK
from atomese.storage.store import Store
from atomese.streams.layers import WORD
from atomese.streams.linked import token_of
from atomese.streams.steps import Steps, steps_among
from atomese.streams.timestamps import TICK_KEY
from atomese.support.arrays import Ints, alike, among, distinct, ints


def stand_in_for(store: Store, ids: Ints, spellers: Ints) -> None:
    """Link line breaks beside the instances of tokens. The caller removes `ids` and `spellers`.

    Integers and bytes have no line break, so they leave a gap. So does an instance that is itself
    among `ids`. Call this under `writing`.
    """
    nodes = ids[store.types(ids) & LINK == 0]
    for same_type in alike(store.types(nodes)):
        tokens = distinct(nodes[same_type])
        kind = TYPE_OF_CODE[store.type_of(tokens.item(0))]
        if not kind.is_level or is_numeric(kind):
            continue
        instances = store.member(store.incoming(tokens, (TOKEN_LINK,), 1)[1], 0)
        instances = distinct(instances[~among(instances, ids)])
        line_breaks = LINE_BREAKS.difference(store.names(tokens))
        if not (len(instances) and line_breaks):
            continue
        line_break = min(line_breaks)  # This is a newline, unless that is to go too.
        is_going = among(instances, spellers)
        _add_breaks(store, kind._code, line_break, instances[is_going])
        _relabel(store, kind._code, line_break, instances[~is_going], tokens)


def _label(store: Store, level: int, line_break: str, instances: Ints) -> None:
    token = store.add_node(level, line_break)
    store.add_links(TOKEN_LINK, np.column_stack([instances, np.full_like(instances, token)]))


def _relabel(store: Store, level: int, line_break: str, instances: Ints, tokens: Ints) -> None:
    """Make line breaks of the instances that stay, since their names do not spell their tokens."""
    if not len(instances):
        return
    steps = _steps_at(store, instances)
    linked = instances[among(instances, np.append(steps.lefts, steps.rights))]
    own_tokens = ints([token_of(store, instance) for instance in linked.tolist()])
    linked = linked[among(own_tokens, tokens)]
    if len(linked):
        _label(store, level, line_break, linked)
        store.delete_column(WORD, linked)


def _steps_at(store: Store, instances: Ints) -> Steps:
    return steps_among(store, distinct(store.incoming(instances, (EVALUATION_LINK,))[1]))


def _names_of_breaks(store: Store, line_break: str, replaced: Ints) -> list[str]:
    """Give each break the name of the instance that it replaces, but for the part before `@`."""
    names: dict[str, None] = {}
    for old in store.names(replaced):
        name = f"{line_break}@{old.rpartition('@')[2]}"
        # Names that were given by hand, such as "a@1" and "b@1", may differ in nothing else.
        while name in names or store.find_node(TOKEN_INSTANCE, name) != MISSING:
            name = line_break + name
        names[name] = None
    return list(names)


def _add_breaks(store: Store, level: int, line_break: str, instances: Ints) -> None:
    stretches = list(_inner_stretches(_steps_at(store, instances), set(instances.tolist())))
    if not stretches:
        return

    replaced = [atom for _, path in stretches for atom in path[1:-1]]
    breaks = store.add_nodes(TOKEN_INSTANCE, _names_of_breaks(store, line_break, ints(replaced)))
    _label(store, level, line_break, breaks)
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

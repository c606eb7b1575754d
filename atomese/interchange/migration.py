"""Bringing a loaded space up to date with what this release expects."""

from atomese.atoms.atom import Atom
from atomese.atoms.numerals import number_name
from atomese.atoms.terms import detached
from atomese.atoms.types import NumberNode
from atomese.atoms.values import same_value
from atomese.spaces.space import AtomSpace


def respell_numbers(space: AtomSpace) -> None:
    """Give NumberNodes their canonical names, which format 1 did not require.

    Atoms that become one have their counts added. If their values conflict, the later value is
    kept under a key that says which atom it came from.
    """
    numbers = [node for node in space.atoms(NumberNode) if number_name(node.name) != node.name]
    stale: list[Atom] = list(numbers)
    seen = set(stale)
    for atom in stale:
        holders = [link for link in atom.incoming() if link not in seen]
        seen.update(holders)
        stale += holders
    contents = [(atom, atom.count, dict(atom.values)) for atom in stale]
    for old, count, values in contents:
        new = space.add(detached(old))
        new.increment(count)
        for key, value in values.items():
            is_free = same_value(value, new.values.get(key, value))
            new.values[key if is_free else f"{key} of {old!r}"] = value
    for node in numbers:
        space.remove(node, recursive=True)

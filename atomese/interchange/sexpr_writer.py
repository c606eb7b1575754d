"""Spelling a space as Atomese, in the subset that OpenCog's reader takes. Call under `reading`."""

import json
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from atomese.atoms.access import LINK, Store
from atomese.atoms.terms import MAX_TEXT, Term, extent, flatten
from atomese.atoms.types import TYPE_OF_CODE, AtomType, PredicateNode
from atomese.errors import AtomeseValueError
from atomese.interchange import sexpr_syntax as syntax
from atomese.interchange.declarations import labels_for
from atomese.interchange.exported_atoms import ExportedAtoms
from atomese.interchange.sexpr_syntax import MAX_DEPTH, number_text, quoted
from atomese.streams import chains
from atomese.support.arrays import Ints, distinct, ints

_BATCH = 1 << 15


def _check_extent(depth: int, length: float) -> None:
    if depth > MAX_DEPTH or length > MAX_TEXT:
        raise AtomeseValueError(
            f"as text an atom nests at most {MAX_DEPTH:,} deep and takes at most "
            f"{MAX_TEXT:,} characters; `space.save` has no such limit"
        )


def chunks_of(selection: ExportedAtoms) -> Iterator[str]:
    """Yield the notes, and then a line for each atom that carries something or is in no link."""
    store = selection._store
    ids = selection.ids()
    types = labels_for(store, ids, selection.metadata)
    clash = syntax.KEYWORDS.intersection(types.labels.values())
    if clash:
        raise AtomeseValueError(f"the type {min(clash)} is named like a form of Atomese; rename it")
    annotations = _Annotations(store, ids, types.labels)
    notes: list[list[Any]] = []
    for label, parent in types.pairs():
        notes.append(["type", label, parent])
        if label in types.details:
            notes[-1].append(types.details[label])
    notes += annotations.notes
    notes += [["metadata", *each] for each in selection.metadata.items()]
    yield "".join(f"{syntax.NOTE}{json.dumps(note)}\n" for note in notes)
    batches = [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]
    implied = np.zeros(store.dense_size, np.bool_)
    for batch in batches:
        implied[store.dense(store.members(batch)[0])] = True
    # Streams are named first, which keeps their order.
    implied[store.dense(np.append(chains.all_streams(store), store.valued_ids()))] = False
    for batch in batches:
        batch = batch[~implied[store.dense(batch)] | (store.counts(batch) != 0)]
        for atoms, texts in _texts(store, batch, types.labels):
            counts = store.counts(atoms).tolist()
            yield "".join(map(annotations.line, texts, counts, store.values_of_each(atoms)))


def _texts(
    store: Store, ids: Ints, labels: dict[AtomType, str]
) -> Iterator[tuple[Ints, list[str]]]:
    """Spell atoms from the deepest members up, and in halves if the text is too long to hold."""
    layers = []
    layer = ids
    while len(layer):
        members, bounds = store.members(layer)
        layers.append((layer, members, bounds))
        has_links = (store.types(layer) & LINK).any()
        _check_extent(len(layers) if has_links else len(layers) - 1, 0)
        layer = distinct(members)
    texts: list[str] = []
    for above, members, bounds in reversed(layers):
        at = layer.searchsorted(members)
        codes = store.types(above)
        length = ints(list(map(len, texts)))[at].sum()
        if length > MAX_TEXT and len(ids) > 1:
            for half in np.array_split(ids, 2):
                yield from _texts(store, half, labels)
            return
        _check_extent(0, length)
        words = np.array(texts, object)[at].tolist()
        names = iter(store.names(above[codes & LINK == 0]))
        heads = {code: labels[TYPE_OF_CODE[code]] for code in set(codes.tolist())}
        texts = [
            f"({' '.join([heads[code], *words[start:stop]])})"
            if code & LINK
            else f"({heads[code]} {quoted(next(names))})"
            for code, (start, stop) in zip(codes.tolist(), pairwise(bounds.tolist()), strict=True)
        ]
        layer = above
    yield ids, texts


class _Annotations:
    """Writes counts and str keys under PredicateNodes, with notes that say which is which."""

    def __init__(self, store: Store, ids: Ints, type_labels: dict[AtomType, str]) -> None:
        type_labels = {PredicateNode: PredicateNode.name, **type_labels}
        self._term_text = lru_cache(1024)(partial(term_text, labels=type_labels))
        keys = store.value_keys(ids)
        taken = {key.name for key in keys if isinstance(key, Term) and key.type is PredicateNode}

        def free(label: str) -> str:
            while label in taken:
                label += "'"
            taken.add(label)
            return label

        counts = free(syntax.COUNT_LABEL)
        labels = {key: free(key) for key in keys if isinstance(key, str)}
        self.notes = [] if counts == syntax.COUNT_LABEL else [["count", counts]]
        self.notes += [["key", label, key] for key, label in labels.items()]
        self.count_key = self._term_text(PredicateNode(counts))
        self.keys = {
            key: self._term_text(PredicateNode(labels[key]) if isinstance(key, str) else key)
            for key in keys
        }

    def line(self, text: str, count: int, values: dict[Any, Any]) -> str:
        entries = [f"{self.count_key} (FloatValue {count}e0)"] if count else []
        if values:
            entries += [f"{self.keys[k]} {self._value(v)}" for k, v in values.items()]
        if not entries:
            return text + "\n"
        if text.endswith('\\")'):  # OpenCog misreads an alist after a name's final backslash.
            return "".join(f"(cog-set-value! {text} {entry})\n" for entry in entries)
        return f"{text[:-1]} (alist (cons {') (cons '.join(entries)})))\n"

    def _value(self, value: Any) -> str:
        if type(value) in (int, float):
            return f"(FloatValue {number_text(value)})"
        if isinstance(value, Term):
            return self._term_text(value)
        items = value if isinstance(value, tuple) else (value,)
        kinds = set(map(type, items))
        if items is not value or len(items) != 1:  # A vector of one reads back as a scalar.
            if kinds == {float}:  # An embedding is long, and `repr` spares a call for each item.
                return f"(FloatValue {' '.join(map(repr, items))})"
            if kinds <= {int, float}:
                return f"({' '.join(['FloatValue', *map(number_text, items)])})"
            if kinds == {str}:
                return f"(StringValue {' '.join(map(quoted, items))})"
            if kinds == {bool}:
                return f"(BoolValue {' '.join('01'[item] for item in items)})"
        return f"(LinkValue {' '.join(map(self._value, items))})"


def term_text(term: Term, labels: dict[AtomType, str]) -> str:
    """Spell a term, once its extent is known to be within the limits."""
    _check_extent(*extent(term))
    parts = flatten(term)
    pieces = []
    stack: list[int | None] = [len(parts) - 1]  # None stands for a closing parenthesis.
    while stack:
        at = stack.pop()
        if at is None:
            pieces.append(")")
            continue
        kind, content = parts[at]
        pieces.append(f" ({labels[kind]}")
        if isinstance(content, str):
            pieces.append(f" {quoted(content)})")
        else:
            stack += [None, *reversed(content)]
    return "".join(pieces)[1:]

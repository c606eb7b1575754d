"""`explore`: gathering the page's data, and writing it into the template."""

from __future__ import annotations

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from importlib.resources import files
from math import isfinite
from typing import Any

import numpy as np

from atomese.atoms.access import MISSING, reading
from atomese.atoms.types import AtomType
from atomese.display.printing import clip, counted, preview
from atomese.errors import AtomeseValueError
from atomese.explorer import neighbours
from atomese.explorer import passages as quoting
from atomese.explorer import samples as sampling
from atomese.explorer.excerpt import LINKS_PER_TYPE, Excerpt, commonest_nodes, exact
from atomese.learning.tokenizer import Tokenizer, saved_tokenizer
from atomese.spaces.owners import SpaceLike, space_of
from atomese.spaces.space import AtomSpace
from atomese.statistics.count_links import DIRECTIONS
from atomese.support.arrays import Floats, Ints, distinct, ints
from atomese.support.checks import instance, integer, items
from atomese.support.files import PathLike, as_path, replacing
from atomese.text.sources import Source, TextSource

DEFAULT_NODES = 3000
MAX_NODES = 100_000
MAX_SAMPLE_SYMBOLS = 5000


def explore(
    space: SpaceLike,
    path: PathLike,
    *,
    title: str | None = None,
    nodes: int = DEFAULT_NODES,
    text: TextSource | None = None,
    samples: Iterable[Any] = (),
) -> None:
    """Write one HTML page in which anyone can browse a space, with no server or network.

    The page says what it left out. It quotes stored text, so think before you share it.

    Parameters
    ----------
    space : AtomSpace or Tokenizer
        The space to show. Given a tokenizer, the page shows that tokenizer's space and cuts.
    path : str or path-like
        The file to write. An older file is replaced only on success.
    title : str, optional
        The page's heading. By default it is the file's name without its suffix.
    nodes : int, default 3000
        How many of the commonest nodes get details, up to 100,000. The types share this number.
    text : str or iterable of texts, optional
        The text in which to show tokens in context. By default the space's streams are quoted.
    samples : iterable of texts, default ()
        Texts of up to 5,000 symbols to show with their profiles and cuts. By default a few
        passages are chosen, or one is made up from the counts if there is no text.

    Examples
    --------
    >>> space = AtomSpace()
    >>> observe(space, ["the cat sat", "the dog ran"])
    >>> explore(space, "page.html", samples=["the cat ran"])
    """
    space_of(space)  # Refuses what has no space.
    title = as_path(path).stem if title is None else instance("title", title, str)
    nodes = integer("nodes", nodes, 1, MAX_NODES)
    data = _gather(space, nodes, text, list(items("samples", samples, "a list of texts")))
    with replacing(path) as file:
        file.write(_fill({"title": title, **data}).encode("utf-8", "backslashreplace"))


def _fill(data: dict[str, Any]) -> str:
    assets = files(__package__)
    style, script = (assets.joinpath(f"page.{kind}").read_text("utf-8") for kind in ("css", "js"))
    plain = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    parts = {
        "style": style,
        "script": script,
        "hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": plain.replace("<", "\\u003c"),  # No tag or comment can then end the data early.
    }
    template = assets.joinpath("page.html").read_text("utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], template)


@reading
def _gather(
    source: SpaceLike, nodes: int, text: TextSource | None, asked: list[Any]
) -> dict[str, Any]:
    space = space_of(source)
    tokenizer = source if isinstance(source, Tokenizer) else saved_tokenizer(space)
    detailed = commonest_nodes(space, nodes)
    passages, whole = quoting.read_passages(space, text)
    chosen = list(_asked_for(space, tokenizer, asked)) or sampling.choose(passages)
    chosen = chosen or sampling.generate(space, neighbours.by_level_and_length(space, detailed))
    characters = sampling.character_counts(space, passages)
    samples = [sampling.describe(space, characters, tokenizer, passage) for passage in chosen]
    detailed = distinct(np.concatenate([detailed, *(sample.nodes for sample in samples)]))
    detailed = detailed[detailed != MISSING]

    tokens = neighbours.by_level_and_length(space, detailed)
    quotes = quoting.occurrences(space, tokenizer, passages, tokens)
    found, reasons = _neighbours_both_ways(space, tokens)
    mentioned = np.concatenate([ints([]), *(side.ids for pair in found.values() for side in pair)])
    excerpt = Excerpt(space, detailed, mentioned, nodes)

    def side_data(side: neighbours.TokenNeighbours) -> list[Any]:
        columns = excerpt.numbers(side.ids), map(exact, side.counts.tolist()), _rounded(side.mi)
        return [side.freedom, round(side.entropy, 2), *map(list, columns)]

    def sample_data(sample: sampling.SampleText) -> dict[str, Any]:
        profiles = [list(map(_rounded, pair)) for pair in sample.profiles]
        return sample._asdict() | {"nodes": excerpt.numbers(sample.nodes), "profiles": profiles}

    details: dict[int, dict[str, Any]] = {node: {} for node in detailed.tolist()}
    for node in (node for ids in tokens.values() for node in ids.tolist()):
        details[node]["quotes"] = quotes.get(node, [])
        if node in found:
            details[node]["neighbours"] = list(map(side_data, found[node]))
        else:
            details[node]["why"] = reasons[node]
    types, omissions = space.type_counts(), [*_omissions(space, excerpt, detailed, passages, whole)]
    if characters is not space:
        omissions.append("Characters were not counted, so the sample's bars are those of the text.")
    return {
        "total": len(space),
        "types": [[kind.name, count] for kind, count in types.items()],
        "facts": list(_facts(space, tokenizer)),
        "omissions": omissions,
        "quoted": bool(passages),
        "atoms": excerpt.columns({kind._code: i for i, kind in enumerate(types)}),
        "details": dict(zip(excerpt.numbers(detailed), details.values(), strict=True)),
        "samples": list(map(sample_data, samples)),
    }


def _rounded(values: Floats) -> list[float | None]:
    return [round(value, 2) if isfinite(value) else None for value in values.tolist()]


def _asked_for(
    space: AtomSpace, tokenizer: Tokenizer | None, samples: list[Any]
) -> Iterator[quoting.Passage]:
    """Read samples at the space's first level. There, above characters, spaces part the symbols."""
    level = tokenizer.level if tokenizer else next(iter(space.levels), None)
    for sample in samples:
        spelled = isinstance(sample, str) and level is not None and level.sequence is not level
        source = Source([sample.split() if spelled else sample], level, literal=True)
        symbols = next(source.lines(), "")
        if not 1 <= len(symbols) <= MAX_SAMPLE_SYMBOLS:
            raise AtomeseValueError(
                f"a sample has 1 to {MAX_SAMPLE_SYMBOLS:,} symbols, not {len(symbols):,}"
            )
        yield quoting.Passage("", source.level, symbols)


def _neighbours_both_ways(
    space: AtomSpace, tokens: dict[tuple[AtomType, int], Ints]
) -> tuple[dict[int, tuple[neighbours.TokenNeighbours, ...]], dict[int, str]]:
    """Return what follows and precedes each token, or else why that is unknown."""
    found: dict[int, tuple[neighbours.TokenNeighbours, ...]] = {}
    reasons: dict[int, str] = {}
    for (level, n), nodes in tokens.items():
        if n <= (longest := neighbours.longest_context(space, level)):
            ways = [neighbours.neighbours_of(space, level, nodes, n, way) for way in DIRECTIONS]
            found.update(zip(nodes.tolist(), zip(*ways, strict=True), strict=True))
        else:
            too_long = f"{level} sequences were counted up to length {longest + 1}"
            reason = too_long if longest else f"no {level} transitions were counted"
            reasons |= dict.fromkeys(nodes.tolist(), reason)
    return found, reasons


def _facts(space: AtomSpace, tokenizer: Tokenizer | None) -> Iterator[tuple[str, str]]:
    for level, settings in space.settings.items():
        yield f"{level} counts", repr(settings)
        if settings.sources:
            yield f"{level} sources", preview(settings.sources, len(settings.sources), 10)
    if space.streams:
        yield "Streams", f"{len(space.streams):,}"
    if tokenizer:
        yield "Tokenizer", clip(repr(tokenizer).strip("<>"))


def _omissions(
    space: AtomSpace, excerpt: Excerpt, detailed: Ints, passages: list[quoting.Passage], whole: bool
) -> Iterator[str]:
    if absent := len(space) - len(excerpt.ids):
        yield (
            f"{absent:,} of the {counted(len(space), 'atom')} are left out. The page keeps the "
            f"commonest nodes, with up to {LINKS_PER_TYPE} of the commonest links of each type "
            "that hold each one, and their members. Every count is that of the whole space."
        )
    else:
        yield "No atom is left out."
    yield (
        f"Details are given for {counted(len(detailed), 'node')}. For a token they are its "
        f"{neighbours.NEIGHBOURS} commonest neighbours on each side, and up to "
        f"{quoting.OCCURRENCES} occurrences."
    )
    if not passages:
        yield "No text is stored, so there are no occurrences in context."
    elif not whole:
        size = sum(len(passage.symbols) for passage in passages)
        yield f"Occurrences come from the first {counted(size, 'symbol')} of the text only."

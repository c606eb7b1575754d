"""An atom's neighbourhood, drawn as a graph."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import parse_instance_name, reading
from atomese.atoms.atom import Atom
from atomese.atoms.prominence import in_turns, prominence
from atomese.atoms.types import AtomType, EvaluationLink, LinkTypeNode, PredicateNode, TokenInstance
from atomese.display.printing import counted
from atomese.plots.canvas import COLOURS, GREY, PLOT_DOCS, Axes, axes_for
from atomese.plots.labels import legend, literal, token_label
from atomese.support.arrays import ints
from atomese.support.checks import integer, wrong_type
from atomese.support.docstrings import fill_docstring

MAX_LINKS = 60
_MAX_ATOMS = 250
_MAX_MEMBERS = 12
_MAX_DEPTH = 5
_CREAM = "#fdf0d5"  # Behind the atom in the middle.
_MARKERS = "osD^v"
_ARROW = {"arrowstyle": "-|>", "color": GREY, "lw": 0.7, "shrinkA": 5, "mutation_scale": 8}


class _Drawing(NamedTuple):
    atoms: list[Atom]  # The one in the middle comes first.
    edges: list[tuple[Atom, Atom, int]]  # A link, its member, and the member's position.
    caption: str


@fill_docstring(PLOT_DOCS)
def neighbourhood(
    atom: Atom, links: int = 8, *, type: AtomType | None = None, ax: Axes | None = None
) -> Axes:
    """Draw an atom, the commonest links that hold it, and what those hold.

    Nodes are boxes, and links are dots with their counts. An arrow leads from a link to each of
    its members, and is numbered by position. A link without a count, such as a ListLink, brings
    its commonest holder with it.

    Parameters
    ----------
    atom : Atom
        An atom of a space, such as ``space[Token("a")]``. A bare term has no links.
    links : int, default 8
        How many incoming links to draw, up to 60. The types of link share this number.
    type : AtomType, optional
        Draw only the incoming links of this type.
    %(ax_and_result)s

    Examples
    --------
    >>> from atomese import plots
    >>> space = AtomSpace()
    >>> _ = space.add(ListLink(Token("a"), Token("b")))
    >>> plots.neighbourhood(space[Token("a")]).get_title()
    'Token a: 1 incoming link'
    """
    if not isinstance(atom, Atom):
        raise wrong_type("atom", "an atom of a space, such as space[Token('a')]", atom)
    drawing = _gather(atom, integer("links", links, 0, MAX_LINKS), type)
    side = float(np.clip(1.2 * len(drawing.atoms) ** 0.5, 4, 16))
    ax = axes_for(ax, (1.1 * side, side + 0.5))
    places = _layout(drawing)
    boxes = {
        node: _draw_node(ax, node, places[node], node == atom)
        for node in drawing.atoms
        if not node.type.is_link
    }
    _draw_links(ax, {link: places[link] for link in drawing.atoms if link.type.is_link}, atom)
    backing = {"fc": ax.get_facecolor(), "ec": "none", "pad": 0.6}
    for link, member, position in drawing.edges:
        end = {"patchB": boxes[member]} if member in boxes else {"shrinkB": 6}
        ax.annotate("", places[member], places[link], arrowprops=_ARROW | end, zorder=3.5)
        if not link.type.is_unordered:
            x, y = 0.65 * places[link] + 0.35 * places[member]
            ax.text(
                x,
                y,
                str(position),
                size=7,
                color=GREY,
                ha="center",
                va="center",
                zorder=4,
                bbox=backing,
            )
    ax.update_datalim(list(places.values()))
    ax.margins(0.08)
    ax.set_axis_off()
    ax.set_title(drawing.caption, size=11, **literal([drawing.caption]))
    return ax


def _draw_node(ax: Axes, node: Atom, place: Any, central: bool) -> Any:
    """Draw a name in a box, and return the box."""
    parts = parse_instance_name(node.name) if node.type is TokenInstance else None
    text = f"{token_label(parts[0], 8)}@…:{parts[2]}" if parts else token_label(node.name, 16)
    box = {"boxstyle": "round,pad=0.3", "fc": _CREAM if central else "white", "ec": GREY}
    return ax.text(
        place[0],
        place[1],
        text or '""',
        ha="center",
        va="center",
        color="black",
        bbox=box,
        zorder=3,
        size=15 if central else 10,
        **literal([text]),
    ).get_bbox_patch()


def _draw_links(ax: Axes, places: dict[Atom, Any], central: Atom) -> None:
    kinds: dict[str, list[Atom]] = {}
    for link in places:
        label = _predicate(link)
        suffix = "" if label is None else f" {token_label(label.name, 24)}"
        kinds.setdefault(link.type.name + suffix, []).append(link)
    backing = {"fc": ax.get_facecolor(), "ec": "none", "pad": 0.5, "alpha": 0.8}
    for i, (kind, links) in enumerate(kinds.items()):
        colour = COLOURS[i % len(COLOURS)]
        x, y = np.transpose([places[k] for k in links])
        ax.scatter(x, y, 55, colour, marker=_MARKERS[i % len(_MARKERS)], label=kind, zorder=3)
        for link in links:
            if link == central:
                ax.scatter(places[link][0], places[link][1], 400, _CREAM, edgecolors=GREY, zorder=2)
            if link.count:
                ax.annotate(
                    f"{link.count:,}",
                    places[link],
                    (0, 7),
                    textcoords="offset points",
                    zorder=4,
                    ha="center",
                    size=8,
                    color=colour,
                    weight="bold",
                    bbox=backing,
                )
    if kinds:
        legend(ax, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, fontsize=9)


def _predicate(link: Atom) -> Atom | None:
    """Return the node that labels an EvaluationLink. Drawn, it would be a second hub."""
    first = link.out[:1] if link.type is EvaluationLink else ()
    return first[0] if first and first[0].type in (LinkTypeNode, PredicateNode) else None


@reading
def _gather(atom: Atom, limit: int, type: AtomType | None) -> _Drawing:
    store = atom._store
    incoming = atom.incoming(type)
    ids = incoming._ids
    shown = incoming[in_turns(ints(store.types(ids)), prominence(store, ids), limit)]
    atoms = dict.fromkeys([atom, *shown])
    for holders in (link.incoming() for link in shown if not link.count):
        if holders.counts.any():
            atoms[holders[holders.counts.argmax()]] = None
    edges = []
    pending = deque((each, 0) for each in atoms)
    whole = True
    while pending:
        link, depth = pending.popleft()
        for position, member in enumerate(link.out):
            if member != atom:
                if position == 0 and member == _predicate(link):
                    continue
                if position >= _MAX_MEMBERS or depth >= _MAX_DEPTH or len(atoms) >= _MAX_ATOMS:
                    whole = False
                    continue
            if member not in atoms:
                atoms[member] = None
                pending.append((member, depth + 1))
            edges.append((link, member, position))
    name = atom.type.name + ("" if atom.type.is_link else f" {token_label(atom.name)}")
    part = f"{len(shown)} of " if len(shown) < len(incoming) else ""
    caption = f"{name}: {part}{counted(len(incoming), 'incoming link')}"
    if not whole:
        caption += "; some members left out"
    return _Drawing(list(atoms), edges, caption)


def _layout(drawing: _Drawing) -> dict[Atom, Any]:
    import networkx as nx

    numbers = {atom: i for i, atom in enumerate(drawing.atoms)}
    graph = nx.empty_graph(len(numbers))
    # Longer arrows at the middle leave room for all that meets there.
    graph.add_weighted_edges_from(
        (numbers[link], numbers[member], 1.0 if numbers[link] and numbers[member] else 1.6)
        for link, member, _ in drawing.edges
    )
    places = nx.kamada_kawai_layout(graph, pos=nx.spring_layout(graph, weight=None, seed=0))
    return {atom: places[i] for atom, i in numbers.items()}

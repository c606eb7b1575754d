"""Short HTML for notebooks. Styles are inline and translucent, to suit any theme."""

from collections.abc import Iterable, Sequence
from functools import singledispatch
from html import escape
from itertools import islice
from numbers import Integral, Real

from atomese.atoms.atom import AtomArray
from atomese.atoms.concordance import Concordance
from atomese.atoms.printing import clip, counted, quote, visible
from atomese.atoms.space import AtomSpace
from atomese.atoms.stream import Stream
from atomese.atoms.types import Word
from atomese.display.marked import MarkedText
from atomese.errors import AtomeseError
from atomese.learning.grammar import Parse, WordClasses
from atomese.learning.programs import SearchResult
from atomese.learning.temporal.decay import Neighbourhood
from atomese.learning.temporal.entity import Entities
from atomese.learning.temporal.scene_atoms import Scenes
from atomese.learning.tokenizer import Tokenizer
from atomese.queries.rows import Rows
from atomese.statistics.neighbours import Counts
from atomese.statistics.pairs import PairTable
from atomese.tables import Table

ROWS, COLUMNS, TOKENS = 10, 12, 300

_CELL_LENGTH = 120
_LINES, _LINE_LENGTH = 60, 400
_TINTS = ("rgba(42,111,176,.2)", "rgba(217,119,43,.22)")
# MathJax would typeset a token such as $x$. Its versions 2 and 3 each obey one of these classes.
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


class Markup(str):
    """HTML, as opposed to text that is yet to be escaped."""


def to_html(value: object) -> str:
    """Render a space, stream, table, tokenizer or other result as HTML of bounded size.

    >>> "abra" in to_html(AtomSpace().add_stream("abracadabra", name="abra"))
    True
    """
    try:
        body = render(value)
    except AtomeseError as error:  # A closed frame or a broken stream is still worth a look.
        body = note(str(error))
    return f'<div class="{_NO_MATHEMATICS}">{body}</div>'


def literal(text: str, length: int = _CELL_LENGTH) -> Markup:
    """Escape text for HTML. Each $ gets an element of its own, which no typesetter pairs up."""
    shown = escape(clip(visible(text[: length + 1]), length))
    return Markup(shown.replace("$", "<span>$</span>"))


def chip(token: str, tint: int = 0) -> Markup:
    """Show a token in a tinted box."""
    style = f"background:{_TINTS[tint % 2]};border-radius:3px;padding:1px 3px;white-space:pre-wrap"
    return Markup(f'<bdi style="{style}">{literal(token.replace(" ", "␣"))}</bdi>')


def note(text: str) -> Markup:
    return Markup(f'<div style="opacity:.7;margin:4px 0">{literal(text, 400)}</div>')


def _cell(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    if isinstance(value, str):
        return chip(value)
    if isinstance(value, tuple) and all(isinstance(each, str) for each in value):
        return Markup(" ".join(map(chip, value[:COLUMNS])) + " …" * (len(value) > COLUMNS))
    if isinstance(value, Real) and not isinstance(value, bool):
        return Markup(f"{value:,}" if isinstance(value, Integral) else f"{value:.4g}")
    return Markup(f"<code>{literal(repr(value))}</code>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> Markup:
    """Tabulate the first of `total` rows. A str is shown as a token, and a number to the right."""
    shown = [row[:COLUMNS] for row in islice(rows, ROWS)]
    sides = ["right" if isinstance(value, Real) else "left" for value in (shown or [headings])[0]]

    def line(tag: str, cells: Iterable[str]) -> str:
        start, pairs = f'<{tag} style="padding:2px 8px;text-align:', zip(sides, cells, strict=False)
        return "".join(f'{start}{side}">{cell}</{tag}>' for side, cell in pairs)

    head = line("th", (literal(name) for name in headings[:COLUMNS]))
    body = "".join(f"<tr>{line('td', map(_cell, row))}</tr>" for row in shown)
    more = [counted(total - len(shown), "more row")] * (total > len(shown))
    more += [counted(len(headings) - COLUMNS, "more column")] * (len(headings) > COLUMNS)
    rest = note("… " + " and ".join(more)) if more else ""
    return Markup(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}")


def _title(text: str) -> str:
    return f'<div style="font-weight:600;margin:4px 0">{literal(text, 400)}</div>'


def _marked(tokens: Iterable[str], total: int) -> str:
    chips = "<wbr>".join(chip(token, i) for i, token in enumerate(islice(tokens, TOKENS)))
    rest = note(f"… {counted(total - TOKENS, 'more token')}") if total > TOKENS else ""
    return f'<div dir="auto" style="line-height:1.9;font-size:1.1em">{chips}</div>{rest}'


def _drawing(text: str) -> str:
    """Keep the columns of text that is laid out for a terminal."""
    lines = text.split("\n")
    shown = "\n".join(literal(line, _LINE_LENGTH) for line in lines[:_LINES])
    rest = note(f"… {counted(len(lines) - _LINES, 'more line')}") if len(lines) > _LINES else ""
    return f'<pre style="white-space:pre;overflow-x:auto;line-height:1.15">{shown}</pre>{rest}'


@singledispatch
def render(value: object) -> str:
    """Return the inside of `to_html`. Register a function here to give a class its own look."""
    return f"<code>{literal(repr(value), 400)}</code>"


@render.register
def _space(space: AtomSpace) -> str:
    title, types = _title(f"{type(space).__name__}: {space.summary()}"), space.type_counts()
    rows = ((literal(kind.name), count) for kind, count in types.items())
    settings = islice(space.settings.items(), ROWS)
    notes = "".join(note(f"{level} counts: {how}") for level, how in settings)
    return title + (table(["type", "atoms"], rows, len(types)) if types else "") + notes


@render.register
def _stream(stream: Stream) -> str:
    title = f"Stream {clip(quote(stream.name), 60)} of {counted(len(stream), stream.level.name)}"
    return _title(title) + _marked(stream[:TOKENS].tokens(), len(stream))


@render.register
def _atoms(atoms: AtomArray) -> str:
    rows = ((atom, atom.count if atom in atoms.space else literal("removed")) for atom in atoms)
    return _title(counted(len(atoms), "atom")) + table(["atom", "count"], rows, len(atoms))


@render.register
def _concordance(found: Concordance) -> str:
    def row(place: str, token: str, left: str, right: str) -> str:
        style = "white-space:pre;padding-left:0;padding-right:0;text-align"
        left = "…" * (len(left) > 60) + left[-60:]
        return (
            f'<tr><td style="text-align:left;opacity:.6">{literal(place)}</td>'
            f'<td style="{style}:right">{literal(left)}</td><td style="{style}:center">'
            f'{chip(token, 1)}</td><td style="{style}:left">{literal(right, 61)}</td></tr>'
        )

    rows = (row(f"{clip(o.stream, 24)}:{o.position}", o.token, *o.sides()) for o in found[:ROWS])
    rest = note(f"… {len(found) - ROWS:,} more") if len(found) > ROWS else ""
    return f"{_title(counted(len(found), 'occurrence'))}<table>{''.join(rows)}</table>{rest}"


@render.register
def _table(rows: Table) -> str:
    return table([name.replace("_", " ") for name in rows.columns], rows.head(ROWS), len(rows))


@render.register
def _tabulated(result: Entities | Neighbourhood | Scenes | WordClasses) -> str:
    return render(result.table())


@render.register
def _parse(tree: Parse) -> str:
    return _drawing(str(tree))


@render.register
def _search(found: SearchResult) -> str:
    return _drawing(str(found)) + render(found.table())


@render.register
def _rows(rows: Rows) -> str:
    return _title(counted(len(rows), "row")) + table(rows.variables, rows[:ROWS], len(rows))


@render.register
def _pairs(pairs: PairTable) -> str:
    rows = table(["left", "right", "count", "MI"], pairs.table(ROWS), len(pairs))
    return _title(pairs.summary()) + rows


@render.register
def _counts(counts: Counts) -> str:
    return table(["token", "count"], counts.most_common(ROWS), len(counts))


@render.register
def _tokenizer(tokenizer: Tokenizer) -> str:
    text = _title(repr(tokenizer).strip("<>")) + note(f"Its space: {tokenizer.space.summary()}")
    words = tokenizer.space.atoms(Word, subtypes=False)
    if not words:
        return text
    commonest = words[(-words.counts).argsort(kind="stable")[:ROWS]]
    return text + table(["word", "count"], ((w.name, w.count) for w in commonest), len(words))


@render.register
def _marked_text(text: MarkedText) -> str:
    return _marked(text.texts(), len(text.tokens))

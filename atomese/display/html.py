"""Short HTML for notebooks. Styles are inline and translucent, to suit any theme."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from numbers import Integral, Real

from atomese.display.printing import clip, counted, visible
from atomese.errors import AtomeseError

ROWS = 10
COLUMNS = 12
TOKENS = 300

_CELL_LENGTH = 120
_LINES = 60
_LINE_LENGTH = 400
_TINTS = ("rgba(42,111,176,.2)", "rgba(217,119,43,.22)")
# MathJax would typeset a token such as $x$. Its versions 2 and 3 each obey one of these classes.
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


class Markup(str):
    """HTML, as opposed to text that is yet to be escaped."""


class Shown:
    """Gives a result its look in notebooks. The result builds `_html` from this module's parts."""

    __slots__ = ()

    def _html(self: object) -> str:
        return f"<code>{literal(repr(self), 400)}</code>"

    def _repr_html_(self) -> str:
        return to_html(self)


def to_html(result: object) -> str:
    """Render a space, stream, table, tokenizer or other result as a notebook shows it.

    Parameters
    ----------
    result : object
        What to render. An object with no look of its own is shown by its repr.

    Returns
    -------
    str
        An HTML fragment of bounded size, with only the first rows or tokens. All text is escaped.

    Examples
    --------
    >>> "abra" in to_html(AtomSpace().add_stream("abracadabra", name="abra"))
    True
    """
    try:
        body = result._html() if isinstance(result, Shown) else Shown._html(result)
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
        more = " …" if len(value) > COLUMNS else ""
        return Markup(" ".join(map(chip, value[:COLUMNS])) + more)
    if isinstance(value, Real) and not isinstance(value, bool):
        return Markup(f"{value:,}" if isinstance(value, Integral) else f"{value:.4g}")
    return Markup(f"<code>{literal(repr(value))}</code>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> Markup:
    """Tabulate the first of `total` rows. A str is shown as a token, and a number to the right."""
    shown = [row[:COLUMNS] for row in islice(rows, ROWS)]
    first = shown[0] if shown else headings
    aligns = ["right" if isinstance(value, Real) else "left" for value in first]

    def line(tag: str, cells: Iterable[str]) -> str:
        start = f'<{tag} style="padding:2px 8px;text-align:'
        pairs = zip(aligns, cells, strict=False)
        return "".join(f'{start}{align}">{cell}</{tag}>' for align, cell in pairs)

    head = line("th", (literal(name) for name in headings[:COLUMNS]))
    body = "".join(f"<tr>{line('td', map(_cell, row))}</tr>" for row in shown)
    more = []
    if total > len(shown):
        more.append(counted(total - len(shown), "more row"))
    if len(headings) > COLUMNS:
        more.append(counted(len(headings) - COLUMNS, "more column"))
    rest = note("… " + " and ".join(more)) if more else ""
    return Markup(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}")


def title(text: str) -> str:
    return f'<div style="font-weight:600;margin:4px 0">{literal(text, 400)}</div>'


def chips(tokens: Iterable[str], total: int) -> str:
    shown = "<wbr>".join(chip(token, i) for i, token in enumerate(islice(tokens, TOKENS)))
    rest = note(f"… {counted(total - TOKENS, 'more token')}") if total > TOKENS else ""
    return f'<div dir="auto" style="line-height:1.9;font-size:1.1em">{shown}</div>{rest}'


def drawing(text: str) -> str:
    """Keep the columns of text that is laid out for a terminal."""
    lines = text.split("\n")
    shown = "\n".join(literal(line, _LINE_LENGTH) for line in lines[:_LINES])
    rest = note(f"… {counted(len(lines) - _LINES, 'more line')}") if len(lines) > _LINES else ""
    return f'<pre style="white-space:pre;overflow-x:auto;line-height:1.15">{shown}</pre>{rest}'


def in_context(rows: Iterable[tuple[str, str, str, str]], total: int) -> str:
    """Line up the first of `total` tokens, each with its place, left context and right context."""

    def row(place: str, token: str, left: str, right: str) -> str:
        style = "white-space:pre;padding-left:0;padding-right:0;text-align"
        if len(left) > 60:
            left = "…" + left[-60:]
        return (
            f'<tr><td style="text-align:left;opacity:.6">{literal(place)}</td>'
            f'<td style="{style}:right">{literal(left)}</td><td style="{style}:center">'
            f'{chip(token, 1)}</td><td style="{style}:left">{literal(right, 61)}</td></tr>'
        )

    rest = note(f"… {total - ROWS:,} more") if total > ROWS else ""
    return f"<table>{''.join(row(*each) for each in islice(rows, ROWS))}</table>{rest}"

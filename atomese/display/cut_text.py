"""A tokenization as something to look at."""

from collections.abc import Iterator, Sequence
from typing import Any

from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import clip, counted, visible

_REPR_LENGTH = 1000


class CutText(Shown):
    """Tokens that print with a bar at each cut, and that a notebook shows in tinted boxes.

    Parameters
    ----------
    tokens : sequence of str, or of tuples of str
        The tokens of one text, in order.

    Examples
    --------
    >>> CutText(["the", " ", "cat"])
    the| |cat
    """

    def __init__(self, tokens: Sequence[Any]) -> None:
        self.tokens = tokens

    def _texts(self) -> Iterator[str]:
        """Yield each token as a str. The symbols of a phrase have spaces between them."""
        return (token if isinstance(token, str) else " ".join(token) for token in self.tokens)

    def __repr__(self) -> str:
        text = ""
        for i, token in enumerate(self._texts()):
            if i:
                text += "|"
            text += visible(token[: _REPR_LENGTH + 1]).replace("|", "\\|")
            if len(text) > _REPR_LENGTH:
                return f"{clip(text, _REPR_LENGTH)} ({counted(len(self.tokens), 'token')})"
        return text

    def _html(self) -> str:
        return html.chips(self._texts(), len(self.tokens))

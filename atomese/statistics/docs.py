"""What the public statistics share: their parameters' descriptions, and their decorator."""

from collections.abc import Callable
from typing import Any, TypeVar

from atomese.statistics.readers.sources import reading_counts
from atomese.support.docstrings import fill_docstring

Function = TypeVar("Function", bound=Callable[..., Any])

STATISTIC_DOCS = {
    "space": """
        space : AtomSpace, Tokenizer, Streams, list of Stream or Stream
            A space into which text was observed, or a tokenizer that has one. Or streams, which
            need no observing and take contexts of any length: `space.streams`, a list, or one.""",
    "space_or_hits": """
        space : AtomSpace, Tokenizer, Streams, list of Stream, Stream or Concordance
            A space into which text was observed, or a tokenizer that has one. Or streams, which
            need no observing and take contexts of any length: `space.streams`, a list, or one.
            Or the hits of `find`, which are then the context.""",
    "context": """
        context : str, int, bytes, sequence or Token, optional
            The symbols to look beside: a str of characters at the level Token, and one symbol or
            a tuple of them at any other level. Leave it out for a concordance.""",
    "direction": """
        direction : {"forward", "backward"}, default "forward"
            Whether to read what follows the context, or what precedes it.""",
    "level": """
        level : AtomType, optional
            The type of the symbols, such as Token or Word. The default is Token for a space, and
            their own level for streams, or Token if they have several. Ints and bytes bring their
            own level. For a tokenizer it is Word if its space has observed words, and otherwise
            the tokenizer's level.""",
    "length": """
        length : int, default 1
            How many symbols to take beside the context, as one sequence.""",
    "prune": """
        prune : float, default 0.0
            Ignore the transitions whose count is under this share, from 0 to 1, of their
            context's commonest. Nothing is deleted.""",
    "n": """
        n : int, default 1
            The number of symbols in a context. In a space it must be below the order observed.
            Streams have no such limit.""",
    "text": """
        text : str, list of str or Stream
            One text, which need not have been observed: a str at the level Token, and a list of
            symbols at any other level.""",
    "measure": """
        measure : str, default "freedom"
            "freedom", "power_sum", "norm", "entropy", "weighted_entropy" or "branching_entropy"
            applies the function of that name to the context. "probability" or "mi" scores the
            step that the text takes across the gap. "blended_branching", "ending" and "cohesion"
            are the clues of `learn`, and blend the contexts of 1 to `n` symbols.""",
    "leave_out": """
        leave_out : bool, default False
            For "ending" and "cohesion", whether the text is among what was counted and each
            position's own occurrence should be left out of the counts.""",
    "p": """
        p : float, default 1.0
            The exponent of the measures "power_sum" and "norm".""",
    "gaps": """
        ndarray of float
            One value for each gap: entry ``i`` lies between the symbols ``i`` and ``i + 1``. A
            value whose contexts do not fit in its line is NaN.""",
    "unobserved": """
        AtomeseValueError
            If the level has no transitions or no streams, or was observed with too low an order.
            A context that was merely never seen is no error.""",
    "pair": """
        left, right : str, int or Token
            The first and the second token of the pair.""",
    "order": """
        order : int, default 7
            The length of the longest n-gram to count, from 1 to 64. A context can then have up
            to ``order - 1`` symbols.""",
    "window": """
        window : int, optional
            Also count each ordered pair of symbols that lie 1 to `window` apart in a line.""",
    "lowercase": """
        lowercase : bool, default False
            Whether to lowercase the text, and whatever is later asked of this level. Case is
            kept by default, whereas `learn` lowercases by default.""",
}


def statistic(function: Function) -> Function:
    """Run a public statistic under `reading`, and fill in its docstring."""
    return reading_counts(fill_docstring(STATISTIC_DOCS)(function))

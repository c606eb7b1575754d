"""`LanguageModel`: how likely a text is, what comes next, and new text like it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import SpaceOwner, reading
from atomese.atoms.alphabet import (
    is_one_symbol,
    refuse_unsplit,
    run_named,
    symbol_name,
    symbols_named,
    symbols_of,
)
from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.types import AtomType
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.prediction.arpa import arpa_name, write_trie
from atomese.learning.prediction.class_mixture import Mixture, mix_with_classes
from atomese.learning.prediction.ngram_trie import (
    FIRST_SYMBOL,
    START,
    STOP,
    UNKNOWN,
    NgramTrie,
    estimate,
)
from atomese.learning.prediction.symbol_numbers import SymbolNumbers, predicted_positions
from atomese.statistics.readers.sources import (
    CountSource,
    default_level,
    is_streams,
    lasting,
    selected_streams,
    streams_text,
)
from atomese.statistics.repeat_finding import STREAM_DOCS
from atomese.support.arrays import Floats
from atomese.support.checks import instance, integer, wrong_type
from atomese.support.docstrings import fill_docstring
from atomese.support.files import WRITING_DOCS, PathLike, replacing
from atomese.text.sources import Source, TextSource

_BATCH_SYMBOLS = 1 << 20


class Mark(Enum):
    """The two outcomes in `LanguageModel.distribution` that are not symbols of the streams."""

    END = "<end>"
    UNKNOWN = "<unknown>"

    def __repr__(self) -> str:
        return self.value


class _Estimate(NamedTuple):
    version: object  # That of the streams from which the rest was derived.
    vocabulary: SymbolNumbers
    model: NgramTrie | Mixture


@fill_docstring(STREAM_DOCS)
class LanguageModel(SpaceOwner):
    """An n-gram model of some streams, with interpolated modified Kneser-Ney smoothing.

    Each line of a stream is a sentence, whose end is predicted too. Every text gets a probability
    above zero. The model stores nothing in the space: it is derived from the streams, and is
    estimated again at the first call after they change.

    Parameters
    ----------
    %(streams)s
    order : int, default 5
        The length of the longest n-gram, from 1 to 64. A symbol is predicted from the
        ``order - 1`` before it.
    classes : bool, default False
        Whether to mix in models of the symbols' classes, as found by `word_classes`. This predicts
        words better, and takes much longer to estimate.
    %(streams_level)s

    Attributes
    ----------
    space : AtomSpace
        The space that holds the streams.
    END, UNKNOWN : Mark
        What `distribution` lists for the end of the line, and for a symbol that was never seen.

    Raises
    ------
    AtomeseValueError
        If the streams hold no symbols, or the n-grams would not fit in memory.

    Examples
    --------
    >>> space = AtomSpace()
    >>> model = LanguageModel(space.add_streams(["the cat sat", "the cat ran", "the rat sat"]))
    >>> model.perplexity(["the rat ran"]) < model.perplexity(["nar tar eht"])
    True
    """

    END, UNKNOWN = Mark.END, Mark.UNKNOWN

    def __init__(
        self, streams: CountSource, order: int = 5, *, classes: bool = False,
        level: AtomType | None = None,
    ) -> None:  # fmt: skip
        self._order = integer("order", order, 1, MAX_ORDER)
        self._classes = instance("classes", classes, bool)
        if not is_streams(source := lasting(streams)):
            raise wrong_type("streams", "`space.streams`, a list of streams or one stream", streams)
        self._streams, self.space = source, source.space
        self._level = default_level(self._streams, level)
        self._estimate: _Estimate | None = None
        self._current()

    @property
    def order(self) -> int:
        """The length of the longest n-gram."""
        return self._order

    @property
    def classes(self) -> bool:
        """Whether models of classes are mixed in."""
        return self._classes

    @property
    def level(self) -> AtomType:
        """The type of the symbols."""
        return self._level

    @property
    def source(self) -> CountSource:
        """The streams, which any statistic reads when it is given this model."""
        return self._streams

    @reading
    def _current(self) -> _Estimate:
        version = selected_streams(self._streams).version
        if self._estimate is None or self._estimate.version is not version:
            self._estimate = None  # Frees the old one before the new one is built.
            text = streams_text(self._streams, self._level)
            if not len(text):
                raise AtomeseValueError("the streams hold no symbols to estimate a model from")
            model = (
                mix_with_classes(text, self._order)
                if self._classes
                else estimate(text.codes, text.bounds, len(text.alphabet), self._order)
            )
            self._estimate = _Estimate(version, SymbolNumbers(text.alphabet, text.level), model)
        return self._estimate

    def surprisal(self, text: Any) -> Floats:
        """Measure how unexpected each symbol of a sentence is, and then its end.

        Parameters
        ----------
        text : str, bytes, sequence or Stream
            One sentence: a str at the level Token, and a list of symbols at any other level.

        Returns
        -------
        ndarray of float
            Minus the base 2 logarithm of each probability, so the sum is the sentence's cost in
            bits. A symbol that was never seen has the probability of `UNKNOWN`. A line break is
            scored as the end of its line. What the model passes over costs 0: the end of an empty
            line within the text, and a Word that is white space.

        Examples
        --------
        >>> model = LanguageModel(AtomSpace().add_streams(["abc", "abc", "abd"]), order=2)
        >>> model.surprisal("abd").round(1)
        array([0.8, 0.8, 2. , 0.7])
        """
        names = self._names(text)
        _, vocabulary, model = self._current()
        symbols = vocabulary.symbols([*names, "\n"])
        if not len(at := predicted_positions(symbols)):
            at = np.array([len(names)])  # With nothing else to predict, the line is the empty one.
        bits = np.zeros(len(symbols))
        bits[at] -= np.log2(model.predict(symbols[at]))
        return bits

    def perplexity(self, sentences: TextSource) -> float:
        """Measure how well the model predicts some sentences. Lower is better.

        Parameters
        ----------
        sentences : iterable, Path or streams
            The sentences, each given as to `surprisal`, or the files that hold them. Empty lines
            are passed over, as they are in the model's own streams.

        Returns
        -------
        float
            Two to the power of the mean surprisal of all the symbols and all the ends. Unknown
            symbols count, so compare only models that have the same vocabulary.

        Raises
        ------
        AtomeseValueError
            If the sentences hold no symbols.

        Examples
        --------
        >>> model = LanguageModel(AtomSpace().add_streams(["abc", "abc", "abd"]), order=2)
        >>> round(model.perplexity(["abc", "abd"]), 2)
        1.95
        """
        source = Source(sentences, self._level)
        _, vocabulary, model = self._current()
        bits, count = 0.0, 0
        for batch in source.batches(_BATCH_SYMBOLS):
            symbols = vocabulary.symbols(batch.alphabet)[batch.codes]
            symbols = np.insert(symbols, batch.bounds[1:], STOP)
            probabilities = model.predict(symbols[predicted_positions(symbols)])
            bits, count = bits - np.log2(probabilities).sum(), count + len(probabilities)
        if not count:
            raise AtomeseValueError("the sentences hold no symbols, so they have no perplexity")
        return float(2 ** (bits / count))

    def distribution(self, context: Any = (), *, start: bool = True) -> Table:
        """List everything that may come next, with its probability.

        Parameters
        ----------
        context : str, int, bytes, sequence or Stream, optional
            The symbols so far, of which there may be any number.
        start : bool, default True
            Whether the context begins its sentence. Pass False for a piece from anywhere in one.

        Returns
        -------
        Table
            The columns "symbol" and "probability", likeliest first. There is a row for each symbol
            of the streams, one for `END`, and one for `UNKNOWN`, and together they sum to 1.

        Examples
        --------
        >>> model = LanguageModel(AtomSpace().add_streams(["abc", "abc", "abd"]), order=2)
        >>> model.distribution("ab")["symbol"]
        ['c', 'd', <end>, 'a', 'b', <unknown>]
        >>> round(dict(model.distribution("ab"))[model.UNKNOWN], 3)
        0.042
        """
        names, start = self._context_names(context), instance("start", start, bool)
        _, vocabulary, model = self._current()
        probabilities = model.distribution(vocabulary.context(names, start))[STOP:]
        ranked = np.argsort(-probabilities, kind="stable")
        outcomes = [Mark.END, Mark.UNKNOWN, *symbols_named(vocabulary.alphabet, self._level)]
        symbols = list(map(outcomes.__getitem__, ranked.tolist()))
        return Table({"symbol": symbols, "probability": probabilities[ranked]})

    def generate(self, context: Any = (), *, limit: int = 1000, seed: int | None = None) -> Any:
        """Sample a sentence, one symbol at a time, until the model ends it.

        Parameters
        ----------
        context : str, int, bytes, sequence or Stream, optional
            The symbols that the sentence begins with.
        limit : int, default 1000
            The most symbols to add.
        seed : int, optional
            The same seed gives the same sentence. By default each call gives another.

        Returns
        -------
        str, bytes or list
            The context and what follows it: a str at the level Token, bytes for a model of bytes,
            and otherwise a list. No unknown symbol is drawn, and no empty sentence.

        Examples
        --------
        >>> model = LanguageModel(AtomSpace().add_streams(["the cat sat", "the rat ran"] * 50))
        >>> model.generate("the c", seed=0)
        'the cat sat'
        """
        names, limit = list(self._context_names(context)), integer("limit", limit, 0)
        random = np.random.default_rng(None if seed is None else integer("seed", seed, 0))
        _, vocabulary, model = self._current()
        symbols = vocabulary.context(names, start=True)
        for _ in range(limit):
            probabilities = model.distribution(symbols)
            probabilities[UNKNOWN] = 0
            if symbols[-1] == START:
                probabilities[STOP] = 0
            sums = probabilities.cumsum()
            if (symbol := sums.searchsorted(random.random() * sums[-1], "right")) == STOP:
                break
            names.append(vocabulary.alphabet[symbol - FIRST_SYMBOL])
            symbols = np.append(symbols[-self._order :], np.int32(symbol))
        sentence = run_named(names, self._level)
        return list(sentence) if isinstance(sentence, tuple) else sentence

    @fill_docstring(WRITING_DOCS)
    def write_arpa(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the model as an ARPA file, which KenLM and other toolkits read.

        The format parts symbols by white space and reserves a few names, so some symbols are
        escaped as in a URL: a space is ``%20``. `arpa_line` spells a sentence in the same way.

        Parameters
        ----------
        path : str or Path
            The file to write. It is compressed if its name ends in .gz, .bz2 or .xz.
        %(overwrite)s

        Raises
        ------
        AtomeseValueError
            If the model has classes, which the format cannot express.

        Examples
        --------
        >>> LanguageModel(AtomSpace().add_stream("abracadabra"), order=3).write_arpa("model.arpa")
        """
        _, vocabulary, model = self._current()
        if isinstance(model, Mixture):
            raise AtomeseValueError(
                "an ARPA file cannot hold a mixture with classes; write a model with classes=False"
            )
        with replacing(path, "ARPA model", overwrite) as file:
            write_trie(file, model, vocabulary.alphabet)

    def arpa_line(self, text: Any) -> str:
        """Spell a sentence as a program that has read `write_arpa`'s file must be given it.

        Parameters
        ----------
        text : str, bytes, sequence or Stream
            One sentence, given as to `surprisal`.

        Returns
        -------
        str
            The escaped symbols, parted by spaces. A text with line breaks gives several lines.

        Examples
        --------
        >>> LanguageModel(AtomSpace().add_stream("a cat")).arpa_line("a cat")
        'a %20 c a t'
        """
        text = Source.of_one(text, self._level).encoded().countable().renamed(arpa_name)
        words = [text.alphabet[code] for code in text.codes.tolist()]
        return "\n".join(" ".join(words[a:b]) for a, b in pairwise(text.bounds.tolist()))

    def _names(self, text: Any) -> Sequence[str]:
        if type(text) in (str, list):  # This spares a short sentence the cost of a Source.
            return symbols_of(text, self._level)
        names: Sequence[str] = next(Source.of_one(text, self._level).lines())
        return names

    def _context_names(self, context: Any) -> Sequence[str]:
        """Like `_names`, where one symbol may stand for a run of one."""
        if not is_one_symbol(context, self._level):
            return self._names(context)
        name = symbol_name(context, self._level)
        if name not in self._current().vocabulary.known:
            refuse_unsplit(context, self._level)
        return [name] if name else []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_estimate": None}

    def __repr__(self) -> str:
        classes = " with classes" if self._classes else ""
        return f"<LanguageModel of order {self._order}{classes}, at the level {self._level}>"

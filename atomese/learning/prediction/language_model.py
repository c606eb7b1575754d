"""`LanguageModel`: how likely a text is, what comes next, and new text like it."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from atomese.atoms.access import SpaceOwner, reading
from atomese.atoms.alphabet import (
    is_one_symbol,
    refuse_unsplit,
    run_named,
    symbol_name,
    symbols_named,
)
from atomese.atoms.settings import MAX_ORDER
from atomese.atoms.types import AtomType, Token, Word
from atomese.corpora.reading import UNSPACED
from atomese.display.printing import counted, preview
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError, AtomeseWarning
from atomese.learning.prediction.arpa import arpa_name, write_trie
from atomese.learning.prediction.class_mixture import Mixture, mix_with_classes
from atomese.learning.prediction.model_input import ModelInput, without_text
from atomese.learning.prediction.ngram_trie import (
    START,
    STOP,
    UNKNOWN,
    NgramTrie,
    estimate,
)
from atomese.learning.prediction.symbol_numbers import SymbolNumbers, predicted_positions
from atomese.learning.prediction.written_words import WrittenWords, table_of
from atomese.learning.tokenizer import METADATA_KEY, Tokenizer, saved_tokenizer
from atomese.statistics.readers.sources import (
    CountSource,
    StreamSource,
    default_level,
    is_streams,
    lasting,
    selected_streams,
    streams_text,
)
from atomese.statistics.repeat_finding import STREAM_DOCS
from atomese.streams.listings import Streams
from atomese.support.arrays import Codes, Floats
from atomese.support.checks import instance, integer, wrong_type
from atomese.support.docstrings import fill_docstring
from atomese.support.files import WRITING_DOCS, PathLike, replacing
from atomese.text.encoded import Encoded
from atomese.text.sources import TextSource

_SHOWN_WORDS = 5
_SURELY_WORDS = 3  # So many texts of one word each are more likely the words of one text.


class Mark(Enum):
    """The two outcomes in `LanguageModel.distribution` that are not symbols of the streams."""

    END = "<end>"
    UNKNOWN = "<unknown>"

    def __repr__(self) -> str:
        return self.value


class _Estimate(NamedTuple):
    version: object  # That of the streams from which the rest was derived.
    numbers: SymbolNumbers
    model: NgramTrie | Mixture

    def bits(self, symbols: Codes) -> Floats:
        """Return the surprisal of each symbol of some lines, each of which ends in STOP."""
        at = predicted_positions(symbols)
        if len(at) == len(symbols):
            return -np.log2(self.model.predict(symbols))
        bits = np.zeros(len(symbols))
        bits[at] = -np.log2(self.model.predict(symbols[at]))
        return bits


@fill_docstring(STREAM_DOCS)
class LanguageModel(SpaceOwner):
    """An n-gram model of some streams, with interpolated modified Kneser-Ney smoothing.

    Each line of a stream is a sentence, whose end is predicted too. Every text gets a probability
    above zero. The model stores nothing in the space: it is derived from the streams, and is
    estimated again at the first call after they change.

    A model of a tokenizer's text takes text as people write it: that tokenizer cuts any str or
    file into sentences and words, just as `add_text` did.

    Parameters
    ----------
    streams : Tokenizer, Stream or several streams
        A tokenizer stands for the text that its `add_text` stored. Otherwise give `space.streams`,
        a list of streams, or one stream.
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

    END = Mark.END
    UNKNOWN = Mark.UNKNOWN

    def __init__(
        self,
        streams: CountSource,
        order: int = 5,
        *,
        classes: bool = False,
        level: AtomType | None = None,
    ) -> None:
        self._order = integer("order", order, 1, MAX_ORDER)
        self._classes = instance("classes", classes, bool)
        self._tokenizer = None
        source = lasting(streams)
        if isinstance(streams, Tokenizer):
            self._tokenizer = streams
            source, level = _stored_text(streams, source, level)
        if not is_streams(source):
            wanted = "a tokenizer, `space.streams`, a list of streams or one stream"
            raise wrong_type("streams", wanted, streams)
        self._streams = source
        self.space = source.space
        self._level = default_level(source, level)
        self._estimate: _Estimate | None = None
        self._kept_input: tuple[object, ModelInput] | None = None
        self._current()

    def _tokenizer_record(self) -> object:
        return self.space._store.metadata.get(METADATA_KEY)

    @property
    def _input(self) -> ModelInput:
        """How text is read. It is made again when the space records another tokenizer."""
        record = self._tokenizer_record()
        if self._kept_input is None or self._kept_input[0] is not record:
            self._kept_input = record, self._new_input()
        return self._kept_input[1]

    def _new_input(self) -> ModelInput:
        tokenizer = None
        if self._level is Word:
            tokenizer = self._tokenizer or saved_tokenizer(self.space)
        if tokenizer is not None and tokenizer.level is not Token:
            tokenizer = None
        return ModelInput(self._level, tokenizer, is_own_tokenizer=self._tokenizer is not None)

    @property
    def tokenizer(self) -> Tokenizer | None:
        """What cuts text for a model of Words: the tokenizer given, or that of the space."""
        return self._input.tokenizer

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
            model: NgramTrie | Mixture
            if self._classes:
                model = mix_with_classes(text, self._order)
            else:
                model = estimate(text.codes, text.bounds, len(text.alphabet), self._order)
            self._estimate = _Estimate(version, SymbolNumbers(text), model)
        return self._estimate

    def score(self, texts: TextSource) -> Table:
        """Measure how unexpected each word of some texts is, as their reader sees the words.

        A word runs from one space to the next, so "sat." is one row, whose bits are the sum over
        "sat" and ".". In a script without spaces, each word that the tokenizer finds is a row. The
        end of a sentence is no word, and its bits are left out.

        Parameters
        ----------
        texts : str, Path, Corpus, streams, or iterable of str or of list of str
            The texts. One that is a list, such as the words of a reading-time experiment, gets a
            row for each item. A model of words that has no `tokenizer` splits a str at white space.

        Returns
        -------
        Table
            A row for each word, with these columns:

            - "word": the word as it is written.
            - "text" and "position": the number of its text, and its own number there, from 0. If
              a tokenizer read it from a file, "file", "line" and "sentence" replace "text".
            - "bits": its surprisal. This is NaN for an item that is blank, or that only continues
              a forced word.
            - "count": how often the streams hold it, or the rarest of its symbols apart from marks.
            - "unknown": whether one of its symbols was never seen.

        Warns
        -----
        AtomeseWarning
            If no tokenizer cut the words, and some are unknown only for their case or a mark.

        Examples
        --------
        >>> text = "The cat sat. The dog sat. The cat ran."
        >>> tokenizer = learn(text)
        >>> _ = tokenizer.add_text(text)
        >>> table = LanguageModel(tokenizer).score("The emu sat.")
        >>> table["word"], table["count"].tolist(), table["unknown"].tolist()
        (['The', 'emu', 'sat.'], [3, 0, 2], [False, True, False])
        """
        if isinstance(texts, list | tuple) and _are_single_words(texts):
            message = "each str is scored as a text of its own; for one text, pass [words]"
            warnings.warn(message, AtomeseWarning, stacklevel=2)
        written, was_cut = self._input.written_words(texts)
        if not was_cut:
            self._report_near_misses(written.symbols.alphabet, self._current().numbers)
        return self._table_of(written)

    def _table_of(self, written: WrittenWords) -> Table:
        current = self._current()
        text = written.symbols
        symbols = current.numbers.symbols(text.alphabet)[text.codes]
        ends = text.bounds[1:]
        bits = current.bits(np.insert(symbols, ends, STOP))
        bits = np.delete(bits, ends + np.arange(len(ends)))
        counts = current.numbers.counts[np.maximum(symbols, 0)]  # What is passed over has none.
        return table_of(written, bits, counts, symbols == UNKNOWN)

    def _report_near_misses(self, names: Iterable[str], numbers: SymbolNumbers) -> None:
        """Object to words that seem not to have been cut or lowercased as the streams were."""
        if not self._input.has_words:
            return
        misses = numbers.near_misses(names)
        if not misses:
            return
        shown = preview(map(repr, misses), len(misses), _SHOWN_WORDS)
        fault = (
            f"unknown only for case or an attached mark: {counted(len(misses), 'word')}, {shown}"
        )
        tokenizer = self.tokenizer
        if tokenizer is None:
            advice = "cut and lowercase the text as the streams were"
        else:
            advice = "pass the text as a str, or pass lists of words to `score`"
        # A model that was made of a tokenizer can be sure, where that would spell them otherwise.
        if tokenizer is not None and self._input.is_own_tokenizer:
            cuts = tokenizer._spelled_word_lists(misses)
            if any(
                [name for _, name, _ in cut] != [miss]
                for miss, cut in zip(misses, cuts, strict=True)
            ):
                raise AtomeseValueError(f"{fault}; {advice}")
        warnings.warn(f"{fault}; {advice}", AtomeseWarning, stacklevel=3)

    def surprisal(self, text: Any) -> Floats:
        """Measure how unexpected each symbol of a sentence is, and then its end.

        Parameters
        ----------
        text : str, bytes, sequence or Stream
            One sentence: a str at the level Token or for the `tokenizer` to cut, and otherwise a
            list of symbols. The tokenizer puts a line break between the sentences of a str.

        Returns
        -------
        ndarray of float
            Minus the base 2 logarithm of each probability, so the sum is the sentence's cost in
            bits. A symbol that was never seen has the probability of `UNKNOWN`. A line break is
            scored as the end of its line. What the model passes over costs 0: the end of an empty
            line within the text, and a Word that is white space.

        Raises
        ------
        AtomeseValueError
            If the model was made of a tokenizer, and listed words are unknown only because they
            were not cut or lowercased as it does. Any other model warns of such words.

        Examples
        --------
        >>> model = LanguageModel(AtomSpace().add_streams(["abc", "abc", "abd"]), order=2)
        >>> model.surprisal("abd").round(1)
        array([0.8, 0.8, 2. , 0.7])
        """
        names = self._input.names(text)
        current = self._current()
        symbols = current.numbers.symbols([*names, "\n"])
        listed = symbols.tolist()  # For one sentence, a list is quicker to search than an array.
        if UNKNOWN in listed and self._input.cutter_of(text) is None:
            self._report_near_misses(names, current.numbers)
        if max(listed) == STOP:  # With nothing else to predict, the line is the empty one.
            return np.append(np.zeros(len(names)), -np.log2(current.model.predict(symbols[-1:])))
        return current.bits(symbols)

    def perplexity(self, sentences: TextSource) -> float:
        """Measure how well the model predicts some sentences. Lower is better.

        Parameters
        ----------
        sentences : iterable, Path or streams
            The sentences, each given as to `surprisal`, or the files that hold them. A model of
            words that has no `tokenizer` splits each line of a plain file at white space. Empty
            lines are passed over, as they are in the model's own streams.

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
        batches, was_cut = self._input.batches(sentences)
        _, numbers, model = self._current()
        bits = 0.0
        count = 0
        for batch in batches:
            if not was_cut:
                self._report_near_misses(batch.alphabet, numbers)
            symbols = numbers.symbols(batch.alphabet)[batch.codes]
            symbols = np.insert(symbols, batch.bounds[1:], STOP)
            probabilities = model.predict(symbols[predicted_positions(symbols)])
            bits -= np.log2(probabilities).sum()
            count += len(probabilities)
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
        names = self._context_names(context)
        instance("start", start, bool)
        _, numbers, model = self._current()
        probabilities = model.distribution(numbers.context(names, start))[STOP:]
        ranked = np.argsort(-probabilities, kind="stable")
        outcomes = [Mark.END, Mark.UNKNOWN, *symbols_named(numbers.alphabet, self._level)]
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
        names = list(self._context_names(context))
        limit = integer("limit", limit, 0)
        random = np.random.default_rng(None if seed is None else integer("seed", seed, 0))
        _, numbers, model = self._current()
        symbols = numbers.context(names, start=True)
        for _ in range(limit):
            probabilities = model.distribution(symbols)
            probabilities[UNKNOWN] = 0
            if symbols[-1] == START:
                probabilities[STOP] = 0
            sums = probabilities.cumsum()
            symbol = int(sums.searchsorted(random.random() * sums[-1], "right"))
            if symbol == STOP:
                break
            names.append(numbers.vocabulary[symbol])
            symbols = np.append(symbols[-self._order :], np.int32(symbol))
        sentence = run_named(names, self._level)
        return list(sentence) if isinstance(sentence, tuple) else sentence

    @fill_docstring(WRITING_DOCS)
    def write_arpa(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the model as an ARPA file, which KenLM and other toolkits read.

        The format parts symbols by white space and reserves a few names, so these are escaped as
        in a URL: white space, control characters, a percent sign before two hexadecimal digits,
        and the ``<`` of a literal ``<s>``, ``</s>``, ``<unk>``, ``<UNK>`` or ``<empty>``. The empty
        symbol is ``<empty>``, and integers and bytes are in decimal. `arpa_line` spells a sentence
        in the same way.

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
        _, numbers, model = self._current()
        if isinstance(model, Mixture):
            raise AtomeseValueError(
                "an ARPA file cannot hold a mixture with classes; write a model with classes=False"
            )
        with replacing(path, "ARPA model", overwrite) as file:
            write_trie(file, model, numbers.alphabet)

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
        encoded = Encoded.of([self._input.names(text)], self._level)
        return "\n".join(map(" ".join, encoded.countable().renamed(arpa_name).lines()))

    def _context_names(self, context: Any) -> Sequence[str]:
        """Return the names in a context, where one symbol may stand for a run of one."""
        if is_one_symbol(context, self._level):
            name = symbol_name(context, self._level)
            if name in self._current().numbers.vocabulary:
                return [name]
            if self._input.cutter_of(context) is not None:
                return self._input.names(context)
            refuse_unsplit(context, self._level)
            names: Sequence[str] = [name] if name else []
        else:
            names = self._input.names(context)
        numbers = self._current().numbers
        if UNKNOWN in numbers.symbols(names).tolist():
            self._report_near_misses(names, numbers)
        return names

    def __copy__(self) -> LanguageModel:
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Keep the streams and what cuts text for them, and no other text of their space."""
        state = vars(self) | {"_estimate": None, "input": self._input}
        del state["space"], state["_kept_input"]
        tokenizer = self.tokenizer
        # A tokenizer that reads streams takes only those along, and not its space.
        if tokenizer is None or not tokenizer._can_be_saved():
            return state
        if isinstance(self._streams, Streams):
            state["_streams"] = None  # They come with the tokenizer's space.
        else:
            state["input"] = self._input._replace(tokenizer=without_text(tokenizer))
            state["_tokenizer"] = None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        model_input = state.pop("input")
        vars(self).update(state)
        if state["_streams"] is None:
            self._streams = model_input.tokenizer.space.streams
        self.space = self._streams.space
        self._kept_input = self._tokenizer_record(), model_input

    def __repr__(self) -> str:
        classes = " with classes" if self._classes else ""
        return f"<LanguageModel of order {self._order}{classes}, at the level {self._level}>"


def _stored_text(
    tokenizer: Tokenizer, source: object, level: AtomType | None
) -> tuple[StreamSource, AtomType | None]:
    """Return the streams and the level that a tokenizer stands for."""
    streams = tokenizer.space.streams
    if level is None and _has_word_streams(streams):
        return streams, Word
    if is_streams(source) and level is not Word:  # The tokenizer itself reads streams.
        return source, level
    if level is None:
        raise AtomeseValueError(
            "the tokenizer has stored no text to estimate a model from; call its `add_text`, "
            "or run `atomese learn` with --keep-text"
        )
    return streams, level


@reading
def _has_word_streams(streams: Streams) -> bool:
    return selected_streams(streams).has(Word)


def _are_single_words(texts: Sequence[object]) -> bool:
    return len(texts) >= _SURELY_WORDS and all(
        type(text) is str and len(text.split()) == 1 and not UNSPACED.search(text) for text in texts
    )

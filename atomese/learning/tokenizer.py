"""What every tokenizer shares: turning cuts into tokens, and saving and loading."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, ClassVar, Self

import numpy as np

from atomese.atoms.access import reading, writing
from atomese.atoms.alphabet import is_numeric, run_named
from atomese.atoms.settings import settings_of
from atomese.atoms.types import AtomType, Token, Word
from atomese.corpora.reading import CORPUS_DOCS, UNITS, Reading
from atomese.display import html
from atomese.display.cut_text import CutText
from atomese.display.html import Shown
from atomese.errors import AtomeseValueError
from atomese.interchange import snapshots
from atomese.learning.passages import passages_of
from atomese.learning.sentences.terminals import unlearned_sentences
from atomese.learning.spelled_words import SpelledWords, word_names
from atomese.learning.stored_text import CutSentences, cut_passages, cut_symbol_lines
from atomese.learning.token_lists import encode_lines, split_encoded, split_lines, split_text
from atomese.spaces.owners import SpaceOwner
from atomese.spaces.space import AtomSpace
from atomese.streams.adding import add_lines
from atomese.streams.listings import StreamList
from atomese.streams.stream import Stream
from atomese.support.arrays import Flags
from atomese.support.checks import instance, one_of
from atomese.support.cycle_collector import collector_paused
from atomese.support.docstrings import fill_docstring
from atomese.support.files import PathLike
from atomese.text.clusters import cuts_as_composed, joined_to_next
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource, in_batches

TOKENIZER_DOCS = {
    "text": """
        text : str, list of str or Stream
            The text. At a level other than Token, it is a list of symbols.
    """,
    "snapshot": """
        path : str or Path
            A snapshot that a tokenizer's `save` wrote.
    """,
}


METADATA_KEY = "tokenizer"


class Tokenizer(SpaceOwner, Shown, ABC):
    """Cuts text into tokens that join back to it, by what it reads in `space`.

    At the level Token, text and tokens are strings. At any other, a text is a list of symbols and
    each token a tuple of them. A line break is a token of its own. No cut falls inside a Unicode
    grapheme cluster, or before a combining mark.

    This is the base class. `learn`, `search` and `FreedomTokenizer` make tokenizers, and
    `Tokenizer.load` restores them. Whatever reads a space also takes a tokenizer in its place.

    Attributes
    ----------
    space : AtomSpace
        The counts that decide the cuts. The tokenizer follows every write to them.
    level : AtomType
        The type of the symbols that it cuts between; Token for characters.
    """

    _kind: ClassVar[str]  # The name under which a snapshot records the subclass.
    _kinds: ClassVar[dict[str, type[Tokenizer]]] = {}
    _batch_symbols: ClassVar[int] = 1 << 20  # Cutting keeps several arrays as long as a batch.

    level: AtomType = Token

    def __init_subclass__(cls) -> None:
        if "_kind" in vars(cls):
            Tokenizer._kinds[cls._kind] = cls

    @abstractmethod
    def _cuts(self, text: Encoded) -> Flags:
        """Tell after which positions a token ends. No line is empty or holds a line break."""

    @abstractmethod
    def _settings(self) -> dict[str, Any]:
        """Return, as plain data, what `_restore` needs besides the space."""

    @classmethod
    @abstractmethod
    def _restore(cls, space: AtomSpace, settings: dict[str, Any]) -> Self:
        """Make the tokenizer that was saved. The settings come from a file, so check them."""

    @property
    @reading
    def lowercase(self) -> bool:
        """Whether letter case is ignored. Tokens keep the text's own case either way."""
        observed = settings_of(self._store, self.level)
        return observed is not None and observed.lowercase

    def _composes(self) -> bool:
        """Tell whether the counts are of composed text, as those that ignore case are."""
        return self.lowercase

    def _expects_spaces(self) -> bool:
        """Tell whether spaces set apart the words that a reader sees."""
        return True

    @reading
    def _token_ends(self, text: Encoded) -> Flags:
        """Tell after which positions of encoded lines a token ends."""
        lines, kept = text.unbroken()
        cuts = lines.line_ends()
        if len(lines) and self._composes():
            cuts = cuts | cuts_as_composed(lines, self._cuts)
        elif len(lines):
            cuts = cuts | (self._cuts(lines) & ~joined_to_next(lines))
        if kept is None:
            return cuts
        whole = np.ones(len(text), np.bool_)
        whole[kept] = cuts
        whole[:-1] &= ~(text.where("\r".__eq__)[:-1] & text.where("\n".__eq__)[1:])
        return whole | text.line_ends()

    def _text_ends(self, text: str) -> Flags:
        """Tell after which characters of a text a token ends."""
        return self._token_ends(Encoded.of([text]))

    def _cut_text(self, text: str) -> list[str]:
        return split_text(text, self._text_ends(text))

    def _cut_texts(self, texts: list[str]) -> list[list[str]]:
        return split_lines(texts, self._text_ends)

    @fill_docstring(TOKENIZER_DOCS)
    def tokenize(self, text: str | Sequence[str] | Stream) -> list[Any]:
        """Cut one text into tokens.

        Parameters
        ----------
        %(text)s

        Returns
        -------
        list of str or list of tuple
            Tokens that join back to the text, so white space is among them and letter case is kept.

        Examples
        --------
        >>> learn(["The cat sat.", "A dog ran."]).tokenize("The dog sat.")
        ['The', ' ', 'dog', ' ', 'sat', '.']
        """
        if self.level is not Token:
            return self._tokens(Source.of_one(text, self.level).encoded())[0]
        if type(text) is not str:
            (text,) = Source.of_one(text, Token).lines()
        return self._cut_text(text)

    @fill_docstring(TOKENIZER_DOCS)
    def words(self, text: str | Sequence[str] | Stream) -> list[Any]:
        """Cut one text into tokens, and leave out white space and separators.

        Parameters
        ----------
        %(text)s

        Returns
        -------
        list of str or list of tuple
            The other tokens, punctuation included, in the text's own letter case.

        Examples
        --------
        >>> learn(["The cat sat.", "A dog ran."]).words("The dog  sat.\\n")
        ['The', 'dog', 'sat', '.']
        """
        tokens = self.tokenize(text)
        if self.level is Token:
            return list(filter(None, map(self._word_finder(), tokens)))
        return [token for token in tokens if not _is_blank(token)]

    def _word_finder(self) -> Callable[[str], str]:
        """Return a function that strips a token of white space, and gives "" for a separator."""
        return str.strip

    @reading
    def _spelled_word_lists(self, texts: list[str]) -> list[list[tuple[str, str, int]]]:
        """Cut texts as `add_text` cuts sentences: into each word's spelling, name and offset."""
        words = self._spelled(texts)
        return words.rows(self._word_names(words.spellings))

    def _spelled(self, texts: list[str]) -> SpelledWords:
        self._check_cuts_text()
        return SpelledWords(encode_lines(texts, self._text_ends), self._word_finder())

    @reading
    def _word_names(self, spellings: list[str]) -> list[str]:
        if not self._composes():
            return spellings
        return word_names(self._store, spellings, self.lowercase)

    @fill_docstring(TOKENIZER_DOCS)
    def sentences(self, text: str | Sequence[str] | Stream) -> list[Any]:
        """Cut running text into sentences, which join back to it.

        A blank line always ends a sentence, and a line break that only wraps one does not. A
        tokenizer from `learn` knows the abbreviations of its corpus. Any other has to judge them
        from this text alone.

        Parameters
        ----------
        %(text)s

        Returns
        -------
        list of str or list of tuple
            The sentences, each with the white space that follows it.

        Examples
        --------
        >>> learn(["It rains. We stay in."]).sentences("Pi is 3.14 or so. Is it? Yes.")
        ['Pi is 3.14 or so. ', 'Is it? ', 'Yes.']
        """
        (line,) = Source.of_one(text, self.level).lines()
        (sentences,) = self._sentence_lists([line])
        return list(map(self._as_given, sentences))

    def _sentence_lists(self, lines: list[Any]) -> list[list[Any]]:
        """Cut each text into its sentences. At a level other than Token, a line is one."""
        if self.level is not Token:
            return [[tuple(line)] if len(line) else [] for line in lines]
        return unlearned_sentences(lines)

    def _as_given(self, names: Any) -> Any:
        """Give a run of symbols back in the form in which users give it."""
        return names if self.level is Token else run_named(names, self.level)

    def tokenize_batch(self, lines: Iterable[Any]) -> list[list[Any]]:
        """Cut many texts, quicker than one at a time.

        Parameters
        ----------
        lines : iterable of str or iterable of list of str
            The texts. At a level other than Token, each is a list of symbols.

        Returns
        -------
        list of list
            The tokens of each text, as `tokenize` gives them.
        """
        source = Source.of_each(lines, self.level)
        found = []
        for batch in in_batches(source.lines(), self._batch_symbols):
            with collector_paused():
                if self.level is Token:
                    found += self._cut_texts(batch)
                else:
                    found += self._tokens(Encoded.of(batch, self.level))
        return found

    @fill_docstring(TOKENIZER_DOCS)
    def show(self, text: str | Sequence[str] | Stream) -> CutText:
        """Cut one text for looking at: it prints as `the| |cat`, and is delimited in a notebook.

        Parameters
        ----------
        %(text)s

        Returns
        -------
        CutText
            The tokens, in a form that displays their cuts.
        """
        return CutText(self.tokenize(text))

    def segment(self, text: str, mark: str = "-") -> str:
        """Write a text with a mark at each cut inside a written word, as linguists show morphemes.

        Parameters
        ----------
        text : str
            The text, whose spaces and punctuation stay as they are.
        mark : str, default "-"
            What to put between two tokens that touch, if both have a letter or a digit.

        Returns
        -------
        str
            The marked text.

        Examples
        --------
        >>> tokenizer = learn_morphemes("kitap ev", force=["kitap", "ev", "lar", "-ı", "-de"])
        >>> tokenizer.segment("Kitapları evde.")
        'Kitap-lar-ı ev-de.'
        """
        self._check_cuts_text()
        return self._marked(self.tokenize(text), instance("mark", mark, str))

    def _marked(self, tokens: list[str], mark: str) -> str:
        parts = tokens[:1]
        for before, token in pairwise(tokens):
            touch = not (before[-1].isspace() or token[0].isspace())
            if touch and any(map(self._is_letter, before)) and any(map(self._is_letter, token)):
                parts.append(mark)
            parts.append(token)
        return "".join(parts)

    def _is_letter(self, character: str) -> bool:
        return character.isalnum()

    def _check_cuts_text(self) -> None:
        if self.level is not Token:
            raise AtomeseValueError(f"this tokenizer cuts sequences of {self.level}s, not text")

    @fill_docstring(TOKENIZER_DOCS)
    def offsets(self, text: str | Sequence[str] | Stream) -> list[tuple[int, int]]:
        """Return the start and the end of each of a text's tokens.

        Parameters
        ----------
        %(text)s

        Returns
        -------
        list of (int, int)
            A pair for each token, such that ``text[start:end]`` is that token.
        """
        return token_offsets(self.tokenize(text))

    @fill_docstring(CORPUS_DOCS)
    def add_text(
        self,
        source: TextSource,
        *,
        unit: str | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        field: str | None = None,
    ) -> StreamList:
        """Store each sentence of a text as a stream of Words in `space`. No count changes.

        White space and separators are left out, and the Words are in lower case if `lowercase` is
        set. A position that was written otherwise keeps its spelling as the value "word", and one
        that no space followed has False as the value "space_after". A stream from a file has the
        file's name and the sentence's first line as its `origin`.

        Parameters
        ----------
        source : str, Path, Corpus or iterable of str or Path
            A str is the text itself, and a Path is a file or a folder. A sentence may run over the
            wrapped lines of a str, a file or a corpus of plain text. It never runs from one text of
            a list into the next, unless the first ends in a line break, nor out of a table's
            record. At a level other than Token, give lines of symbols.
        unit : {"line", "paragraph", "file"}, optional
            With "line", every line break ends a sentence. The others change nothing.
        %(format)s
        %(encoding)s
        %(field)s

        Returns
        -------
        StreamList
            The new streams, in order. If anything is refused, none is added.

        Raises
        ------
        %(unreadable)s

        Examples
        --------
        >>> tokenizer = learn(["The cat sat.", "A dog ran."])
        >>> first, second = tokenizer.add_text("The dog\\nsat. A cat ran.")
        >>> first.tokens(), first[0].values["word"]
        (['the', 'dog', 'sat', '.'], 'The')
        """
        by_line = unit is not None and one_of("unit", unit, UNITS) == "line"
        how = Reading("line", format, encoding, field)
        if self.level is Token:
            with collector_paused():
                return self._store_text(cut_passages(self, passages_of(source, how, by_line)))
        return self._store_text(cut_symbol_lines(self, list(Source(source, self.level).lines())))

    @writing
    def _store_text(self, text: CutSentences) -> StreamList:
        # The record lets whatever is given only the space cut new text as this was cut.
        if self._can_be_saved() and METADATA_KEY not in self._store.metadata:
            self._store.set_metadata(METADATA_KEY, self._record())
        words = text.words
        return add_lines(
            self.space,
            Word,
            words.alphabet,
            words.codes,
            words.bounds,
            origins=text.origins,
            layers=text.layers,
            stream_values=text.stream_values,
        )

    def _can_be_saved(self) -> bool:
        return True

    def _named_tokens(self, text: Encoded) -> list[list[Any]]:
        return split_encoded(text, self._token_ends(text))

    def _tokens(self, text: Encoded) -> list[list[Any]]:
        """Cut lines at a level other than Token, and give the symbols back as users gave them."""
        lines = self._named_tokens(text)
        if not is_numeric(self.level):
            return lines
        given = cache(self._as_given)
        return [list(map(given, tokens)) for tokens in lines]

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the space as a snapshot that also records this tokenizer.

        Parameters
        ----------
        path : str or Path
            The file to write or replace. `Tokenizer.load` and `AtomSpace.load` both open it.
        overwrite : bool, default False
            Whether to replace a file that is not a snapshot.
        """
        snapshots.save(self.space, path, {METADATA_KEY: self._record()}, overwrite=overwrite)

    def _record(self) -> dict[str, Any]:
        """Return the entry in a space's metadata from which `saved_tokenizer` makes this again."""
        return {"kind": self._kind, **self._settings()}

    @staticmethod
    @fill_docstring(TOKENIZER_DOCS)
    def load(path: PathLike) -> Tokenizer:
        """Restore a tokenizer of any kind from the snapshot that its `save` wrote.

        Parameters
        ----------
        %(snapshot)s

        Returns
        -------
        Tokenizer
            A tokenizer of the class that was saved, with a space of its own.

        Raises
        ------
        AtomeseValueError
            If the snapshot records no tokenizer, or its program uses an unregistered primitive.
        """
        space = AtomSpace.load(path)
        tokenizer = saved_tokenizer(space, path)
        if tokenizer is None:
            raise AtomeseValueError(
                f"{path} holds no tokenizer, only {space.summary()}; open it with AtomSpace.load, "
                "or make a model with `atomese learn`"
            )
        return tokenizer

    def _html(self) -> str:
        text = html.title(repr(self).strip("<>")) + html.note(f"Its space: {self.space.summary()}")
        words = self.space.atoms(Word, subtypes=False)
        if not words:
            return text
        commonest = words[(-words.counts).argsort(kind="stable")[: html.ROWS]]
        rows = ((word.name, word.count) for word in commonest)
        return text + html.table(["word", "count"], rows, len(words))


def saved_tokenizer(space: AtomSpace, name: object = "the snapshot") -> Tokenizer | None:
    """Return the tokenizer that a space records: by learning, storing text, or being saved."""
    record = space._store.metadata.get(METADATA_KEY)
    if record is None:
        return None
    try:
        settings = dict(record)
        return Tokenizer._kinds[settings.pop("kind")]._restore(space, settings)
    except (LookupError, TypeError, ValueError) as error:
        raise AtomeseValueError(f"the tokenizer in {name} cannot be restored: {error}") from error


def _is_blank(token: Sequence[Any]) -> bool:
    return all(str(symbol).isspace() for symbol in token)


def token_offsets(tokens: Iterable[Sequence[str]]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, tokens), initial=0)))

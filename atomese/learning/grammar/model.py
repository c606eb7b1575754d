"""`Grammar`: parsing, judging and generating sentences with the classes and sections in a space."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.alphabet import run_of, symbol_name, symbols_named
from atomese.atoms.settings import settings_of
from atomese.atoms.types import TYPE_OF_CODE, AtomType, MemberLink
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import clip, counted
from atomese.display.tables import Table
from atomese.errors import AtomeseKeyError, AtomeseValueError
from atomese.interchange import snapshots
from atomese.learning.grammar.acceptance import Rules
from atomese.learning.grammar.atom_types import NeighbourLink, Section, WordClass, WordSense
from atomese.learning.grammar.batches import BATCH_EDGES, Sentence, edge_count, sentence_words
from atomese.learning.grammar.class_chains import (
    ClassChain,
    class_nodes,
    following_types,
    stored_chain,
)
from atomese.learning.grammar.class_sets import WordClasses, level_codes
from atomese.learning.grammar.dictionaries import write_dictionary
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.generating import FREE, WordFiller, skeletons
from atomese.learning.grammar.given_sentences import Given, given_sentence, given_sentences
from atomese.learning.grammar.linking import Linker
from atomese.learning.grammar.parses import Linkage, word_positions
from atomese.learning.grammar.sense_lists import sense_table
from atomese.learning.grammar.senses import with_senses
from atomese.learning.grammar.teaching import stored_teaching
from atomese.learning.grammar.word_tables import WordTables
from atomese.learning.memberships import memberships
from atomese.learning.tokenizer import METADATA_KEY as TOKENIZER_KEY
from atomese.learning.tokenizer import Tokenizer, saved_tokenizer
from atomese.spaces.owners import SpaceLike, SpaceOwner, space_of
from atomese.spaces.space import AtomSpace
from atomese.streams.index.selection import selection_of
from atomese.streams.listings import Streams
from atomese.streams.stream import Stream
from atomese.support.arrays import ints
from atomese.support.checks import integer
from atomese.support.cycle_collector import collector_paused
from atomese.support.files import PathLike
from atomese.text.sources import TextSource, in_batches

ROUNDS_KEY = "grammar rounds"
READS_STREAMS_KEY = "grammar reads streams"
MAX_REQUIRED = 8
MAX_GENERATED = 200
_TRIES = 2000
_SEARCHED_LINES = 500


@with_grammar_docs
class Grammar(SpaceOwner, Shown):
    """A link grammar over word classes, which parses and generates sentences.

    `learn_grammar` makes one. It reads only the atoms in its space, and follows every edit to them.
    Whatever reads a space also takes a grammar in its place.

    Parameters
    ----------
    space : AtomSpace
        A space that holds a grammar, such as a copy or a frame of a learned grammar's space.

    Attributes
    ----------
    space : AtomSpace
        The classes, senses and sections, and either the text or the counts of its words.
    level : AtomType
        The type of the words.

    Raises
    ------
    AtomeseValueError
        If the space holds no grammar.

    Examples
    --------
    >>> grammar = learn_grammar([["cats", "purr"], ["dogs", "bark"]])
    >>> Grammar(grammar.space.copy()).accepts(["cats", "purr"])
    True
    """

    def __init__(self, space: SpaceLike) -> None:
        self.space = space_of(space)
        self.level = self._level()
        self._tokenizer: Tokenizer | None = None
        self._tokenizer_record: object = None
        self._kept: tuple[object, Linker] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Grammar, (self.space,)

    @reading
    def _level(self) -> AtomType:
        store = self._store
        links = memberships(store, class_nodes(store, WordClass), level_codes())[1]
        if not len(links):
            raise AtomeseValueError(
                f"the space holds no grammar, only {self.space.summary()}; make one with "
                "learn_grammar, or with `atomese grammar`"
            )
        return TYPE_OF_CODE[store.type_of(store.members_of(links.item(0))[0])]

    @property
    def source(self) -> AtomSpace | Streams:
        """Where the words and their pairs are counted: in the stored text, or else in the space."""
        if self._store.metadata.get(READS_STREAMS_KEY) and self._has_text():
            return self.space.streams
        return self.space

    @reading
    def _has_text(self) -> bool:
        return selection_of(self._store, None).has(self.level)

    @property
    def tokenizer(self) -> Tokenizer | None:
        """The tokenizer that cuts a str, or None if the grammar was learned from lists of words."""
        record = self._store.metadata.get(TOKENIZER_KEY)
        if record != self._tokenizer_record:
            self._tokenizer = saved_tokenizer(self.space)
            self._tokenizer_record = record
        return self._tokenizer

    def _chain(self, kind: AtomType) -> ClassChain:
        return stored_chain(self._store, kind, self.level)

    def _rules(self) -> Rules:
        def build() -> Rules:
            return Rules(self._store, self._chain(WordClass))

        watched = MemberLink, NeighbourLink, Section
        return following_types(self._store, ("rules", self.level), watched, build)

    def _tables(self) -> WordTables | None:
        """Return the counts of words and their pairs, which a grammar made by hand may lack."""
        source = self.source
        if source is self.space:
            settings = settings_of(self._store, self.level)
            if settings is None or settings.order < 2:
                return None
        return WordTables(source, self.level)

    def _given(self, sentence: Sentence | str) -> Given:
        tokenizer = self.tokenizer if isinstance(sentence, str) else None
        return given_sentence(sentence, self.level, tokenizer)

    @property
    @reading
    def classes(self) -> WordClasses:
        """Each word's class, commonest words first. A word in several has its commonest here."""
        chain = self._chain(WordClass)
        words, classes, counts = chain.members
        order = np.argsort(-counts, kind="stable")
        groups: list[list[str]] = [[] for _ in chain.names]
        for row in order[np.sort(np.unique(words[order], return_index=True)[1])].tolist():
            groups[classes[row]].append(chain.words[words[row]])
        return WordClasses(groups, "grammar", self.level)

    @property
    def rounds(self) -> Table:
        """What each round of `learn_grammar` changed. Round 0 is the start, before any change.

        "heads_changed" is the share of the text's words that got another head, and "words_moved"
        the share that got another class. "sections" counts the distinct ones, and "bits_per_word"
        is the cost of the round's trees under their own sections.
        """
        columns = self._store.metadata.get(ROUNDS_KEY, {})
        return Table({name: np.array(column) for name, column in columns.items()})

    @with_grammar_docs
    def parse(self, words: Sentence | str) -> Linkage:
        """Find the best tree over a sentence, whether or not the grammar accepts it.

        The tree uses only what the sections have, if any tree does. Among those, it is the one that
        suits both the sections and the counts of the words themselves best. A grammar that was
        taught follows its examples. A run of over 250 words is parsed in parts.

        Parameters
        ----------
        %(sentence)s

        Returns
        -------
        Linkage
            A `Parse` that also has `cost` in bits, each word's class in `classes`, `accepted`,
            and otherwise a `rejection` that says where and why.

        Examples
        --------
        >>> learn_grammar([["cats", "purr"], ["dogs", "bark"]]).parse(["dogs", "bark"]).edges
        [(0, 1)]
        """
        return self._parse([self._given(words)], 1)[0]

    def parse_batch(self, sentences: TextSource) -> list[Linkage]:
        """Parse many sentences, which is quicker than parsing them one at a time.

        Parameters
        ----------
        sentences : iterable of sentences, streams, str or Path
            Each sentence is given as to `parse`. A lone str, or a file, is running text, which the
            grammar's `tokenizer` cuts into sentences.

        Returns
        -------
        list of Linkage
            The parse of each sentence, in order.
        """
        return self._parse_all(given_sentences(sentences, self.level, self.tokenizer))

    def _parse_all(self, sentences: Iterable[Given], first_number: int = 1) -> list[Linkage]:
        parses = list[Linkage]()
        for batch in in_batches(sentences, BATCH_EDGES, lambda each: edge_count(each.names)):
            with collector_paused():
                parses += self._parse(batch, first_number + len(parses))
        return parses

    @reading
    def _parse(self, sentences: list[Given], first_number: int) -> list[Linkage]:
        return self._linker().parse(sentences, first_number)

    def _linker(self) -> Linker:
        """Gather what parsing needs, once after each write.

        It refers to the space, so the store cannot keep it. The store keeps a mark in its place.
        """
        mark = self._store.cached("unchanged for grammars", object)
        if self._kept is None or self._kept[0] is not mark:
            self._kept = mark, Linker(self._rules(), self._tables(), stored_teaching(self._store))
        return self._kept[1]

    @with_grammar_docs
    def accepts(self, words: Sentence | str) -> bool:
        """Tell whether every word links: to a head, as the sections allow, and to its neighbours.

        That tells a sentence from a shuffle of its words, and little more. It misses most faults
        of agreement, for example. A missing final mark is no reason to reject.

        Parameters
        ----------
        %(sentence)s

        Returns
        -------
        bool
            The verdict that link-parser gives with `write_dictionary`. It is False for no words.

        Examples
        --------
        >>> grammar = learn_grammar([["cats", "purr"], ["dogs", "bark"]])
        >>> grammar.accepts(["cats", "purr"]), grammar.accepts(["purr", "cats"])
        (True, False)
        """
        return self._accepts(self._given(words).names)

    @reading
    def _accepts(self, words: list[str]) -> bool:
        linked = [words[i] for i in word_positions(words, self.level)]
        return self._rules().accepted(linked) is not None

    @with_grammar_docs
    def senses(self, words: Sentence | str) -> list[str]:
        """Pick a sense for each word of a sentence, from the words around it.

        A sense is a use such as noun or verb. The senses are numbered alike for all words, and the
        numbers are not those of the classes.

        Parameters
        ----------
        %(sentence)s

        Returns
        -------
        list of str
            Each word with the number of its sense, like "run.7", so that the list can be observed
            like any sentence. Spaces between words stay as they are.

        Examples
        --------
        >>> learn_grammar([["cats", "purr"], ["dogs", "bark"]], n=2).senses(["cats", "bark"])
        ['cats.1', 'bark.0']
        """
        return self._senses(self._given(words).names)

    @reading
    def _senses(self, words: list[str]) -> list[str]:
        return with_senses(self._chain(WordSense), words)

    def word_senses(
        self, word: str, sentences: TextSource | None = None, *, lines: int = 3
    ) -> Table:
        """List a word's senses, with their counts and some sentences that show them.

        Parameters
        ----------
        word : str
            A word that the grammar has.
        sentences : iterable of sentences, streams, str or Path, optional
            Where to look for examples, given as to `parse_batch`. By default that is the stored
            text, which a grammar has if it was learned from a tokenizer.
        lines : int, default 3
            The most examples to give for each sense.

        Returns
        -------
        Table
            A row for each sense, commonest first. "sense" is its name as `senses` gives it, "count"
            is the word's uses in it, "like" has the commonest other words of that sense, and
            "examples" is a tuple of sentences.

        Raises
        ------
        AtomeseKeyError
            If the grammar lacks the word.

        Examples
        --------
        >>> text = [["cats", "purr"], ["dogs", "bark"]]
        >>> list(learn_grammar(text, n=2).word_senses("cats", text))
        [('cats.1', 1, ('dogs',), ('cats purr',))]
        """
        lines = integer("lines", lines, 0)
        name = self._sense_word(symbol_name(word, self.level))
        if sentences is None:
            sentences = self._streams_with(name)
        given = list(given_sentences(sentences, self.level, self.tokenizer))
        return self._word_senses(name, given, lines)

    @reading
    def _sense_word(self, word: str) -> str:
        chain = self._chain(WordSense)
        if chain.as_known(word) not in chain.words:
            raise AtomeseKeyError(f"{clip(repr(word), 60)} has no senses: it was not in the text")
        return chain.as_known(word)

    def _streams_with(self, word: str) -> list[Stream]:
        """Pick some of the stored sentences that have a word, from all over the text."""
        if not self._has_text():
            return []
        hits = self.space.streams.occurrences(self.level(word))
        spread = hits[:: len(hits) // _SEARCHED_LINES + 1]
        return list(dict.fromkeys(hit.stream for hit in spread))

    @reading
    def _word_senses(self, word: str, sentences: list[Given], lines: int) -> Table:
        return sense_table(self._chain(WordSense), word, sentences, lines)

    def generate(
        self,
        *,
        include: str | Iterable[str] = (),
        min_words: int = 1,
        max_words: int = 30,
        seed: int | None = None,
    ) -> list[Any]:
        """Sample a sentence that the grammar accepts.

        The whole sentence is drawn at once, not from left to right, so the words to include land
        wherever they fit, in any order.

        Parameters
        ----------
        include : str or sequence of str, optional
            Up to 8 words that the sentence must have. They may be unseen.
        min_words : int, default 1
            The least length.
        max_words : int, default 30
            The greatest length, up to 200.
        seed : int, optional
            The same seed gives the same sentence. By default each call gives another.

        Returns
        -------
        list of str
            The words.

        Raises
        ------
        AtomeseValueError
            If 2,000 tries give no such sentence.

        Examples
        --------
        >>> grammar = learn_grammar([["cats", "purr"], ["dogs", "bark"]], n=4)
        >>> grammar.generate(include="bark", seed=0)
        ['dogs', 'bark']
        """
        required = sentence_words(run_of(include, self.level), self.level)
        required = [required[i] for i in word_positions(required, self.level)]
        integer("the number of words to include", len(required), 0, MAX_REQUIRED)
        least = max(integer("min_words", min_words, 1, MAX_GENERATED), len(required))
        lengths = range(least, integer("max_words", max_words, least, MAX_GENERATED) + 1)
        random = np.random.default_rng(None if seed is None else integer("seed", seed, 0))
        return symbols_named(self._generate(required, lengths, random), self.level)

    @reading
    def _generate(
        self, required: list[str], lengths: range, random: np.random.Generator
    ) -> list[str]:
        rules = self._rules()
        drawn = skeletons(rules.chain, rules.chain.choices_for(required), lengths, random)
        filler = self._store.cached(
            ("word filler", self.level), lambda: WordFiller(rules.chain, self._tables())
        )
        for classes, places in islice(drawn, _TRIES):
            if rules.allow(ints(classes)):
                given = [None if place == FREE else required[place] for place in places]
                words = filler.fill(classes, given, random)
                if self._accepts(words):
                    return words
        holding = f" with {', '.join(map(repr, required)):.200}" if required else ""
        raise AtomeseValueError(
            f"{_TRIES:,} tries gave no sentence of {lengths[0]} to {lengths[-1]} words{holding} "
            "that the grammar accepts; allow other lengths, or include fewer words"
        )

    @reading
    def write_dictionary(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the grammar as a dictionary for Link Grammar, to be run as ``link-parser FOLDER``.

        Parameters
        ----------
        folder : str or Path
            The folder for `4.0.dict`, `4.0.affix` and `4.0.regex`. It is made if need be.
        overwrite : bool, default False
            Whether to replace files of those names that this method did not write.

        Raises
        ------
        AtomeseError
            If the folder has a dictionary that this method did not write, or cannot be written.
        """
        write_dictionary(folder, self._rules(), overwrite=overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the space as a snapshot, which `Grammar.load` and `AtomSpace.load` both open.

        Parameters
        ----------
        path : str or Path
            The file to write. An older snapshot there is replaced.
        overwrite : bool, default False
            Whether to replace a file that is not a snapshot.
        """
        snapshots.save(self.space, path, overwrite=overwrite)

    @staticmethod
    def load(path: PathLike) -> Grammar:
        """Restore a grammar from a snapshot of its space.

        Parameters
        ----------
        path : str or Path
            The snapshot.

        Returns
        -------
        Grammar
            The grammar, with a space of its own.

        Raises
        ------
        AtomeseValueError
            If the snapshot holds no grammar.
        """
        return Grammar(AtomSpace.load(path))

    @reading
    def __repr__(self) -> str:
        store = self._store
        classes = class_nodes(store, WordClass)
        members = store.member(memberships(store, classes, [self.level._code])[1], 0)
        sections = store.incoming(classes, (Section._code,), 0)[1]
        return (
            f"<Grammar of {counted(len(np.unique(members)), 'word')} in {len(classes):,} classes, "
            f"with {counted(len(sections), 'section')}>"
        )

    def _html(self) -> str:
        return html.title(repr(self).strip("<>")) + self.classes._html()

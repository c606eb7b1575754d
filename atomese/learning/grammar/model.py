"""`Grammar`: parsing, judging and generating sentences with the classes and sections in a space."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from atomese.atoms.access import reading
from atomese.atoms.alphabet import run_of, symbols_named
from atomese.atoms.settings import settings_of
from atomese.atoms.types import TYPE_OF_CODE, AtomType, MemberLink
from atomese.display import html
from atomese.display.html import Shown
from atomese.display.printing import counted
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.interchange import snapshots
from atomese.learning.grammar.acceptance import Reading, Rules
from atomese.learning.grammar.atom_types import NeighbourLink, Section, WordClass, WordSense
from atomese.learning.grammar.batches import Sentence, sentence_batches, sentence_words
from atomese.learning.grammar.class_chains import ClassChain, class_nodes, following_types
from atomese.learning.grammar.class_sets import WordClasses, level_codes
from atomese.learning.grammar.dictionaries import write_dictionary
from atomese.learning.grammar.docs import with_grammar_docs
from atomese.learning.grammar.generating import FREE, WordFiller, skeletons
from atomese.learning.grammar.linking import linkages
from atomese.learning.grammar.parses import Linkage, word_positions
from atomese.learning.grammar.senses import likeliest_senses
from atomese.learning.grammar.word_tables import WordTables
from atomese.learning.memberships import memberships
from atomese.spaces.owners import SpaceLike, SpaceOwner, space_of
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import ints
from atomese.support.checks import integer
from atomese.support.files import PathLike
from atomese.text.sources import TextSource

ROUNDS_KEY = "grammar rounds"
MAX_REQUIRED = 8
MAX_GENERATED = 200
_TRIES = 2000


@with_grammar_docs
class Grammar(SpaceOwner, Shown):
    """A link grammar over word classes, which parses, judges and generates sentences.

    `learn_grammar` makes one. It reads only the atoms in its space, and follows every edit to them.
    Whatever reads a space also takes a grammar in its place.

    Parameters
    ----------
    space : AtomSpace
        A space that holds a grammar, such as a copy or a frame of a learned grammar's space.

    Attributes
    ----------
    space : AtomSpace
        The classes, senses and sections, and the counts of the words and their pairs.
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

    def _chain(self, kind: AtomType) -> ClassChain:
        store, key = self._store, ("chain", kind, self.level)
        watched = MemberLink, NeighbourLink
        return following_types(store, key, watched, lambda: ClassChain(store, kind, self.level))

    def _rules(self) -> Rules:
        def build() -> Rules:
            return Rules(self._store, self._chain(WordClass))

        watched = MemberLink, NeighbourLink, Section
        return following_types(self._store, ("rules", self.level), watched, build)

    def _tables(self) -> WordTables | None:
        """Return the counts of words and their pairs, which a grammar made by hand may lack."""
        settings = settings_of(self._store, self.level)
        return WordTables(self.space, self.level) if settings and settings.order > 1 else None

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
    def parse(self, words: Sentence) -> Linkage:
        """Find the best tree over a sentence, whether or not the grammar accepts it.

        The tree uses only what the sections have, if any tree does. Among those, it is the one that
        suits both the sections and the counts of the words themselves best.

        Parameters
        ----------
        %(sentence)s

        Returns
        -------
        Linkage
            A `Parse` that also has `cost` in bits, `accepted`, and each word's class in `classes`.

        Examples
        --------
        >>> learn_grammar([["cats", "purr"], ["dogs", "bark"]]).parse(["dogs", "bark"]).edges
        [(0, 1)]
        """
        return self._parse([sentence_words(words, self.level)])[0]

    def parse_batch(self, sentences: TextSource) -> list[Linkage]:
        """Parse many sentences, which is quicker than parsing them one at a time.

        Parameters
        ----------
        sentences : iterable of list of str, or Stream
            The sentences, given as to `observe`.

        Returns
        -------
        list of Linkage
            The parse of each sentence, in order.
        """
        batches = sentence_batches(sentences, self.level)
        return [each for batch in batches for each in self._parse(batch)]

    @reading
    def _parse(self, sentences: list[list[str]]) -> list[Linkage]:
        return linkages(self._rules(), self._tables(), sentences)

    @with_grammar_docs
    def accepts(self, words: Sentence) -> bool:
        """Tell whether every word links: to a head, as the sections allow, and to its neighbours.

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
        return self._accepts(sentence_words(words, self.level))

    @reading
    def _accepts(self, words: list[str]) -> bool:
        linked = [words[i] for i in word_positions(words, self.level)]
        return isinstance(self._rules().judge(linked), Reading)

    @with_grammar_docs
    def senses(self, words: Sentence) -> list[str]:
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
        return self._senses(sentence_words(words, self.level))

    @reading
    def _senses(self, words: list[str]) -> list[str]:
        chain, at = self._chain(WordSense), word_positions(words, self.level)
        for i, sense in zip(at, likeliest_senses(chain, [words[i] for i in at]), strict=True):
            words[i] = f"{chain.as_known(words[i])}.{chain.names[sense].rpartition('/')[2]}"
        return words

    def generate(
        self, *, include: str | Iterable[str] = (), min_words: int = 1, max_words: int = 30,
        seed: int | None = None,
    ) -> list[Any]:  # fmt: skip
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
                if self._accepts(words := filler.fill(classes, given, random)):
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

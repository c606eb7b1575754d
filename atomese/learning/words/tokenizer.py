"""`learn`, `learn_morphemes`, and the tokenizer that they return."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self

from atomese.atoms import settings
from atomese.atoms.access import reading, writing
from atomese.atoms.settings import Settings
from atomese.atoms.spelling import compose
from atomese.atoms.terms import Term
from atomese.atoms.types import AtomType, Token, Word, check_level, level_of_key
from atomese.display.printing import counted
from atomese.display.tables import Table
from atomese.errors import AtomeseValueError
from atomese.learning.sentences.usage import usage_in
from atomese.learning.token_lists import word_name
from atomese.learning.tokenizer import METADATA_KEY, TOKENIZER_DOCS, Tokenizer
from atomese.learning.words import model_atoms
from atomese.learning.words.correction_atoms import correct
from atomese.learning.words.cutting.corrections import Words, given_words
from atomese.learning.words.cutting.cutter import Cutter
from atomese.learning.words.cutting.unicode_rules import SPACED, Rules
from atomese.learning.words.examples import (
    ExampleLink,
    Examples,
    checked_examples,
    read_examples,
    store_examples,
)
from atomese.learning.words.lexicon_files import HEADER, write_lexicon
from atomese.learning.words.model_atoms import FORBIDDEN, FORCED
from atomese.learning.words.saved_rules import read_rules
from atomese.learning.words.sentences import add_usage, split_symbol_sentences, split_text_sentences
from atomese.learning.words.training.corpus_pass import cut_words, sample_of, trained, with_spacing
from atomese.learning.words.training.fitted import WEIGHTS
from atomese.learning.words.word_forms import add_forms, count_changes
from atomese.spaces.space import AtomSpace
from atomese.support.arrays import Flags, Ints, ints
from atomese.support.checks import instance, integer, one_of
from atomese.support.docstrings import fill_docstring
from atomese.support.files import PathLike
from atomese.text.encoded import Encoded
from atomese.text.sources import Source, TextSource, in_batches

_LEARN_DOCS = TOKENIZER_DOCS | {
    "lines": """
        lines : iterable of str, str, Path or Stream
            The text. A str is the text itself, and a file is a Path. At a level other than Token,
            each line is a list of symbols.
    """,
    "lowercase": """
        lowercase : bool, default True
            Whether to ignore letter case, which `observe` by default does not. The Words are then
            stored in lower case. Tokens keep the text's own case either way.
    """,
    "punctuation_and_letters": """
        punctuation : bool, default True
            With False, marks and digits are letters like any other, as in a phonetic code.
        letters : str, default ""
            The marks or digits that are letters of this language, such as "'" for a glottal stop.
    """,
    "level_and_corrections": """
        level : AtomType, optional
            The type of the symbols. The default is a stream's own level, or else Token. The
            settings for case, spacing and punctuation apply only to Token.
        force, forbid : str, iterable of str or Path, default ()
            Words that are always, or never, to be tokens; see `LearnedTokenizer.force`.
    """,
    "examples": """
        examples : iterable of list of str or Path, optional
            A few lines cut into words as you want them, or a file of such lines with spaces between
            the words. The tokenizer follows their convention, and keeps them in its space.
    """,
    "seed": """
        seed : int, default 0
            Picks the sample, of about two million symbols, in which a long text's words are sought.
    """,
    "words": """
        words : str, iterable of str or Path
            One word, several, or the Path of a file that `read_lexicon` reads. At a level other
            than Token, a word is a tuple of symbols.
    """,
}


_COUNTED_AT_ONCE = 1 << 22


class LearnedTokenizer(Tokenizer):
    """Cuts text by the Words in `space`, their counts and their pair counts. `learn` makes one.

    It follows every write to the space. It can be corrected, and can go on learning.
    Call `learn`, `learn_morphemes` or `load` to get one; the constructor is theirs.

    Attributes
    ----------
    space : AtomSpace
        The tokens of the text that was learned, observed at the level Word to order 2.

    Examples
    --------
    >>> tokenizer = learn(["Ice cream is cold.", "New York is big."])
    >>> tokenizer.force("new york")
    >>> tokenizer.tokenize("NEW YORK is cold!")
    ['NEW YORK', ' ', 'is', ' ', 'cold', '!']
    """

    _kind = "learned"
    _batch_symbols = 1 << 22  # The cutter parts a batch into shares, to keep every thread busy.

    def __init__(
        self, space: AtomSpace, rules: Rules, level: AtomType = Token, units: str = "words"
    ) -> None:
        self.space = instance("space", space, AtomSpace)
        self.level = check_level(level)
        self._rules = instance("rules", rules, Rules)
        self._units = one_of("units", units, WEIGHTS)

    @property
    def separator(self) -> str | None:
        """The character that parts words, or None if statistics have to."""
        return self._rules.separator

    @property
    def lowercase(self) -> bool:
        """Whether letter case is ignored. Tokens keep the text's own case either way."""
        return self._rules.lowercase

    def _cutter(self) -> Cutter:
        key = "cutter", self._rules, self.level
        return self._store.following(key, self._build_cutter, self._kept_cutter)

    def _build_cutter(self) -> Cutter:
        return Cutter.of(self.space, self._rules, self.level)

    def _kept_cutter(self, cutter: Cutter, ids: Ints, changes: Ints) -> Cutter | None:
        stale = model_atoms.touches_model(self._store, ids, changes, [ExampleLink])
        return None if stale else cutter

    @reading
    def _cut_text(self, text: str) -> list[str]:
        return self._cutter().tokens(text)

    @reading
    def _cut_texts(self, texts: list[str]) -> list[list[str]]:
        return self._cutter().token_lists(texts)

    @reading
    def _text_ends(self, text: str) -> Flags:
        return self._cutter().text_cuts(text)

    def _cuts(self, text: Encoded) -> Flags:
        return self._cutter().cuts(text)

    def _composes(self) -> bool:
        return True

    def _expects_spaces(self) -> bool:
        """Morphemes are learned without a separator, but spaces still set their words apart."""
        return self.separator is not None or self._units == "morphemes"

    def _word_finder(self) -> Callable[[str], str]:
        separator = self.separator
        if separator is None or separator.isspace():
            return str.strip
        if self.lowercase:
            separator += separator.swapcase()
        return lambda token: token.strip() if token.strip(separator) else ""

    def _is_letter(self, character: str) -> bool:
        return character.isalnum() or self._rules.kind(character) <= SPACED

    @reading
    def _sentence_lists(self, lines: list[Any]) -> list[list[Any]]:
        if self.level is Token:
            return [
                split_text_sentences(self.space, text, self.tokenize, self.separator)
                for text in lines
            ]
        token_lists = self._named_tokens(Encoded.of(lines, self.level))
        return [split_symbol_sentences(self._store, tokens, self.level) for tokens in token_lists]

    @fill_docstring(_LEARN_DOCS)
    def update(self, lines: TextSource = (), *, examples: Examples = (), seed: int = 0) -> None:
        """Learn from more text and add its counts. The settings and the corrections stay.

        The old text is not kept, so a stand-in for it is drawn from the pair counts. The result is
        therefore not exactly that of learning from both texts at once. A new script gets its own
        decision on spacing, and so does a known one of which this text has more than was learned.
        A separator that you chose yourself always stays.

        Parameters
        ----------
        %(lines)s
        %(examples)s
        %(seed)s
        """
        source = Source(lines, self.level)
        seed = integer("seed", seed, 0)
        taught = checked_examples(examples, self.level)
        self._absorb(list(source.lines()), source.names, taught, seed)

    @writing
    def _absorb(
        self, lines: list[Any], names: Iterable[str], examples: list[list[str]], seed: int
    ) -> None:
        how = Settings(2, lowercase=self.lowercase, sources=tuple(names))
        settings.record(self._store, Word, settings.combined(self._store, Word, how))
        is_text = self.level is Token
        if is_text:
            lines = list(map(compose, lines))
        usage = usage_in(lines if is_text else [])
        sample = sample_of(lines, seed)
        known = with_spacing(self._cutter(), sample, self._units)
        rules = known.rules

        def is_spaced(character: str) -> bool:
            return is_text and rules.kind(character) == SPACED

        store_examples(self.space, examples, rules.spelled if is_text else str, sample, is_spaced)
        cutter = trained(known, sample, usage, self._units, seed)
        cutter = replace(cutter, examples=read_examples(self._store, self.level))
        for batch in in_batches(lines, _COUNTED_AT_ONCE):
            words = cut_words(cutter, batch, self._units)
            model_atoms.add_counts(self.space, words, self.lowercase)
            if self._units == "morphemes":
                add_forms(self._store, words, self.lowercase)
        add_usage(self._store, usage)
        # With this record, `space.save` keeps the tokenizer too. The rules change last, because
        # nothing would change them back if the write were undone.
        self._store.set_metadata(METADATA_KEY, self._record() | rules.record())
        self._rules = rules

    @fill_docstring(_LEARN_DOCS)
    def force(self, words: Words) -> None:
        """Always make a token of these words.

        Where two overlap, the leftmost wins, and then the longest. A number, an address or a
        grapheme cluster is never split. A spaced word is cut only for a forced word that begins or
        ends it and holds one of its marks, as `n't` does in `don't`. A word that was forbidden no
        longer is.

        For a tokenizer of morphemes, a hyphen marks an affix that is forced at one edge of a word
        only: `un-` at its start, and `-ing` at its end. A word gives up the longest of each.

        Parameters
        ----------
        %(words)s
        """
        self._correct(words, FORCED)

    @fill_docstring(_LEARN_DOCS)
    def forbid(self, words: Words) -> None:
        """Never make a token of these words.

        A forbidden word is split into its likeliest parts. One that cannot be split joins a
        neighbour, and stays only if it has none. A word that was forced no longer is.

        Parameters
        ----------
        %(words)s
        """
        self._correct(words, FORBIDDEN)

    @fill_docstring(_LEARN_DOCS)
    def uncorrect(self, words: Words) -> None:
        """Leave these words to the statistics again, whether they were forced or forbidden.

        Parameters
        ----------
        %(words)s
        """
        self._correct(words, None)

    def _correct(self, words: Words, kind: Term | None) -> None:
        given = map(self._rules.spelled, model_atoms.words_of(given_words(words, self.level)))
        names = [word_name(word, self.level) for word in given]
        has_affixes = self._units == "morphemes" and self.level is Token
        correct(self.space, self._rules, self.level, names, kind, has_affixes)

    @property
    @reading
    def forced(self) -> list[Any]:
        """The forced words, sorted. An affix has its hyphen."""
        cutter = self._cutter()
        affixes = [f"{each}-" for each in cutter.prefixes] + [
            f"-{each}" for each in cutter.suffixes
        ]
        return list(map(self._as_given, sorted([*cutter.forced, *affixes])))

    @property
    @reading
    def forbidden(self) -> list[Any]:
        """The forbidden words, sorted."""
        return list(map(self._as_given, self._cutter().forbidden))

    @reading
    def lexicon(self) -> Table:
        """List the words that the tokenizer knows, commonest first.

        Morphemes are counted in the words that were learned, as those are cut now. So the list
        follows each new example and correction.

        Returns
        -------
        Table
            The columns `word` and `count`. Forced words are listed even with a count of 0, and
            forbidden words never. The words are in lower case if `lowercase` is set.

        Examples
        --------
        >>> lexicon = learn(["Emma saw the cat and the dog"]).lexicon()
        >>> list(lexicon[:2]), "emma" in lexicon
        ([('the', 2), ('and', 1)], True)
        """
        cutter = self._cutter()
        atoms = self.space.atoms(Word, subtypes=False)
        counts = Counter(dict(zip(atoms.names, atoms.counts.tolist(), strict=True)))
        key = "recounted", self._rules, self.level
        counts.update(self._store.cached(key, lambda: count_changes(self._store, cutter)))
        keys = self._rules.keys
        forced = {*cutter.forced, *cutter.prefixes, *cutter.suffixes}
        forbidden = set(map(keys, cutter.forbidden)) - set(map(keys, forced))
        words = model_atoms.words_named(list(counts), self.level)
        rows = sorted(
            (-max(count, 0), word)
            for word, count in zip(words, counts.values(), strict=True)
            if (count > 0 or word in forced) and not (forbidden and keys(word) in forbidden)
        )
        columns = [self._as_given(word) for _, word in rows], ints([-count for count, _ in rows])
        return Table(dict(zip(HEADER, columns, strict=True)))

    def save_lexicon(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write `lexicon()` to a UTF-8 file, which `read_lexicon` reads.

        Parameters
        ----------
        path : str or Path
            A name that ends in `.csv` or `.tsv` gives a table, in which a word that a spreadsheet
            would run as a formula gets a `'` before it. Any other gives word, tab and count.
        overwrite : bool, default False
            Whether to replace a file that is not such a lexicon.
        """
        write_lexicon(self.lexicon(), self.level, path, overwrite)

    @staticmethod
    @fill_docstring(_LEARN_DOCS)
    def load(path: PathLike) -> LearnedTokenizer:
        """Restore a tokenizer that `learn` or `learn_morphemes` made, and refuse any other.

        Parameters
        ----------
        %(snapshot)s

        Returns
        -------
        LearnedTokenizer
            The tokenizer, with its settings and corrections.

        Raises
        ------
        AtomeseValueError
            If the snapshot records no tokenizer, or one of another class.
        """
        tokenizer = Tokenizer.load(path)
        if not isinstance(tokenizer, LearnedTokenizer):
            raise AtomeseValueError(
                f"{path} holds a {type(tokenizer).__name__}, which has no lexicon; "
                "make a model with `atomese learn`"
            )
        return tokenizer

    def _settings(self) -> dict[str, Any]:
        return self._rules.record() | {"level": self.level._key, "units": self._units}

    @classmethod
    def _restore(cls, space: AtomSpace, settings: dict[str, Any]) -> Self:
        level = level_of_key(settings.pop("level"))
        units = settings.pop("units")
        return cls(space, read_rules(settings, space, level), level, units)

    def __repr__(self) -> str:
        size = counted(len(self.lexicon()), self._units.removesuffix("s"))
        if self.level is not Token:
            return f"<LearnedTokenizer: {size} of {self.level}s>"
        spacing = "no separator" if self.separator is None else f"separator {self.separator!r}"
        return f"<LearnedTokenizer: {size}, {spacing}>"


@fill_docstring(_LEARN_DOCS)
def learn(
    lines: TextSource,
    *,
    examples: Examples = (),
    separator: str | None = "auto",
    lowercase: bool = True,
    punctuation: bool = True,
    letters: str = "",
    level: AtomType | None = None,
    force: Words = (),
    forbid: Words = (),
    seed: int = 0,
) -> LearnedTokenizer:
    """Find the words of raw text in any script, spaced or not, and return a tokenizer.

    No labels, word list or language setting is needed. Unspaced text takes a few hundred sentences
    at least: a handful of lines is left nearly uncut. The same text and seed give the same
    tokenizer, on any number of cores.

    Canonically equal spellings are one Word, in the composed form (NFC). Lowercasing spells a Greek
    word with its final ς, and makes İ an i. A capital I becomes ı if its word has İ or ı, or if the
    text also has the word with ı.

    Parameters
    ----------
    %(lines)s
    %(examples)s
    separator : str or None, default "auto"
        The character between words, None if there is none, or "auto" to tell from the text,
        for each script by itself. Then the tokenizer has a separator if spaced scripts have a tenth
        of the letters or more.
    %(lowercase)s
    %(punctuation_and_letters)s
    %(level_and_corrections)s
    %(seed)s

    Returns
    -------
    LearnedTokenizer
        A tokenizer with a new space, which holds the words and their pairs with counts.

    Raises
    ------
    AtomeseValueError
        If there is no text, or a separator is given at a level other than Token.

    Examples
    --------
    >>> from random import Random
    >>> pick, words = Random(0).choices, "the quick brown fox jumps over a lazy dog".split()
    >>> tokenizer = learn("".join(pick(words, k=6)) for _ in range(200))
    >>> tokenizer.tokenize("Thelazyfoxjumps!"), tokenizer.separator
    (['The', 'lazy', 'fox', 'jumps', '!'], None)
    """
    detect = isinstance(separator, str) and separator == "auto"
    rules = Rules(
        None if detect else separator, lowercase, punctuation, detect=detect, letters=letters
    )
    return _learn(Source(lines, level), "words", rules, examples, force, forbid, seed)


@fill_docstring(_LEARN_DOCS)
def learn_morphemes(
    words: TextSource,
    *,
    examples: Examples = (),
    lowercase: bool = True,
    punctuation: bool = True,
    letters: str = "",
    level: AtomType | None = None,
    force: Words = (),
    forbid: Words = (),
    seed: int = 0,
) -> LearnedTokenizer:
    """Find the stems and affixes of a list of words, or of spaced text, and return a tokenizer.

    Give a hundred words as `examples` if you can: languages differ so much in how finely words are
    divided that the result without them may be poor. The commonest words of running text, such as
    `the` and `she`, are left whole. The space keeps each distinct word, as a `WordFormLink`.

    Parameters
    ----------
    words : iterable of str, str, Path or Stream
        The words, or lines of spaced text. A str is the text itself, and a file is a Path.
    %(examples)s
    %(lowercase)s
    %(punctuation_and_letters)s
    %(level_and_corrections)s
    %(seed)s

    Returns
    -------
    LearnedTokenizer
        A tokenizer whose tokens, and the Words in whose space, are morphemes.

    Examples
    --------
    >>> stems = "walk talk jump play paint start open look call help work turn ask need".split()
    >>> words = [stem + ending for stem in stems for ending in ("", "s", "ed", "ing")]
    >>> learn_morphemes(words).tokenize("talking")
    ['talk', 'ing']
    """
    rules = Rules(None, lowercase, punctuation, letters=letters)
    return _learn(Source(words, level), "morphemes", rules, examples, force, forbid, seed)


def _learn(
    source: Source,
    units: str,
    rules: Rules,
    examples: Examples,
    force: Words,
    forbid: Words,
    seed: int,
) -> LearnedTokenizer:
    level = source.level
    seed = integer("seed", seed, 0)
    lines = list(source.lines())
    first = next((each for line in lines for each in line if not str(each).isspace()), None)
    if first is None:
        raise AtomeseValueError("there is no text to learn from")
    if level is not Token:
        if rules.separator is not None:
            raise AtomeseValueError(f"only text has a separator, and these are {level}s")
        rules = Rules()
    tokenizer = LearnedTokenizer(AtomSpace(), rules, level, units)
    tokenizer.forbid(forbid)
    tokenizer.force(force)
    tokenizer._absorb(lines, source.names, checked_examples(examples, level), seed)
    tokenizer.tokenize([first])  # Derives the tables, so that the first use is quick.
    return tokenizer

"""Choosing the texts on which the page shows cuts and parses. Use them under `reading`."""

import random
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from atomese.atoms.types import AtomType, Token, Word
from atomese.errors import AtomeseValueError
from atomese.explorer.neighbours import longest_context, neighbours_of
from atomese.explorer.passages import Passage
from atomese.learning import passages as running_text
from atomese.learning.sentences.terminals import unlearned_sentences
from atomese.learning.stored_text import Sentences
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.learning.words.model_atoms import words_named
from atomese.spaces.space import AtomSpace
from atomese.statistics.readers import counts_of
from atomese.support.arrays import Ints, ints
from atomese.text.sources import Source

MAX_SAMPLE_SYMBOLS = 5000

_SAMPLES = 3
_LONGEST_CONTEXT = 6
_MADE_UP_CHARACTERS = 60
_MADE_UP_WORDS = 24


def asked_for(
    space: AtomSpace, tokenizer: Tokenizer | None, samples: list[Any]
) -> Iterator[Passage]:
    """Read samples at the space's first level. There, above characters, spaces part the symbols."""
    level = tokenizer.level if tokenizer else next(iter(space.settings or space.levels), None)
    for sample in samples:
        spelled = isinstance(sample, str) and level is not None and level.sequence is not level
        source = Source([sample.split() if spelled else sample], level, literal=True)
        symbols = next(source.lines(), "")
        if not 1 <= len(symbols) <= MAX_SAMPLE_SYMBOLS:
            raise AtomeseValueError(
                f"a sample has 1 to {MAX_SAMPLE_SYMBOLS:,} symbols, not {len(symbols):,}"
            )
        yield Passage("", source.level, symbols)


def as_sentences(tokenizer: Tokenizer | None, passages: list[Passage]) -> list[Passage]:
    """Join the lines of each text and part it into sentences, labelled as their first lines are."""
    split: Callable[[list[str]], list[list[str]]] = unlearned_sentences
    if tokenizer is not None and tokenizer.level is Token:
        split = tokenizer._sentence_lists
    found = []
    for (source, level), group in groupby(passages, lambda each: (each.source, each.level)):
        lines = list(group)
        if source is None or level is not Token:
            found += lines
            continue
        text = "\n".join("".join(line.symbols) for line in lines)
        sentences = Sentences()
        sentences.add(split([text])[0], running_text.Passage(text, line=0))
        for sentence, (_, line) in zip(sentences.texts, sentences.origins, strict=True):
            if sentence.strip():
                found.append(Passage(lines[line].name, Token, " ".join(sentence.split()), source))
    return found


def choose(passages: list[Passage], longest: int) -> list[Passage]:
    """Pick a few passages from all over the text, of a length that reads well if there are such."""
    fitting = [p for p in passages if longest // 3 <= len(p.symbols) <= longest] or passages
    places = dict.fromkeys((2 * i + 1) * len(fitting) // (2 * _SAMPLES) for i in range(_SAMPLES))
    return [fitting[i]._replace(symbols=fitting[i].symbols[:longest]) for i in places if fitting]


def generate(space: AtomSpace, tokens: dict[tuple[AtomType, int], Ints]) -> list[Passage]:
    """Make up a passage by a seeded walk along the counts, for a space that keeps no text."""
    store = space._store
    chance = random.Random(0)
    for level in space.levels:
        longest = int(min(longest_context(space, level), _LONGEST_CONTEXT))
        if (level, 1) not in tokens or not longest:
            continue
        counted = counts_of(space, level, 1)
        starts = tokens[level, 1]
        symbols = list[str]()
        while len(symbols) < (_MADE_UP_CHARACTERS if level is Token else _MADE_UP_WORDS):
            options = starts
            counts = store.counts(starts)
            for n in range(min(longest, len(symbols)), 0, -1):
                context = ints([counted.find(symbols[-n:])])
                side = neighbours_of(space, level, context, n, "forward")[0]
                if side.freedom:
                    options = side.ids
                    counts = side.counts
                    break
            weights = list(counts + 0.01)  # Counts that were set by hand may all be 0.
            symbols.append(store.name_of(chance.choices(options.tolist(), weights)[0]))
        text = "".join(symbols) if level is Token else symbols
        return [Passage("Made up from the counts, since no text is stored", level, text)]
    return []


def spelled_out(passage: Passage, tokenizer: Tokenizer | None) -> Passage:
    """Write a passage of learned Words as the text that their tokenizer would be given."""
    if not isinstance(tokenizer, LearnedTokenizer) or passage.level is not Word:
        return passage
    if tokenizer.level is Word:  # Its input and its words are both Words.
        return passage
    if tokenizer.level is Token:
        is_spaced = any(map(str.isspace, passage.symbols))
        joint = "" if is_spaced else tokenizer.separator or ""
        return Passage(passage.name, Token, joint.join(passage.symbols))
    words = words_named(list(passage.symbols), tokenizer.level)
    return Passage(passage.name, tokenizer.level, [symbol for word in words for symbol in word])

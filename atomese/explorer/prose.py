"""The page's account of a space, in words for a reader who has never heard of atoms."""

from collections.abc import Iterator
from itertools import islice

from atomese.atoms.types import AtomType, Token, Word
from atomese.display.printing import clip, counted, preview
from atomese.explorer.excerpt import LINKS_PER_RELATION
from atomese.explorer.labels import noun_of
from atomese.explorer.neighbours import NEIGHBOURS
from atomese.explorer.passages import Quoted
from atomese.learning.grammar import WordClasses
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer
from atomese.spaces.space import AtomSpace
from atomese.streams.naming import origin_of

_NAMED_SOURCES = 3
_STREAMS_READ = 100_000


def lead(
    space: AtomSpace,
    tokenizer: Tokenizer | None,
    classes: WordClasses | None,
    counted_here: Quoted | None,
) -> Iterator[str]:
    """Say from what text the space was made, and what was learned. Use it under `reading`.

    `counted_here` is the stored text, if the counts were made for the page.
    """
    if not space.settings and not space.streams and classes is None:
        nodes = sum(size for kind, size in space.type_counts().items() if not kind.is_link)
        yield (
            f"This page shows a graph of {counted(nodes, 'node')} and "
            f"{counted(len(space) - nodes, 'link')}. A node is a thing with a name, and a link "
            "states a relation between nodes or other links."
        )
        return
    text = _text_name(space)
    if counted_here:
        part = "it" if counted_here.whole else "its start"
        yield f"This page shows {text}. No counts were stored, so {part} was counted for this page."
    else:
        yield f"This page shows what a program found in {text}."
    for level, settings in space.settings.items():
        total, different = _sizes(space, level)
        noun = noun_of(level, tokenizer)
        if isinstance(tokenizer, LearnedTokenizer) and level is Word:
            marks = ", punctuation marks included" if tokenizer.level is Token else ""
            yield (
                f"The program cut the text into {counted(total, noun)}, of which {different:,} are "
                f"different{marks}. It counted each one, and which ones stand next to each other."
            )
        else:
            yield f"The count came to {counted(total, noun)}, of which {different:,} are different."
            if settings.order > 1:
                yield f"Every run of up to {settings.order} {noun}s in a row was counted too."
    if classes is not None:
        yield (
            f"A grammar sorts {counted(len(classes), noun_of(classes.level))} into "
            f"{len(classes.groups):,} classes by how they are used, and links up any sentence."
        )


def _text_name(space: AtomSpace) -> str:
    sources = [source for settings in space.settings.values() for source in settings.sources]
    if not sources:
        origins = map(origin_of, islice(space.streams, _STREAMS_READ))
        sources = [origin[0] for origin in origins if origin]
    names = [clip(source, 80) for source in dict.fromkeys(sources)]
    if not names:
        return "a text whose source was not recorded"
    others = len(names) - _NAMED_SOURCES
    more = f" and {counted(others, 'more file')}" if others > 0 else ""
    return f"the text of {', '.join(names[:_NAMED_SOURCES])}{more}"


def _sizes(space: AtomSpace, level: AtomType) -> tuple[int, int]:
    """Count the symbols of a level's text, and the different ones. White space is no word."""
    store = space._store
    ids = store.ids([level._code])
    counts = [
        count
        for name, count in zip(store.names(ids), store.counts(ids).tolist(), strict=True)
        if count and (len(name) == 1 if level is Token else not name.isspace())
    ]
    return sum(counts), len(counts)


def facts(space: AtomSpace, tokenizer: Tokenizer | None) -> Iterator[tuple[str, str]]:
    """Yield the settings, each as a heading and a few sentences."""
    for level, settings in space.settings.items():
        noun = noun_of(level, tokenizer)
        sentences = [f"The longest run that was counted has {counted(settings.order, noun)}."]
        if settings.window:
            sentences.append(f"Pairs were counted up to {counted(settings.window, noun)} apart.")
        if settings.lowercase:
            sentences.append("Capitals were counted as small letters.")
        if settings.min_count > 1:
            sentences.append(f"Runs seen fewer than {settings.min_count:,} times were deleted.")
        yield f"Counts of {noun}s", " ".join(sentences)
        if settings.sources:
            yield "Counted from", preview(settings.sources, len(settings.sources), 10)
    if space.streams:
        size = counted(len(space.streams), "stream")
        yield "Stored text", f"{size}. A stream is one line or passage, kept in order."
    if isinstance(tokenizer, LearnedTokenizer) and tokenizer.level is Token:
        separator = tokenizer.separator
        if separator is None:
            yield "Spacing", "No character parts the words, so they were found from the counts."
        else:
            named = "spaces" if separator == " " else repr(separator)
            yield "Spacing", f"Words are parted by {named}."


def omissions(atoms: int, kept: int, detailed: int, quoted: Quoted) -> Iterator[str]:
    """Say what a page lacks that has `kept` of a space's `atoms`."""
    if kept < atoms:
        yield (
            f"{atoms - kept:,} of the {counted(atoms, 'atom')} are left out. The page keeps the "
            f"commonest nodes. Those with details keep up to {LINKS_PER_RELATION} links of each "
            "relation. Every count is that of the whole."
        )
    else:
        yield "No atom is left out."
    yield (
        f"Details are given for {counted(detailed, 'node')}. For a piece of text they are its "
        f"{NEIGHBOURS} commonest neighbours on each side."
    )
    if not quoted.passages:
        yield "No text is stored, so there are no occurrences in context."
    elif quoted.whole:
        yield "The page holds the whole text, and looks up anything else in that."
    else:
        last = quoted.passages[-1].name
        yield f"The page holds the text as far as {last}, and looks up anything else in that part."

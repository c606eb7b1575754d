"""The texts that `read_corpus` returns when their file says more than the text. Each is a str."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self


class Sentence(str):
    """A text whose file also gives its tokens, as `read_corpus` returns it.

    It is a str, and at the level Word it stands for its `words`.

    Parameters
    ----------
    tokens : sequence of str
        The tokens, with any spaces between them as tokens of their own.

    Attributes
    ----------
    tokens : list of str
        Those tokens, which join to the text.
    """

    tokens: list[str]  # They join to the text.

    def __new__(cls, tokens: Sequence[str], *_: Any, **__: Any) -> Self:
        sentence = super().__new__(cls, "".join(tokens))
        sentence.tokens = list(tokens)
        return sentence

    @property
    def words(self) -> list[str]:
        """The tokens that are not white space, as a list of str."""
        return [token for token in self.tokens if not token.isspace()]


class LinkedSentence(Sentence):
    """A sentence with links between its words, as `read_corpus` returns it from a .ull file.

    Parameters
    ----------
    tokens : sequence of str
        The tokens, as for `Sentence`.
    edges : iterable of (int, int)
        The links, as positions in `words`.
    roots : iterable of int
        The positions of the words that are linked to the start of the sentence.

    Attributes
    ----------
    edges : list of (int, int)
        Each link as ``(i, j)`` with ``i < j``, counted from 0, in order.
    roots : list of int
        Those positions, in order.
    """

    def __init__(
        self, tokens: Sequence[str], edges: Iterable[tuple[int, int]], roots: Iterable[int]
    ) -> None:
        self.edges = sorted({(min(edge), max(edge)) for edge in edges})
        self.roots = sorted(set(roots))


class TreebankSentence(LinkedSentence):
    """A sentence with tags and heads, as `read_corpus` returns it from a treebank.

    Its `words` are the tokens as they are written. A token such as "don't", which the treebank
    divides, has the tag and the head of the highest of its parts.

    Parameters
    ----------
    tokens : sequence of str
        The tokens, as for `Sentence`.
    tags : list of str
        A tag for each word.
    heads : list or None
        A head for each word.
    syntactic : TreebankSentence, optional
        The same sentence with its tokens divided, if any are.
    layers : dict, optional
        The words' other annotations.
    sent_id : str, optional
        The sentence's id.

    Attributes
    ----------
    tags : list of str
        Each word's universal part of speech, or else the treebank's own tag, or else "_".
    heads : list or None
        The position in `words` of each word's head, counted from 0, or None for a root. If the
        file leaves out any word's head, there is no list and there are no `edges`.
    layers : dict of str to list
        Under "lemma", "upos", "xpos", "feats" and "deprel", a str for each word, or None where the
        treebank has "_".
    sent_id : str or None
        The id that the sentence's comment gives.
    """

    def __init__(
        self,
        tokens: Sequence[str],
        tags: list[str],
        heads: list[int | None] | None,
        syntactic: TreebankSentence | None = None,
        layers: dict[str, list[str | None]] | None = None,
        sent_id: str | None = None,
    ) -> None:
        edges = [(word, head) for word, head in enumerate(heads or ()) if head is not None]
        roots = [word for word, head in enumerate(heads or ()) if head is None]
        super().__init__(tokens, edges, roots)
        self.tags = tags
        self.heads = heads
        self.layers = layers or {}
        self.sent_id = sent_id
        self._syntactic = syntactic

    @property
    def syntactic(self) -> TreebankSentence:
        """The sentence in the treebank's own words, such as "do" and "n't", with their heads."""
        return self._syntactic or self


class FastaRecord(str):
    """A sequence of a FASTA or FASTQ file, as `read_corpus` returns it. It is a str of its letters.

    Attributes
    ----------
    name : str
        The first word of its header.
    description : str
        The rest of its header.
    """

    name: str
    description: str

"""Docstring entries that the calls of this package share."""

from atomese.support.docstrings import fill_docstring

GRAMMAR_DOCS = {
    "space": """
        space : AtomSpace, Tokenizer, Grammar or streams
            A space into which words were observed with ``order=2`` or more, a model that has such a
            space, or streams to count directly: `space.streams`, a list of streams or one.""",
    "written_space": """
        space : AtomSpace or Tokenizer
            The space to write in, or a tokenizer that has it.""",
    "level": """
        level : AtomType, optional
            The level whose symbols are the words. By default it is `Word`, or a stream's own.""",
    "word": """
        word : str or Term
            The word. It is lowercased if the text was observed with ``lowercase=True``.""",
    "phrase": """
        word : str, Term or tuple of str
            The word, or a phrase as a tuple of words. A phrase's contexts are the words just
            outside it, so the space must have been observed to an order of one more than its
            length. It is lowercased if the text was observed with ``lowercase=True``.""",
    "sentence": """
        words : str, sequence of str, or Stream
            The sentence. A str is cut by the grammar's `tokenizer`. A word that is unknown as it is
            written is looked up in lower case and without attached marks, and failing that gets a
            class from its spelling and its neighbours. Spaces in a list keep their positions.""",
    "vectors": """
        measure : {"cosine", "mi"}, default "cosine"
            The cosine between vectors of positive MI, from 0 to 1, or the symmetric MI in bits.
        by : {"neighbours", "window", "sections"}, default "neighbours"
            What a context is: the word just before or just after, a word within the observed
            window, or a disjunct that `count_sections` counted. Left and right are kept apart.""",
    "parser": """
        scorer : {"dependency", "mi"} or callable, default "dependency"
            How an edge is scored. "dependency" is smoothed MI, less costs for length and for
            hanging words on a function word. "mi" is the pair's MI alone, which usually parses
            worse than linking each word to the next. A function is called as
            ``scorer(words, i, j)``.
        classes : mapping of str to hashable, optional
            Word classes, by which the built-in scorers judge a rare or unseen pair.
        maximal : bool, default False
            Whether to add to the tree, best first, every edge that crosses none.
        min_score : float, optional
            With `maximal`, add only the edges that score more than this.
        level : AtomType, optional
            The level whose symbols are the words. By default it is `Word`, or a stream's own.
        window : int, optional
            Which pair counts to read. By default they are those of the observed window, or of
            neighbours if there was none. For a stream the default is 6.""",
}

with_grammar_docs = fill_docstring(GRAMMAR_DOCS)

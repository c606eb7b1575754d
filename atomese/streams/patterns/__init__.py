"""The engine behind `find` and `occurrences`.

`cql` reads a query into a tree (`trees`), and `automata` turns the tree into states that are run
over a text in linear time. `narrowing` spares them most of the text, by starting from the rarest
token that every match must hold. A pattern of single tokens and gaps needs no states, and `gapped`
steps from token to token in it. `texts` gives streams the form that these read, and `searching` is
the way in.

A regular expression is a pattern too, whose tokens are characters. So `regexes` reads it into the
same kind of tree, and `spellings` runs that over the vocabulary, with the same bound on its time.
"""

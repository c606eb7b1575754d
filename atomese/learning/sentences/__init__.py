"""Finding sentences in running text.

`usage` counts how a text writes each word, and `periods` judges from those counts whether a period
ends a sentence. `terminals` walks the marks of each stretch that `line_breaks` sets apart, and both
know the `list_markers`. Nothing here reads a space: `words/sentences.py` keeps the counts in one.
"""

"""Finding sentences in running text.

`usage` counts how a text writes each word, and keeps those counts in the graph. `periods` judges
from them whether a period ends a sentence. `splitting` walks a text's terminals and line breaks,
and `unmarked` stands in for it where the text has no terminals at all.
"""

from atomese.learning.words.sentences.periods import find_abbreviations
from atomese.learning.words.sentences.splitting import split_sentences
from atomese.learning.words.sentences.usage import count_usage

__all__ = ["count_usage", "find_abbreviations", "split_sentences"]

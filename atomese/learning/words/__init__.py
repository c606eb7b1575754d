"""Learning words and morphemes from raw text.

`rules` settles punctuation and numbers, and `spacing` whether there is a separator. Without one,
`discovery` weighs the clues in `evidence` and refines them with the model in `decoder`. What is
learned goes into the graph through `lexicon`, and `cutter` derives from it all that cutting needs.
"""

from atomese.learning.words.lexicon_files import read_lexicon
from atomese.learning.words.tokenizer import LearnedTokenizer, learn, learn_morphemes

__all__ = ["LearnedTokenizer", "learn", "learn_morphemes", "read_lexicon"]

"""Learning words and morphemes from raw text.

`training` finds the words: `spacing` decides which scripts have a separator, and in the others
`discovery` weighs the `clues` and refines its guess with the decoder. `model_atoms` stores the
result in the graph. `cutting` derives from those atoms all that cutting a text needs, and never
imports `training`. `tokenizer` joins the two with `sentences` and `examples`, and `lexicon_files`
reads and writes word lists.
"""

from atomese.learning.words.lexicon_files import read_lexicon
from atomese.learning.words.tokenizer import LearnedTokenizer, learn, learn_morphemes

__all__ = ["LearnedTokenizer", "learn", "learn_morphemes", "read_lexicon"]

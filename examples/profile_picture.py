"""Where do words end? Draw the freedom at each gap of a sentence that has lost its spaces.

Few letters can follow the middle of a word, and many can follow its end.
"""

import argparse

from atomese import AtomSpace, FreedomTokenizer, observe, plots
from atomese.text.sample import sample_sentences

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sentence", nargs="?", default="this function will return the class name")
text = "".join(parser.parse_args().sentence.split())

space = AtomSpace()
observe(space, ["".join(words) for words in sample_sentences()], order=4, lowercase=True)
tokenizer = FreedomTokenizer(space, "freedom", n=3, threshold=0.6)
plots.profile(tokenizer, text, n=3).figure.savefig("profile.png", dpi=110)
print(tokenizer.show(text))
print("Wrote profile.png")

"""Where do words end? Draw the freedom at each gap of a sentence that has lost its spaces.

Few letters can follow the middle of a word, and many can follow its end. The cuts are `learn`'s.
"""

import argparse

from atomese import learn, observe, plots
from atomese.text.sample import sample_sentences

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sentence", nargs="?", default="this function will return the class name")
text = "".join(parser.parse_args().sentence.split())

lines = ["".join(words) for words in sample_sentences()]
tokenizer = learn(lines)
observe(tokenizer.space, lines, order=4, lowercase=True)
plots.profile(tokenizer, text, n=3).figure.savefig("profile.png", dpi=100)
print(tokenizer.show(text))
print("Wrote profile.png")

"""Can a tokenizer be discovered? Search for one in text whose spaces were taken out.

The search never sees the spaces. They only serve afterwards, to score the program that it found
beside Kolonin's tokenizer and beside the best of as many random programs.
"""

import argparse

from matplotlib import pyplot

from atomese import AtomSpace, FreedomTokenizer, observe, plots, read_corpus, search, span_score
from atomese.text.sample import sample_sentences

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="*", help="words between spaces (default: Python's own help)")
parser.add_argument("--budget", type=int, default=1500, help="how many programs to score")
options = parser.parse_args()
if options.files:
    words = [sentence.tokens for sentence in read_corpus(options.files, format="segmented")]
else:
    words = sample_sentences()[::3]
lines = ["".join(sentence) for sentence in words]

found = search(lines, budget=options.budget)
print(found)
print(" ".join(found.best.tokenize(lines[0])), end="\n\n")

observe(space := AtomSpace(), lines, order=3, lowercase=True)
tokenizers = {
    "the program found": found.best,
    "the best random program": search(lines, budget=options.budget, strategy="random").best,
    "Kolonin's, at its defaults": FreedomTokenizer(space),
}
for name, tokenizer in tokenizers.items():
    print(f"{name:28}word F1 {span_score(tokenizer.tokenize_batch(lines), words).f1:.3f}")

figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4), layout="constrained")
plots.search_history(found, ax=left)
plots.density_of_states(found, ax=right)
figure.savefig("discover_tokenizer.png")
print("Wrote discover_tokenizer.png")

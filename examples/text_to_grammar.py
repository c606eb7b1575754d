"""From raw text without spaces to words, phrases, word classes and a parse, with no labels."""

import argparse

from atomese import AtomSpace, Word, learn, observe, parse, read_corpus, word_classes
from atomese.learning.grammar import compare_classes, nearest, phrases, reiterate, sections
from atomese.text.sample import sample_sentences

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="*", help="a sentence a line (default: Python's own help)")
parser.add_argument("--classes", type=int, default=20, help="how many word classes to find")
options = parser.parse_args()
if options.files:
    lines = read_corpus(options.files)
else:
    lines = ["".join(words) for words in sample_sentences()]

tokenized = learn(lines).tokenize_batch(lines)
sentences = [[token for token in tokens if not token.isspace()] for tokens in tokenized]
shown = min(sentences, key=lambda words: abs(len(words) - 10))
print("Text: ", "".join(shown))
print("Words:", *shown)

observe(space := AtomSpace(), sentences, level=Word, order=2, window=6, lowercase=True)
print("\nSet phrases:", ", ".join(" ".join(words) for words in phrases(space, 6)["phrase"]))

first = word_classes(space, options.classes)
classes = reiterate(space, [words for words in sentences if len(words) <= 200], first)
agreement = compare_classes(classes, first).v_measure
print(f"\nClasses after reiterating (V-measure {agreement:.2f} against those before):")
for number, words in enumerate(classes.groups):
    print(f"{number:4}", *words[:8])

print("\nThe parse:")
print(parse(space, shown, classes=classes))
word = max(shown, key=len)
print(f"\nNearest to {word!r}:", *nearest(space, word, 5, min_count=5)["word"])
print("Its commonest sections:")
for connectors, count in sections(space, word).most_common(3):
    print(f"{count:4}", *(other + side for other, side in connectors))

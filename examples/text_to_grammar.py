"""From raw text without spaces to words, phrases, word classes and a parse, with no labels."""

import argparse

from atomese import learn, learn_grammar, read_corpus
from atomese.learning.grammar import nearest, phrases
from atomese.text.sample import sample_sentences

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="*", help="text files or folders (default: Python's own help)")
parser.add_argument("--classes", type=int, default=20, help="how many word classes to find")
options = parser.parse_args()
if options.files:
    text = read_corpus(options.files)
else:
    text = ["".join(words) for words in sample_sentences()]

tokenizer = learn(text)
streams = tokenizer.add_text(text)
print("Set phrases:", ", ".join(" ".join(words) for words in phrases(streams, 6)["phrase"]))

grammar = learn_grammar(tokenizer, n=options.classes)
print("\nClasses:")
for number, words in enumerate(grammar.classes.groups):
    print(f"{number:4}", *words[:8])

sentence = min(streams, key=lambda stream: abs(len(stream) - 10))
print("\nA parse:")
print(grammar.parse(sentence))
word = max(sentence.tokens(), key=len)
print(f"\nNearest to {word!r}:", *nearest(streams, word, 5, min_count=5)["word"])

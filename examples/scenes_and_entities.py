"""Find the scenes of a long text, and tell apart the entities that share a word.

python examples/scenes_and_entities.py [NOVEL.txt [WORD]]

With no file, this reads the language reference that comes with Python. The plot goes to scenes.png.
"""

import re
import sys
from itertools import combinations
from pydoc_data.topics import topics

from atomese import AtomSpace, Word, activation, add_entities, add_scenes, plots, read_corpus

CHAPTERS = "calls", "formatstrings", "debugger", "typesmapping", "try", "import", "string-methods"

lines = read_corpus(sys.argv[1]) if sys.argv[1:] else (topics[name] for name in CHAPTERS)
words = re.findall(r"\w+|[.!?]", "\n".join(lines).lower())
stream = AtomSpace().add_stream(words, "text", level=Word)

found = add_scenes(stream)
print(f"{len(words):,} words fall into {len(found)} scenes:")
for scene in found[:20]:
    print(f"{scene.start:>9,}  {', '.join(scene.tokens)}")

active = activation(stream, half_life=100, ignore=30)
start, stop = found[0].start, found[0].stop
middle, after = (start + stop) // 2, stop + (stop - start) // 2
print(f"\nActive in the middle of the first scene: {active.at(middle)}")
print(f"Cosine with the end of that scene: {active.similarity(middle, stop - 1):.2f}")
print(f"Cosine with a moment as far beyond: {active.similarity(after, stop - 1):.2f}")

# A word that stays away for 1,000 words comes back as a new entity.
entities = add_entities(stream, absence=1000)
key_words = {token for scene in found for token in scene.tokens}
frequent = [token for token, count, *_ in entities.table() if count >= 8 and token in key_words]
word = sys.argv[2].lower() if sys.argv[2:] else max(frequent or words, key=frequent.count)
namesakes = sorted(entities.of(word), key=lambda entity: -entity.count)[:4]
print(f"\nThere are {len(entities):,} entities. The largest that are called {word!r}:")
for number, entity in enumerate(namesakes, 1):
    print(f"  {number}. {entity}, followed by {', '.join(list(entity.successors())[:4])}")
for (i, first), (j, second) in combinations(enumerate(namesakes, 1), 2):
    print(f"  The contexts of {i} and {j} have a cosine of {first.similarity(second):.2f}")

plots.scenes(stream).figure.savefig("scenes.png", dpi=120)

"""List a novel's characters with their mentions, by name and by pronoun, and what each one does.

python examples/characters.py [NOVEL.txt]

With no file, this reads a short story that is written out below.
"""

import sys
from collections import Counter
from pathlib import Path

from atomese import learn, references

PRONOUNS = [["he", "him", "his", "himself"], ["she", "her", "hers", "herself"]]
STORY = """
At dawn Anne opened the gate. She looked along the road, and she waited. At noon Tom came up the
hill. He carried a basket, and he looked tired. "Sit down," said Anne, and she took the basket from
him. In the evening Tom mended the gate. He worked until Anne called him in.
"""

text = Path(sys.argv[1]) if sys.argv[1:] else STORY
tokenizer = learn(text)
streams = tokenizer.add_text(text)
found = references(streams, PRONOUNS)
found.add_links()  # Each pronoun now has its referent as a layer, which `find` can ask for.

print(f"{'character':22}{'by name':>8}{'by pronoun':>12}  what follows the pronoun")
for name, pronouns in Counter(filter(None, found["referent"])).most_common(12):
    words = " ".join(f'[word="{word.replace(".", "[.]")}"]' for word in tokenizer.words(name))
    actions = streams.find(f'[referent="{name}" & word="he|she"%c] next:[]').count_by("next")
    commonest = ", ".join(list(dict(actions))[:6])
    print(f"{name:22}{len(streams.find(words)):8,}{pronouns:12,}  {commonest}")

"""One word's senses as a table, with counts and examples."""

import numpy as np

from atomese.display.tables import Table
from atomese.learning.grammar.class_chains import ClassChain
from atomese.learning.grammar.given_sentences import Given
from atomese.learning.grammar.senses import sense_name, with_senses
from atomese.support.arrays import ints

_LIKE = 5
_HANDY_LENGTH = 12  # In words. An example of about this length is quick to read, and shows enough.


def sense_table(chain: ClassChain, word: str, sentences: list[Given], lines: int) -> Table:
    """Tabulate the senses of a word that the chain has, with examples from among the sentences."""
    words, senses, counts = chain.members
    number = chain.words.number(word)
    by_count = np.argsort(-counts, kind="stable")
    own = by_count[words[by_count] == number]
    others = by_count[words[by_count] != number]
    alike = [words[others[senses[others] == sense][:_LIKE]] for sense in senses[own]]
    examples = {sense_name(chain, word, sense): list[str]() for sense in senses[own].tolist()}
    holding = [each for each in sentences if word in map(chain.as_known, each.names)]
    for sentence in sorted(holding, key=lambda each: abs(len(each.names) - _HANDY_LENGTH)):
        if all(len(found) == lines for found in examples.values()):
            break
        text = sentence.text or " ".join(sentence.written)
        for name in examples.keys() & with_senses(chain, sentence.names):
            if len(examples[name]) < lines and text not in examples[name]:
                examples[name].append(text)
    return Table(
        {
            "sense": list(examples),
            "count": ints(counts[own]),
            "like": [tuple(chain.words.spell(numbers)) for numbers in alike],
            "examples": list(map(tuple, examples.values())),
        }
    )

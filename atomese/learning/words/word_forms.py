"""The written words that morphemes were learned from, so that they can be cut and counted again.

An example or a correction changes how these words are cut, but not the counts of the Words, from
which the cuts are derived. So the lexicon is those counts, less the morphemes as they were first
cut, plus the morphemes as they are cut now.
"""

from collections import Counter
from itertools import chain, pairwise
from typing import Any

import numpy as np

from atomese.atoms.access import Store
from atomese.atoms.types import Link, Token, Word, library_type
from atomese.learning.words.cutting.cutter import Cutter
from atomese.learning.words.model_atoms import words_named
from atomese.learning.words.training.corpus_pass import cut_words
from atomese.support.arrays import alike, ints, sums_by
from atomese.text.encoded import Encoded

WordFormLink = library_type(
    Link,
    "WordFormLink",
    "WordFormLink(morpheme, ...): counts a written word, as it was cut when it was learned.",
)


def add_forms(store: Store, morphemes: Encoded, lowercase: bool) -> None:
    """Count each line of morphemes that were just counted as Words. Call this under `writing`."""
    forms = (morphemes.lowercased() if lowercase else morphemes).countable()
    members = store.add_nodes(Word._code, forms.alphabet)[forms.codes]
    sizes = np.diff(forms.bounds)
    for lines in alike(sizes):
        places = forms.bounds[lines, None] + np.arange(sizes[lines[0]])
        links = store.add_links(WordFormLink._code, members[places])
        store.increment(*np.unique(links, return_counts=True))


def count_changes(store: Store, cutter: Cutter) -> Counter[str]:
    """Tell how each Word's count would change if the forms were cut now. Call under `reading`."""
    links = store.ids([WordFormLink._code])
    links = links[(store.counts(links) > 0) & (store.arities(links) > 0)]
    if not len(links):
        return Counter()
    members, bounds = store.members(links)
    names = store.names(members)
    first = Encoded.of((names[start:stop] for start, stop in pairwise(bounds.tolist())), Word)
    now = cut_words(cutter, [_joined(line, cutter) for line in first.lines()], "morphemes")
    changes = _totals(now, store.counts(links))
    changes.subtract(_totals(first, store.counts(links)))
    return changes


def _joined(names: list[str], cutter: Cutter) -> Any:
    if cutter.level is Token:
        return "".join(names)
    return list(chain(*words_named(names, cutter.level)))


def _totals(lines: Encoded, times: Any) -> Counter[str]:
    """Count the Words of lines that each occur some number of times."""
    sums = sums_by(lines.codes, np.repeat(times, np.diff(lines.bounds)), len(lines.alphabet))
    totals = zip(lines.alphabet, ints(sums).tolist(), strict=True)
    return Counter({name: total for name, total in totals if not name.isspace()})

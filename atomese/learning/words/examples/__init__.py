"""Following the convention of a few segmented lines.

`example_atoms` checks the examples and keeps them in the graph. `convention` derives from them a
`classifier` that revises the tokenizer's cuts, with what `runs` knows of each run of symbols.
"""

from atomese.learning.words.examples.convention import Reviser, reviser_of
from atomese.learning.words.examples.example_atoms import (
    ExampleLink,
    Examples,
    checked_examples,
    read_examples,
    store_examples,
)

__all__ = [
    "ExampleLink",
    "Examples",
    "Reviser",
    "checked_examples",
    "read_examples",
    "reviser_of",
    "store_examples",
]

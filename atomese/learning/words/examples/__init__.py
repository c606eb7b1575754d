"""Following the convention of a few segmented lines.

`example_atoms` checks the examples and keeps them in the graph. `convention` derives from them a
`classifier` that revises the tokenizer's cuts, with what `lookup` knows of each run of symbols.
"""

from atomese.learning.words.examples.convention import reviser_of
from atomese.learning.words.examples.example_atoms import (
    ExampleLink,
    Examples,
    checked_examples,
    store_examples,
)

__all__ = ["ExampleLink", "Examples", "checked_examples", "reviser_of", "store_examples"]

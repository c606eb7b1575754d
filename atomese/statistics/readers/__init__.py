"""The one way to read counts, whether they were observed into atoms or lie in streams.

`counts_of`, in `sources`, settles what a caller's source and level mean, and returns a reader.
`protocol` says what every reader answers. `observed` reads the atoms that `links` finds, and
`indexed` reads the index of streams.
"""

from atomese.statistics.readers.protocol import Contexts, Counts
from atomese.statistics.readers.sources import counts_of

__all__ = ["Contexts", "Counts", "counts_of"]

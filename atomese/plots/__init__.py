"""Plots, which need the `plot` extra. Each draws on `ax=`, or a new figure, and returns the axes.

>>> from atomese import plots
>>> ax = plots.rank_frequency(AtomSpace().add_stream("abracadabra"))
>>> ax.figure.savefig("ranks.png")
"""

from atomese.plots.counts import mi_heatmap, rank_frequency
from atomese.plots.graphs import neighbourhood
from atomese.plots.profiles import profile
from atomese.plots.scene_map import scenes
from atomese.plots.searches import density_of_states, search_history

__all__ = [
    "density_of_states",
    "mi_heatmap",
    "neighbourhood",
    "profile",
    "rank_frequency",
    "scenes",
    "search_history",
]

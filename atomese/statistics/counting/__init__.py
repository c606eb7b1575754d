"""Counting n-grams and pairs, in one process or many, and writing the counts into the graph.

`tallies` counts a chunk and `recording` writes counts: that is all that `observe` needs. For
`observe_files`, `reading` streams the files, `runs` sorts each chunk's tallies by hash, and
`local` or `cluster` brings equal hashes together, to be summed and pruned before they are written.
"""

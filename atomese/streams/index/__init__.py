"""The suffix index, which finds a sequence of any length in streams without scanning them.

`selection` is the way in: it keeps a `StreamIndex` for each level of the streams that a caller
named. An index is a few `Run`s of text whose suffixes are sorted (`suffixes`), and in which the
occurrences of a sequence are therefore one range (`ranges`). The streams remain the only source:
an index is built when it is first asked, and catches up with later writes.
"""

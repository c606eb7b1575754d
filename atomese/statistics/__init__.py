"""Counting text, and the statistics that are read from the counts.

`counting` writes counts into the graph, and `readers` is the one way to read them, or streams. The
rest ask a reader: `measures` about one context, `tables` about all contexts, `profiles` along a
text, `pairs` about pairs and `association` about words. Their arithmetic is in `formulas`.
"""

"""A statistic along a text.

`profiler` measures the context at each position, `blended` has the measures that mix contexts of
several lengths, and `steps` compares the values of neighbouring positions.
"""

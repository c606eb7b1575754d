"""The fitted constants, which all languages share. benchmarks/words_weights.py writes this record.

Each round of discovery has the log-odds of a boundary that one unit of each clue adds.
"""

from typing import TypeAlias

Weights: TypeAlias = list[dict[str, float]]

WEIGHTS: dict[str, Weights] = {
    "words": [
        {
            "branching after": 1.49,
            "branching before": -0.69,
            "rise after": 3.07,
            "rise before": 3.43,
            "ends pieces": 0.21,
            "starts pieces": 0.56,
            "cohesion": -0.4,
            "after first": -1.28,
            "before last": -1.37,
            "symbol bits": 4.78,
            "constant": -9.95
        },
        {
            "cut now": 1.2,
            "together": -0.32,
            "association": -0.46,
            "inseparable": -0.81,
            "both known": 0.1,
            "whole length": 1.11,
            "shorter length": 1.21,
            "script change": 0.84,
            "script habit": 0.15,
            "symbol habit": 0.03,
            "constant": 2.69,
            "first odds": 0.4
        },
        {
            "cut now": 1.35,
            "together": -0.28,
            "association": -0.39,
            "inseparable": -0.69,
            "both known": 0.15,
            "whole length": 0.9,
            "shorter length": 1.05,
            "script change": 0.3,
            "script habit": 0.28,
            "symbol habit": 0.02,
            "constant": 2.08,
            "first odds": 0.42
        }
    ],
    "morphemes": [
        {
            "branching after": -0.66,
            "branching before": 0.46,
            "rise after": 1.67,
            "rise before": 1.76,
            "ends pieces": 0.0,
            "starts pieces": -0.13,
            "cohesion": -0.32,
            "after first": -1.18,
            "before last": 1.28,
            "symbol bits": 4.78,
            "constant": -8.52
        },
        {
            "cut now": 0.77,
            "together": -0.11,
            "association": -0.46,
            "inseparable": -0.41,
            "both known": 0.66,
            "whole length": 1.56,
            "shorter length": 1.01,
            "script change": 0.84,
            "script habit": 0.15,
            "symbol habit": -0.08,
            "constant": 2.13,
            "first odds": 0.48
        },
        {
            "cut now": 0.83,
            "together": 0.0,
            "association": -0.39,
            "inseparable": -0.49,
            "both known": 0.03,
            "whole length": 1.36,
            "shorter length": 0.68,
            "script change": 0.3,
            "script habit": 0.28,
            "symbol habit": -0.12,
            "constant": 1.49,
            "first odds": 0.61
        }
    ]
}  # fmt: skip

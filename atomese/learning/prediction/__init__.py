"""Predicting the next symbol of a text, with a `LanguageModel` over streams."""

from atomese.learning.prediction.language_model import LanguageModel, Mark

__all__ = ["LanguageModel", "Mark"]

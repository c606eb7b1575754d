"""What each pronoun of a text stands for, learned from that text alone."""

from atomese.learning.pronouns.resolving import references
from atomese.learning.pronouns.result import References

__all__ = ["References", "references"]

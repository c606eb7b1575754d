"""Above words: phrases, neighbours, parses, sections and word classes, all from pair counts."""

from atomese.learning.grammar.class_sets import (
    ClassSet,
    WordClass,
    WordClasses,
    compare_classes,
    stored_classes,
)
from atomese.learning.grammar.classifying import reiterate, word_classes
from atomese.learning.grammar.collocations import mark_phrases, phrases
from atomese.learning.grammar.disjuncts import (
    Connector,
    ConnectorDir,
    ConnectorSeq,
    Section,
    count_sections,
    sections,
)
from atomese.learning.grammar.parses import Parse
from atomese.learning.grammar.parsing import Parser, parse
from atomese.learning.grammar.vectors import nearest, similarity

__all__ = [
    "ClassSet",
    "Connector",
    "ConnectorDir",
    "ConnectorSeq",
    "Parse",
    "Parser",
    "Section",
    "WordClass",
    "WordClasses",
    "compare_classes",
    "count_sections",
    "mark_phrases",
    "nearest",
    "parse",
    "phrases",
    "reiterate",
    "sections",
    "similarity",
    "stored_classes",
    "word_classes",
]

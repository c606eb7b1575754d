"""Above words: phrases, neighbours, parses, sections, word classes and a learned grammar."""

from atomese.learning.grammar.atom_types import (
    ClassSet,
    Connector,
    ConnectorDir,
    ConnectorSeq,
    NeighbourLink,
    Section,
    WordClass,
    WordSense,
)
from atomese.learning.grammar.attachment import Attachment, compare_parses
from atomese.learning.grammar.class_sets import (
    WordClasses,
    compare_classes,
    stored_classes,
)
from atomese.learning.grammar.classifying import reiterate, word_classes
from atomese.learning.grammar.collocations import mark_phrases, phrases
from atomese.learning.grammar.disjuncts import count_sections, sections
from atomese.learning.grammar.inducing import learn_grammar
from atomese.learning.grammar.model import Grammar
from atomese.learning.grammar.parses import Linkage, Parse, Rejection
from atomese.learning.grammar.parsing import Parser, parse
from atomese.learning.grammar.vectors import nearest, similarity

__all__ = [
    "Attachment",
    "ClassSet",
    "Connector",
    "ConnectorDir",
    "ConnectorSeq",
    "Grammar",
    "Linkage",
    "NeighbourLink",
    "Parse",
    "Parser",
    "Rejection",
    "Section",
    "WordClass",
    "WordClasses",
    "WordSense",
    "compare_classes",
    "compare_parses",
    "count_sections",
    "learn_grammar",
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

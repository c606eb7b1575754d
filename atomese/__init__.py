"""An in-memory hypergraph for learning structure from token streams.

An `AtomSpace` holds unique atoms: nodes, which have a name, and links, which hold other atoms.
Each atom has a count and values. Call a type to describe an atom, as in ``Token("a")``, and pass
that term to a space to add or find it. Statistics and learners are functions that read a space.

================ ================================================================================
To               Start with
================ ================================================================================
Build a graph    `AtomSpace`, `Atom`, `AtomType`; `Frame` to try out a change
Query it         `AtomSpace.match`, `AtomSpace.count`, `AtomSpace.rewrite`, `AtomSpace.saturate`
Store sequences  `Tokenizer.add_text`, `AtomSpace.add_stream`, `Stream`
Find in them     `AtomSpace.find`, `collocates`, `keywords`
Count text       `read_corpus`, `observe`, `observe_files`, `prune`
Measure          `freedom`, `successors`, `branching_entropy`, `pair_counts`, `contexts`
Learn words      `learn`, `learn_morphemes`, `FreedomTokenizer`, `search`, `boundary_score`
Predict          `LanguageModel`, `repeats`
Learn grammar    `learn_grammar`, `word_classes`, `parse`, `references`
Work with time   `EventBuffer`, `Quantiser`, `cross_pairs`, `scenes`
Save and export  `AtomSpace.save`, `to_sexpr`, `to_networkx`, `to_sparse`, `to_hif`, `explore`
================ ================================================================================

`observe` counts text and keeps no positions, while `add_stream` keeps positions and counts
nothing. `learn` lowercases by default, and `observe` does not. Results with rows have
`to_pandas`. Every error that the library raises is an `AtomeseError`.

Examples
--------
>>> space = AtomSpace()
>>> observe(space, ["the cat", "the hat", "this cat"], order=3)
>>> freedom(space, "th"), successors(space, "th")
(2, {'e': 2, 'i': 1})
"""

from atomese.atoms.atom import Atom
from atomese.atoms.atom_array import AtomArray
from atomese.atoms.terms import Term
from atomese.atoms.types import (
    AtomType,
    ChoiceLink,
    ConceptNode,
    EvaluationLink,
    Glob,
    Link,
    LinkTypeNode,
    ListLink,
    MemberLink,
    NameLink,
    Node,
    PredicateNode,
    SequenceLink,
    SetLink,
    Token,
    TokenInstance,
    TokenLink,
    UnorderedLink,
    Variable,
    Word,
)
from atomese.corpora.reading import read_corpus
from atomese.errors import AtomeseError
from atomese.explorer.page import explore
from atomese.interchange.graphs import from_networkx, to_networkx
from atomese.interchange.hif import to_hif, write_hif
from atomese.interchange.sexpr import from_sexpr, read_sexpr, to_sexpr, write_sexpr
from atomese.learning.grammar import Grammar, Parser, learn_grammar, parse, word_classes
from atomese.learning.kolonin import FreedomTokenizer
from atomese.learning.prediction import LanguageModel
from atomese.learning.programs import ProgramTokenizer, search
from atomese.learning.pronouns import references
from atomese.learning.scoring import bag_score, boundary_score, span_score
from atomese.learning.temporal import (
    EventBuffer,
    Quantiser,
    activation,
    add_entities,
    add_scenes,
    cross_pairs,
    scenes,
)
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer, learn, learn_morphemes
from atomese.queries import Absent, AnyOf, Quote, Reaches, Where
from atomese.queries.rules import Rule
from atomese.spaces.space import AtomSpace, Frame
from atomese.statistics.association import collocates, keywords
from atomese.statistics.counting.corpora import observe_files
from atomese.statistics.counting.observing import observe, prune
from atomese.statistics.matrices import to_digraph, to_sparse
from atomese.statistics.measures import (
    branching_entropy,
    entropy,
    freedom,
    mutual_information,
    norm,
    power_sum,
    predecessors,
    probability,
    successors,
    weighted_entropy,
)
from atomese.statistics.pairs import pair_counts
from atomese.statistics.profiles.profiler import drop, peak, profile
from atomese.statistics.repeat_finding import repeats
from atomese.statistics.tables import contexts, transition_counts
from atomese.streams.stream import Stream

__all__ = [
    "Absent",
    "AnyOf",
    "Atom",
    "AtomArray",
    "AtomSpace",
    "AtomType",
    "AtomeseError",
    "ChoiceLink",
    "ConceptNode",
    "EvaluationLink",
    "EventBuffer",
    "Frame",
    "FreedomTokenizer",
    "Glob",
    "Grammar",
    "LanguageModel",
    "LearnedTokenizer",
    "Link",
    "LinkTypeNode",
    "ListLink",
    "MemberLink",
    "NameLink",
    "Node",
    "Parser",
    "PredicateNode",
    "ProgramTokenizer",
    "Quantiser",
    "Quote",
    "Reaches",
    "Rule",
    "SequenceLink",
    "SetLink",
    "Stream",
    "Term",
    "Token",
    "TokenInstance",
    "TokenLink",
    "Tokenizer",
    "UnorderedLink",
    "Variable",
    "Where",
    "Word",
    "activation",
    "add_entities",
    "add_scenes",
    "bag_score",
    "boundary_score",
    "branching_entropy",
    "collocates",
    "contexts",
    "cross_pairs",
    "drop",
    "entropy",
    "explore",
    "freedom",
    "from_networkx",
    "from_sexpr",
    "keywords",
    "learn",
    "learn_grammar",
    "learn_morphemes",
    "mutual_information",
    "norm",
    "observe",
    "observe_files",
    "pair_counts",
    "parse",
    "peak",
    "power_sum",
    "predecessors",
    "probability",
    "profile",
    "prune",
    "read_corpus",
    "read_sexpr",
    "references",
    "repeats",
    "scenes",
    "search",
    "span_score",
    "successors",
    "to_digraph",
    "to_hif",
    "to_networkx",
    "to_sexpr",
    "to_sparse",
    "transition_counts",
    "weighted_entropy",
    "word_classes",
    "write_hif",
    "write_sexpr",
]

"""The types of the atoms in which classes, sections and grammars are stored."""

from atomese.atoms.types import Link, Node, library_type

WordClass = library_type(Node, "WordClass", 'A class that MemberLinks put words in: "Word-50/7".')
WordSense = library_type(Node, "WordSense", "Like a WordClass, but a word is often in several.")
ClassSet = library_type(Node, "ClassSet", 'The classes that were found together, like "Word-50".')
NeighbourLink = library_type(Link, "NeighbourLink", "NeighbourLink(a, b): class b follows class a.")

Section = library_type(Link, "Section", "Section(word, ConnectorSeq): a word with its half-edges.")
ConnectorSeq = library_type(Link, "ConnectorSeq", "A disjunct: Connectors, in sentence order.")
Connector = library_type(Link, "Connector", "Connector(word, ConnectorDir): half an edge to it.")
ConnectorDir = library_type(Node, "ConnectorDir", 'A side: "-" for the left, "+" for the right.')

"""The numbers by which storage knows types and atoms."""

# A type code is a serial number above two flag bits.
LINK = 1
UNORDERED = 2
FLAG_BITS = 2
MAX_TYPES = 1 << (16 - FLAG_BITS)

# The types that a stream is made of have fixed codes, since their atoms are computed.
TOKEN_INSTANCE = 0 << FLAG_BITS
LINK_TYPE_NODE = 1 << FLAG_BITS
TOKEN_LINK = 2 << FLAG_BITS | LINK
EVALUATION_LINK = 3 << FLAG_BITS | LINK
FIXED_TYPES = 4

MISSING = -1

SIZE, SEED, SINK, SURVEYED = range(4)  # The fields of a table's header.

# Stored atoms count up from 0, and the atoms of stream positions from here, three to a position.
FIRST_COMPUTED = 1 << 31

MAX_ATOMS = FIRST_COMPUTED - 2
MAX_WORDS = (1 << 32) - 1
MAX_POSITIONS = (1 << 31) // 3
MAX_COUNT = (1 << 63) - 1

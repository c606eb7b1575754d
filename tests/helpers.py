"""What several test files share."""

import pytest

from atomese import AtomeseError

ODD_NAMES = ["", " ", "\\", "a\\", '\\"', '"hi"', "x\ny", "\t", "\0", ";(", "ねこ", "🐈", "e\u0301"]


def content(space):
    """Everything that a space holds, in a form that compares across spaces."""
    return {str(atom): (atom.count, sorted(map(repr, atom.values.items()))) for atom in space}


def refused(kind=Exception, match=None):
    """Expect an error that is both ours and the fitting built-in."""
    return pytest.raises(kind, match=match, check=lambda error: isinstance(error, AtomeseError))

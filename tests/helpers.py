"""What several test files share."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from atomese import AtomeseError
from atomese.cli import main

ODD_NAMES = ["", " ", "\\", "a\\", '\\"', '"hi"', "x\ny", "\t", "\0", ";(", "ねこ", "🐈", "e\u0301"]


def content(space):
    """Everything that a space holds, in a form that compares across spaces."""
    return {str(atom): (atom.count, sorted(map(repr, atom.values.items()))) for atom in space}


def refused(kind=Exception, match=None):
    """Expect an error that is both ours and the fitting built-in."""
    return pytest.raises(kind, match=match, check=lambda error: isinstance(error, AtomeseError))


def run(line, **options):
    """Run an `atomese` command, whose arguments are parted by spaces."""
    return CliRunner().invoke(main, line.split(), catch_exceptions=False, **options)


def race(work, threads):
    """Call `work` with each thread's number, while Python switches between them very often."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, range(threads)))
    finally:
        sys.setswitchinterval(interval)

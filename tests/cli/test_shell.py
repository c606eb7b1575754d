import os
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import atomese
from atomese import AtomSpace, FreedomTokenizer, Link, Node, Token, Word, observe
from atomese.cli import main

LINES = ["the cat sat", "the dog ran"]


def shell(typed, *arguments):
    done = CliRunner().invoke(main, ["shell", *map(str, arguments)], input=typed)
    assert done.exit_code == 0 and "Traceback" not in done.output, done.output
    return done.output


def characters(space):
    observe(space, space.add_streams(LINES), order=3)
    return FreedomTokenizer(space)


def words(space):
    observe(space, [line.split() for line in LINES], order=2, level=Word)


def own_types(space):
    space.add(Link.subtype("ShellLink")(Node.subtype("space")("a"), Node.subtype("len")("b")))


@pytest.mark.parametrize(
    "fill",
    [characters, words, own_types, lambda s: None, lambda s: observe(s, LINES, order=1)],
)
def test_every_suggested_line_works(fill, tmp_path):
    space = AtomSpace()
    (fill(space) or space).save(path := tmp_path / "snapshot")
    banner = shell("", path)
    suggested = re.findall(r"^  (\S.*)", banner, re.MULTILINE)
    assert repr(space) in banner and len(suggested) >= 3
    assert "Count the distinct tokens" in shell("\n".join(suggested) + "\n", path)


def test_a_snapshots_types_are_loaded_and_hide_nothing(tmp_path):
    own_types(space := AtomSpace())
    space.add(Token("\x1b[2J"))
    space.save(path := tmp_path / "snapshot")
    output = shell("len(space.atoms(ShellLink)) * 77\nspace.atoms(Token)\n", path)
    assert "77" in output and "\\x1b[2J" in output


def test_a_file_that_is_no_snapshot_is_one_line_of_error(tmp_path):
    (path := tmp_path / "book.txt").write_text("some text")
    done = CliRunner().invoke(main, ["shell", str(path)])
    assert done.exit_code == 1 and done.output.startswith("Error:") and "book.txt" in done.output


@pytest.mark.slow
@pytest.mark.parametrize(("options", "prompt"), [([], "In ["), (["--plain"], ">>> ")])
def test_in_a_terminal(options, prompt, tmp_path):
    pexpect = pytest.importorskip("pexpect")  # IPython brings it, wherever there are terminals.
    settings = {"IPYTHONDIR": str(tmp_path), "TERM": "dumb"}
    terminal = pexpect.spawn(
        sys.executable, ["-m", "atomese", "shell", *options], env=os.environ | settings,
        cwd=Path(atomese.__file__).parent.parent, encoding="utf-8", timeout=60,
    )  # fmt: skip
    with terminal:
        terminal.expect_exact(prompt)
        terminal.sendline('ListLink(Token("a"))')
        terminal.expect_exact('(ListLink (Token "a"))')
        terminal.expect_exact(prompt)
        terminal.sendline("exit()")
        terminal.expect(pexpect.EOF)
        assert terminal.wait() == 0


def test_every_public_name_is_loaded():
    modules = "atomese, plots, grammar, programs, temporal"
    typed = (
        "known = set(dir())\n"
        f"print('missing', [n for m in ({modules}) for n in m.__all__ if n not in known])\n"
        "print(nearest.__name__, evaluate.__name__, profile is atomese.profile)\n"
    )
    output = shell(typed)
    assert "missing []" in output and "nearest evaluate True" in output

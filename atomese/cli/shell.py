"""`atomese shell`."""

import builtins
import code
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

import atomese
from atomese import plots
from atomese.atoms.types import Token
from atomese.cli.common import PATH
from atomese.display.html import to_html
from atomese.display.printing import visible
from atomese.errors import AtomeseError
from atomese.learning import grammar, programs, temporal, words
from atomese.learning.evaluation import evaluate
from atomese.learning.tokenizer import Tokenizer, saved_tokenizer
from atomese.spaces.space import AtomSpace
from atomese.statistics.pairs import pair_counts

_FIRST_STEPS = [
    ('observe(space, ["the cat sat", "the dog ran", "this cat ran"])', "count n-grams"),
    ('successors(space, "th")', "what follows"),
    ('space[Token("th")].incoming()', "the links that hold an atom"),
    ('space.add_stream("abracadabra").occurrences("a")', "a token in context"),
]


@click.command("shell")
@click.argument("snapshot", type=PATH, required=False)
@click.option("--plain", is_flag=True, help="Use Python's own console even if IPython is there.")
def command(snapshot: Path | None, plain: bool) -> None:
    """Open a Python prompt with a snapshot, or an empty space, as `space`."""
    space = AtomSpace() if snapshot is None else AtomSpace.load(snapshot)
    tokenizer = saved_tokenizer(space, snapshot)
    names = _namespace(space, tokenizer)
    click.echo(_banner(space, tokenizer))
    if plain or not sys.stdin.isatty() or find_spec("IPython") is None:
        _console(names)
    else:
        from IPython import start_ipython

        start_ipython(["--no-banner", "--no-confirm-exit"], user_ns=names)


def _namespace(space: AtomSpace, tokenizer: Tokenizer | None) -> dict[str, Any]:
    """A snapshot's own types are loaded too, unless they would hide another name."""
    types = {kind.name: kind for used in space.type_counts() for kind in used._lineage}
    names: dict[str, Any] = {n: t for n, t in types.items() if n not in vars(builtins)}
    # The top level comes last, so `profile` and `scenes` are its own, and not the plots.
    for module in (plots, programs, temporal, grammar, words, atomese):
        names |= {name: getattr(module, name) for name in module.__all__}
    for each in (atomese, plots, programs, temporal, grammar, evaluate, to_html, Path):
        names[each.__name__.rpartition(".")[2]] = each
    names["space"] = space
    if tokenizer:
        names["tokenizer"] = tokenizer
    return names


def _banner(space: AtomSpace, tokenizer: Tokenizer | None) -> str:
    lines = [f"space = {space!r}"]
    if tokenizer:
        lines.append(f"tokenizer = {tokenizer!r}")
    lines += [
        "",
        "All public names of atomese and its submodules are loaded, and so is `plots`. Try:",
    ]
    steps = _suggestions(space, tokenizer) if len(space) else _FIRST_STEPS
    tries = [*steps, ("help(freedom)", "")]
    width = min(max(len(line) for line, _ in tries), 48)
    lines += [f"  {line:{width}}  # {why}" if why else f"  {line}" for line, why in tries]
    lines += ["", "Nothing is saved unless you call save(path). Ctrl-D leaves."]
    return "\n".join(map(visible, lines))


def _suggestions(space: AtomSpace, tokenizer: Tokenizer | None) -> list[tuple[str, str]]:
    """Write lines that will work on this very space."""
    tries = [("space.type_counts()", "what it holds")]
    atom = "space.atoms()[0]"
    if space.levels:
        level = space.levels[-1]
        option = "" if level is Token else f", level={level}"
        with suppress(AtomeseError):
            pairs = pair_counts(space, level=level)
            tries.append((f"pair_counts(space{option}).table()", "pairs and their MI"))
            common = [left for (left, _), _ in pairs.most_common(50) if left.isalpha()]
            if common:
                name = common[0]
                atom = f"space[{level}({name!r})]"
                if level in space.settings and space.settings[level].order > 1:
                    tries.append((f"successors(space, {name!r}{option})", "what follows"))
    tries.append((f"{atom}.incoming()", "the links that hold an atom"))
    if space.streams:
        tries.append(("space.streams[0]", "the first stored text"))
    if tokenizer and tokenizer.level is Token:
        tries.append(('tokenizer.show("some text")', "cut a text"))
    return tries


def _console(names: dict[str, Any]) -> None:
    with suppress(ImportError):  # Windows has no readline.
        import readline
        import rlcompleter

        readline.set_completer(rlcompleter.Completer(names).complete)
        libedit = "libedit" in (readline.__doc__ or "")
        readline.parse_and_bind("bind ^I rl_complete" if libedit else "tab: complete")
    code.interact(banner="", local=names, exitmsg="")

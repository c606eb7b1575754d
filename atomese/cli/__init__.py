"""The `atomese` command. Each module here with a `command` is one subcommand, named after it."""

import io
import os
import pkgutil
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any, TextIO

import click

from atomese.display.printing import visible
from atomese.errors import AtomeseError, AtomeseWarning


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [found.name for found in pkgutil.iter_modules(__path__) if found.name != "common"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(action="default", category=AtomeseWarning):
            warnings.showwarning = _show_warning
            result = super().invoke(ctx)
        sys.stdout.flush()  # Here a failure can still be reported.
        return result

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Run a command. Bad input, a full disk or a closed stream ends it with one line."""
        _prepare_streams()
        try:
            return super().main(*arguments, **options)
        except AtomeseError as error:
            message = str(error)
        except OSError as error:  # The library names the files that it uses, so this is a stream.
            message = f"{error.filename or 'cannot write the output'}: {error.strerror or error}"
        except MemoryError:
            message = "there is not enough memory; try a smaller input"
        _last_words(sys.stdout, "")
        _last_words(sys.stderr, f"Error: {visible(message)}\n")
        sys.exit(1)


def _show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    """Leave out the file and the line of our source, which mean nothing to the user."""
    click.echo(f"Warning: {visible(str(message))}", err=True)


def _prepare_streams() -> None:
    """Write UTF-8. Python has None for a closed stream, so put in one that fails when used."""
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY))
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:  # Messages that nobody wants are no reason to fail.
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _last_words(stream: TextIO, text: str) -> None:
    """Write and flush. Close a stream that fails, or Python would complain of it at exit."""
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        with suppress(OSError):
            stream.close()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="atomese")
def main() -> None:
    """Learn words and their statistics from raw text, in a hypergraph."""

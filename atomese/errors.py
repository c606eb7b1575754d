"""Every error that the library raises is an `AtomeseError` and also the fitting built-in."""


class AtomeseError(Exception):
    """The base of every error that atomese raises itself."""


class AtomeseValueError(AtomeseError, ValueError):
    """An argument, a file or the state of a space does not allow the call."""


class AtomeseTypeError(AtomeseError, TypeError):
    """An argument is of the wrong kind."""


class AtomeseKeyError(AtomeseError, KeyError):
    """An atom, a stream or a value is not there."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would print the message's repr.


class AtomeseIndexError(AtomeseError, IndexError):
    """A position is out of range."""


class AtomeseOSError(AtomeseError, OSError):
    """A file cannot be read or written."""


class AtomeseFileNotFoundError(AtomeseOSError, FileNotFoundError):
    """A file or its folder does not exist."""


class AtomeseImportError(AtomeseError, ImportError):
    """An optional dependency is not installed."""


class AtomeseAttributeError(AtomeseError, AttributeError):
    """An atom of this kind has no such part."""


class AtomeseWarning(UserWarning):
    """A call left out or could not use some of its input."""

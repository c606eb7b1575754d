"""The Scheme that surrounds the atoms in real Atomese files. It is read, and never evaluated."""

import re

from atomese.interchange import sexpr_syntax as syntax
from atomese.interchange.pending_atoms import PendingAtoms
from atomese.interchange.repeated_forms import RepeatedForms
from atomese.interchange.sexpr_reader import STRING, Annotation, SexprReader, unexpected
from atomese.interchange.sexpr_syntax import Code, Misread
from atomese.spaces.space import AtomSpace

# Forms that make no atom and change none.
_HARMLESS = ("(use-modules", "(setlocale", "(cog-set-af-boundary!", "(cog-set-af-size!")
_DEFINITIONS = ("(define", "(define-public")
_SETTERS = ("(cog-set-tv!", "(cog-set-av!")
_TRUTH_KEYS = {
    **dict.fromkeys(["(stv", "(cog-new-stv", "(SimpleTruthValue"], "stv"),
    **dict.fromkeys(["(ctv", "(cog-new-ctv", "(CountTruthValue"], "ctv"),
    **dict.fromkeys(["(av", "(cog-new-av"], "av"),
}

# The characters that are read by columns at once. The block after one that was declined is small,
# so that a few odd lines, such as a dump's heading, keep little from the quicker way.
_SMALL_BLOCK = 1 << 13
_LARGE_BLOCK = 1 << 19
_WIDEST_MARGIN = 16

_COMMENT = r";[^\r\n]*+|#\|.*?(?:\|#|\Z)"
_COLOUR = r"\x1b\[[0-9;]*+m"
# Comments, a script's header, and what the cogserver's shell leaves in a saved session.
_NOISE = re.compile(
    rf"{_COMMENT}|#![/ ].*?!#|{_COLOUR}|(?:opencog|guile)(?:{_COLOUR})?> "
    r"|Entering scheme shell;[^\r\n]*+",
    re.DOTALL,
)
_BLANK = re.compile(r"\s*+")
_PIECE = re.compile(rf"""{_COMMENT}|{STRING}|#\\.|#?['`,]@?|#(?=\()|[^\s()";]++|\S""", re.DOTALL)
_DEPTH_CHANGES = {"(": 1, ")": -1}
_PREFIXES = (";", "#|", "'", "`", ",", "#'", "#`", "#,")


class SchemeReader(SexprReader):
    """Reads the forms at the top level of a text, and leaves the atoms in them to its base."""

    def __init__(self, text: str, source: str, *, skip_code: bool = False) -> None:
        super().__init__(text, source)
        self._skip_code = skip_code
        self.skipped: list[int] = []  # Where each form starts that was skipped as code.
        self._repeated = RepeatedForms(self.pending, self._read_specimen, self._key_of)
        self._declined_until = 0
        self._declined_size = _SMALL_BLOCK

    def read(self) -> AtomSpace:
        with self._placing_faults():
            self._read_all()
        return self.pending.build()

    def _read_all(self) -> None:
        open_lists: list[int] = []
        while True:
            until = self._read_by_columns()
            if not self._skip_code:
                self._atoms(self.pending.atoms, single=False, until=until)
            start = self._skip_blanks()
            noise = _NOISE.match(self.text, start)
            if noise:
                self._comment(noise[0], start)
                self.at = noise.end()
                continue
            if self.text.startswith("#;", start):
                self.at = self._end_of_form(start + 2)
                continue
            token = self._next()
            if token in ("(", "(list"):
                open_lists.append(start)
            elif token == ")" and open_lists:
                open_lists.pop()
            elif token and self._skip_code:
                self._form_unless_code(token, start)
            elif token:
                self._form(token, start)
            elif open_lists:
                raise Misread(open_lists[-1], "this `(` is never closed")
            else:
                return

    def _skip_blanks(self) -> int:
        blank = _BLANK.match(self.text, self.at)
        if blank:
            self.at = blank.end()
        return self.at

    def _read_by_columns(self) -> int:
        """Read blocks while they are regular, and return the end of the one that is not."""
        size = _SMALL_BLOCK
        while self.at >= self._declined_until:
            start = self._skip_blanks()
            margin = self.text[max(start - _WIDEST_MARGIN, 0) : start]
            opening = "\n" + margin[len(margin.rstrip(" \t")) :] + "("
            stop = self.text.find(opening, start + size, start + 2 * size)
            if stop < 0 and start + 2 * size >= len(self.text):
                stop = len(self.text)
            is_block = stop - start >= _SMALL_BLOCK
            if is_block and self._repeated.read(self.text[start:stop], start, opening):
                self.at = stop
                self._declined_size = _SMALL_BLOCK
                size = min(4 * size, _LARGE_BLOCK)
            else:
                # Where block after block is declined, try ever more seldom.
                self._declined_until = max(stop, start + self._declined_size)
                self._declined_size *= 2
        return self._declined_until

    def _read_specimen(self, text: str) -> PendingAtoms:
        reader = SchemeReader(text, self.source)
        reader.pending.types = self.pending.types
        reader._declined_until = len(text) + 1
        reader._read_all()
        return reader.pending

    def _form(self, token: str, start: int) -> None:
        """Read one form, whose first token has been read."""
        self._top_rank = 0
        if token in _HARMLESS:
            self.at = self._end_of_form(start)
        elif token in _DEFINITIONS:
            self._define(start)
        elif token == "(cog-set-value!":
            part = self._atoms(self.pending.atoms, single=True)
            self.pending.annotate(part, self._entry())
        elif token in _SETTERS:
            part = self._atoms(self.pending.atoms, single=True)
            self.pending.annotate(part, self._truth(self._next()))
            self._close()
        else:
            self.at = start
            self._atoms(self.pending.atoms, single=True)

    def _truth(self, token: str) -> Annotation:
        """Read a truth value or an attention value, whose first token has been read."""
        if token in self._defined_truths:
            return self._defined_truths[token]
        if token not in _TRUTH_KEYS:
            raise unexpected(token, self.start, "`(stv …)`, `(ctv …)` or `(av …)`")
        return {_TRUTH_KEYS[token]: self._items(_TRUTH_KEYS[token], 0)}

    def _define(self, start: int) -> None:
        name = self._next()
        after_name = self.at
        value = self._next()
        is_name = name[:1] not in '()"'
        is_atom = value[:1] == "(" and value[1:] not in syntax.KEYWORDS and self._is_type(value[1:])
        if is_name and (value in _TRUTH_KEYS or value in self._defined_truths):
            self._defined_truths[name] = self._truth(value)
            self._defined.pop(name, None)
        elif is_name and (is_atom or value in self._defined):
            self.at = after_name
            self._defined[name] = self._atoms(self.pending.atoms, single=True)
            self._defined_truths.pop(name, None)
        else:
            raise Code(start, "this `define` does not name an atom")
        self._close()

    def _form_unless_code(self, token: str, start: int) -> None:
        after_token = self.at
        mark = self.pending.mark()
        try:
            self._form(token, start)
        except Code:
            self._forget_since(mark)
            if token in (*_DEFINITIONS, "(set!"):  # The name no longer means its atom.
                self.at = after_token
                name = self._next().lstrip("(")
                self._defined.pop(name, None)
                self._defined_truths.pop(name, None)
            self.skipped.append(start)
            self.at = self._end_of_form(start)

    def _end_of_form(self, start: int) -> int:
        """Find where any Scheme form ends, with the quotation mark that may precede it."""
        depth = 0
        for piece in _PIECE.finditer(self.text, start):
            depth += _DEPTH_CHANGES.get(piece[0], 0)
            if piece[0] == '"' or depth < 0:
                raise unexpected(piece[0], piece.start(), "a form")
            if not depth and piece[0] != "#" and not piece[0].startswith(_PREFIXES):
                return piece.end()
        raise Misread(start, "this form is never closed")

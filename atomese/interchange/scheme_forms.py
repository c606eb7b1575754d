"""The Scheme that surrounds the atoms in real Atomese files. It is read, and never evaluated."""

import re

from atomese.interchange import sexpr_syntax as syntax
from atomese.interchange.sexpr_reader import STRING, Annotation, SexprReader, unexpected
from atomese.interchange.sexpr_syntax import Code, Misread
from atomese.spaces.space import AtomSpace

# Forms that make no atom and change none.
_HARMLESS = ("(use-modules", "(setlocale", "(cog-set-af-boundary!", "(cog-set-af-size!")
_DEFINITIONS = ("(define", "(define-public")
_SETTERS = ("(cog-set-tv!", "(cog-set-av!")
_TRUTH_KEYS = {
    "(stv": "stv", "(cog-new-stv": "stv", "(SimpleTruthValue": "stv",
    "(ctv": "ctv", "(cog-new-ctv": "ctv", "(CountTruthValue": "ctv",
    "(av": "av", "(cog-new-av": "av",
}  # fmt: skip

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
_PREFIXES = (";", "#|", "'", "`", ",", "#'", "#`", "#,")


class SchemeReader(SexprReader):
    """Reads the forms at the top level of a text, and leaves the atoms in them to its base."""

    def __init__(self, text: str, source: str, *, skip_code: bool = False) -> None:
        super().__init__(text, source)
        self._skip_code = skip_code
        self.skipped: list[int] = []  # Where each form starts that was skipped as code.

    def read(self) -> AtomSpace:
        with self._placing_faults():
            self._read_all()
        return self.pending.build()

    def _read_all(self) -> None:
        open_lists: list[int] = []
        while True:
            if not self._skip_code:
                self._atoms(self.pending.atoms, single=False)  # As far as there are only atoms.
            blank = _BLANK.match(self.text, self.at)
            self.at = start = blank.end() if blank else self.at
            if noise := _NOISE.match(self.text, start):
                self._comment(noise[0], start)
                self.at = noise.end()
            elif self.text.startswith("#;", start):
                self.at = self._end_of_form(start + 2)
            elif (token := self._next()) in ("(", "(list"):
                open_lists.append(start)
            elif token == ")" and open_lists:
                open_lists.pop()
            elif token:
                (self._form_unless_code if self._skip_code else self._form)(token, start)
            elif open_lists:
                raise Misread(open_lists[-1], "this `(` is never closed")
            else:
                return

    def _form(self, token: str, start: int) -> None:
        """Read one form, whose first token has been read."""
        atoms, self._top_rank = self.pending.atoms, 0
        if token in _HARMLESS:
            self.at = self._end_of_form(start)
        elif token in _DEFINITIONS:
            self._define(start)
        elif token == "(cog-set-value!":
            self._set_value(self._atoms(atoms, single=True))
        elif token in _SETTERS:
            self.pending.annotate(self._atoms(atoms, single=True), *self._truth(self._next()))
            self._close()
        else:
            self.at = start
            self._atoms(atoms, single=True)

    def _truth(self, token: str) -> Annotation:
        """Read a truth value or an attention value, whose first token has been read."""
        if token in self._defined_truths:
            return self._defined_truths[token]
        if token not in _TRUTH_KEYS:
            raise unexpected(token, self.start, "`(stv …)`, `(ctv …)` or `(av …)`")
        return None, {_TRUTH_KEYS[token]: self._items(_TRUTH_KEYS[token], 0)}

    def _define(self, start: int) -> None:
        name, after_name, value = self._next(), self.at, self._next()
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
        after_token, mark = self.at, self.pending.mark()
        try:
            self._form(token, start)
        except Code:
            self._forget_since(mark)
            if token in (*_DEFINITIONS, "(set!"):  # The name no longer means its atom.
                self.at = after_token
                self._defined.pop(name := self._next().lstrip("("), None)
                self._defined_truths.pop(name, None)
            self.skipped.append(start)
            self.at = self._end_of_form(start)

    def _end_of_form(self, start: int) -> int:
        """Find where any Scheme form ends, with the quotation mark that may precede it."""
        depth = 0
        for piece in _PIECE.finditer(self.text, start):
            depth += (piece[0] == "(") - (piece[0] == ")")
            if piece[0] == '"' or depth < 0:
                raise unexpected(piece[0], piece.start(), "a form")
            if not depth and piece[0] != "#" and not piece[0].startswith(_PREFIXES):
                return piece.end()
        raise Misread(start, "this form is never closed")

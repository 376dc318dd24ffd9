"""Runs Fortran's input and output statements without a front end, and as gfortran builds them.

A script has one statement in a line. Its items are literals, or the whole `VARIABLES`.
"""

import re
import shutil
import subprocess

import pytest

from simphi.diagnostics import Position
from simphi.libc import FUNCTIONS
from simphi.libc.files import Files
from simphi.libc.fortran.items import IoItem

needs_gfortran = pytest.mark.skipif(not shutil.which("gfortran"), reason="it is the reference")

# By name: the type, the kind and the number of elements. Arrays start at 0.
VARIABLES = {
    **dict.fromkeys(("i", "j", "k", "u", "ios"), ("i", 4, 1)),
    **{"i1": ("i", 1, 1), "i2": ("i", 2, 1), "i8": ("i", 8, 1), "a": ("i", 4, 5)},
    **{"x": ("r", 4, 1), "d": ("r", 8, 1), "r": ("r", 4, 3), "c": ("c", 4, 1), "z": ("c", 8, 1)},
    **{"p": ("l", 4, 1), "q": ("l", 4, 1), "s": ("a", 12, 1), "t": ("a", 12, 1)},
    **{"w": ("a", 6, 3), "line": ("a", 60, 1), "msg": ("a", 100, 1)},
}
GROUP = ("i", "i1", "i8", "a", "x", "d", "r", "c", "p", "s", "w")  # the namelist /g/

_TYPES = {"i": "integer", "r": "real", "c": "complex", "l": "logical", "a": "character"}
_PIECE = r"""(?:'[^']*'|"[^"]*"|\([^()]*\)|[^,'"()])+"""
_SET = ("iostat", "size", "newunit")


def declarations():
    lines = [
        f"{_TYPES[type]}({kind}) :: {name}{f'(0:{count - 1})' * (count > 1)} = "
        + {"a": "''", "l": ".false."}.get(type, "0")
        for name, (type, kind, count) in VARIABLES.items()
    ]
    return "\n".join([*lines, f"namelist /g/ {', '.join(GROUP)}"])


def built(folder, text):
    (folder / "oracle.f90").write_text(text)
    command = ["gfortran", "-w", "-ffree-line-length-none", "oracle.f90", "-o", "oracle"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "oracle"


def _pieces(text):
    return [x.strip() for x in re.findall(_PIECE, text) if x.strip()]


def _literal(text):
    if text[0] in "'\"":
        value = text[1:-1].replace(text[0] * 2, text[0])
        return IoItem("a", len(value)), value
    if text[0] == "(":
        (part, real), (_, imaginary) = map(_literal, _pieces(text[1:-1]))
        return IoItem("c", part.kind), complex(real, imaginary)
    if text in (".true.", ".false."):
        return IoItem("l", 4), int(text == ".true.")
    if re.fullmatch(r"-?\d+", text):
        return IoItem("i", 4), int(text)
    item = IoItem("r", 8 if "d" in text else 4)
    return item, item.unpacked(item.packed(float(text.replace("d", "e"))))


class Program:
    """The `Caller`, with a memory of its own."""

    position = Position("lab.f90", 7)

    def __init__(self, folder, stdin=b""):
        self.folder, self.stdin = folder, iter([stdin])
        self.memory, self.states, self.constants = bytearray(8), {}, {}
        self.printed, self.said = [], []
        self.places = {
            name: self.placed((b" " if type == "a" else b"\0") * IoItem(type, kind).size * count)
            for name, (type, kind, count) in VARIABLES.items()
        }

    @property
    def output(self):
        return b"".join(self.printed).decode("latin-1")

    def placed(self, data):
        self.memory += data
        return len(self.memory) - len(data)

    def constant(self, data):
        if data not in self.constants:
            self.constants[data] = self.placed(data)
        return self.constants[data]

    def read(self, pointer, size, may_be_unknown=False):
        return bytes(self.memory[pointer : pointer + size])

    def write(self, pointer, data):
        self.memory[pointer : pointer + len(data)] = data

    def string(self, pointer):
        return self.read(pointer, self.memory.index(0, pointer) - pointer)

    def spend(self, characters):
        pass

    def print(self, data, is_error=False):
        self.printed += [] if is_error else [data]

    def say(self, severity, id, message):
        self.said.append(id)

    def state(self, kind):
        return self.states.get(kind) or self.states.setdefault(kind, kind())

    def call(self, name, *values):
        values = (self.constant(x.encode() + b"\0") if isinstance(x, str) else x for x in values)
        return FUNCTIONS[f"__io_{name}"].run(self, *values)

    def run(self, script):
        """It returns all that has been printed."""
        for line in filter(None, map(str.strip, script.splitlines())):
            if match := re.fullmatch(r"(\w+) = (.*)", line):
                type, kind, count = VARIABLES[match[1]]
                data = IoItem(type, kind).packed(_literal(match[2])[1])
                self.write(self.places[match[1]], data * count)
            else:
                self._statement(*re.fullmatch(rf"(\w+)\(((?:{_PIECE},?)*+)\)(.*)", line).groups())
        self.state(Files).save()
        return self.output

    def _operand(self, text):
        """Its item, pointer and count."""
        if text in VARIABLES:
            return IoItem(*VARIABLES[text][:2]), self.places[text], VARIABLES[text][2]
        item, value = _literal(text)
        return item, self.placed(item.packed(value)), 1

    def _specifier(self, statement, name, text):
        if text == "*" or name in ("err", "end", "eor"):
            return f"{name}={'*' if text == '*' else 'label'}", []
        item, pointer, count = self._operand("'g'" if name == "nml" else text)
        if item.type == "a" and name == "unit":
            return "internal=a", [pointer, item.kind, count]
        if item.type == "a":
            return f"{name}=s", [pointer, item.kind]
        if name in _SET or (statement == "inquire" and name != "unit"):
            return f"{name}={item.type}{item.kind}", [pointer]
        return f"{name}=n", [item.unpacked(self.read(pointer, item.size))]

    def _statement(self, statement, controls, items):
        words, values = [statement], []
        for k, piece in enumerate(_pieces(controls)):
            match = re.fullmatch(r"(\w+)=(.*)", piece)
            name, text = match.groups() if match else (("unit", "fmt")[k], piece)
            word, own = self._specifier(statement, name, text)
            words, values = [*words, word], values + own
        handle = self.call("start", " ".join(words), *values)
        for text in GROUP if "nml=s" in words else _pieces(items):
            if "nml=s" in words:
                self.call("name", handle, text, 0)
            item, pointer, count = self._operand(text)
            self.call("items", handle, ord(item.type), item.kind, pointer, count)
        self.call("end", handle)

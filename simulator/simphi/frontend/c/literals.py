"""Reads the values and types of number, character and string literals."""

import re
from fractions import Fraction

import numpy as np

from simphi.frontend.c.context import Value
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Node
from simphi.frontend.c.types import DOUBLE, FLOAT, INT, LONG, SIZE, UNSIGNED
from simphi.ir.folding import constant

_ESCAPE = re.compile(rb'\\(x[0-9a-fA-F]+|[0-7]{1,3}|u[0-9a-fA-F]{4}|.)|" "', re.DOTALL)
_CONTROLS = dict(zip(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v", strict=True))


def characters(text: str) -> bytes:
    """Of a quoted literal, without a final 0."""
    if text[0] not in "\"'":
        raise unsupported("Wide characters are not supported.")

    def unescape(match: re.Match[bytes]) -> bytes:
        code = match[1] or b""
        if len(code) > 1 and code.startswith(b"u"):
            return chr(int(code[1:], 16)).encode(errors="replace")
        if len(code) > 1 and code.startswith(b"x"):
            return bytes([int(code[-2:].lstrip(b"x"), 16)])
        if code and code[0] in b"01234567":
            return bytes([int(code, 8) % 256])
        return bytes(_CONTROLS.get(byte, byte) for byte in code)

    return _ESCAPE.sub(unescape, text[1:-1].encode(errors="surrogateescape"))


def number(node: Node) -> Value:
    text = node.value.lower()
    if text.endswith("'"):
        code = int.from_bytes(characters(node.value), "big", signed=True)
        return Value(INT, constant(INT.ir, code))
    if len(text) > 400:
        raise CError("This number is too long.")
    if node.type.endswith("int"):
        return _integer(text)
    digits = text[:-1] if node.type != "double" else text
    if digits.startswith("0x"):
        try:
            value = float.fromhex(digits)
        except OverflowError:
            value = np.inf
    else:
        value = float(digits)
        if (
            node.type == "float"
            and 0 < value < np.inf
            and (error := Fraction(digits) - Fraction(value))
        ):
            # Rounding to odd first keeps the second rounding, to float, from going astray.
            is_even = np.float64(value).view(np.int64) % 2 == 0
            value = float(np.nextafter(value, np.inf if error > 0 else 0)) if is_even else value
    type = FLOAT if node.type == "float" else DOUBLE
    return Value(type, constant(type.ir, value))


def _integer(text: str) -> Value:
    digits = text.rstrip("ul")
    suffix, is_decimal = text[len(digits) :], not digits.startswith("0")
    value = int(digits, 0 if is_decimal or digits[1:2] in ("x", "b") else 8)
    for type in (INT, UNSIGNED, LONG, SIZE)[2 * ("l" in suffix) :]:
        allowed = "u" not in suffix if type.ir.is_signed else "u" in suffix or not is_decimal
        if (allowed or type is SIZE) and value <= np.iinfo(type.ir.dtype).max:
            return Value(type, constant(type.ir, value))
    raise CError(f"{text} does not fit in 64 bits.")

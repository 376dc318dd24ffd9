"""Random descriptors, values and fields, against one program that gfortran has built."""

import math
import random
import struct
import subprocess

import pytest

from fortran_statements import VARIABLES, Program, built, declarations, needs_gfortran
from seeds import seeds
from simphi.libc.fortran.items import IoItem

pytestmark = [needs_gfortran, pytest.mark.random]

CASES = 1500
NAMES = ("i1", "i2", "i", "i8", "x", "d", "c", "z", "p", "s")
INTEGERS, REALS = NAMES[:4], ("x", "d")

# The statements for each action, on the variable {0} and with the format or the input in `line`.
ACTIONS = {
    "w": "write(*, line, iostat=ios) {0}\nwrite(*, '(i0)') ios",
    "l": "write(*, *) {0}",
    "r": "read(msg, line, iostat=ios) {0}\nwrite(*, *) ios, {0}",
    "s": "read(msg, *, iostat=ios) {0}\nwrite(*, *) ios, {0}",
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    branches = "".join(
        f"case ('{action}{name}')\n{name} = transfer(bits, {name})\n{text.format(name)}\n"
        for action, text in ACTIONS.items()
        for name in NAMES
    )
    text = f"""{declarations()}
        character :: key * 3, bits * 16
        open(10, file='cases', access='stream')
        do
        read(10, end=9) key, bits, line, msg
        select case (key)
        {branches} end select
        write(*, '(a)') '#'
        end do
        9 end
    """
    return built(tmp_path_factory.mktemp("oracle"), text)


def compare(oracle, folder, cases):
    """Each case is an action, a variable, its value, a format and a text."""
    program, records, ours = Program(folder), b"", []
    for action, name, value, form, text in cases:
        data = IoItem(*VARIABLES[name][:2]).packed(value)
        form, text = form.encode().ljust(60), text.encode().ljust(100)
        records += (action + name).encode().ljust(3) + data.ljust(16) + form + text
        for target, own in ((name, data), ("line", form), ("msg", text)):
            program.write(program.places[target], own)
        program.printed.clear()
        ours.append(program.run(ACTIONS[action].format(name)))
    (folder / "cases").write_bytes(records)
    ran = subprocess.run([oracle], cwd=folder, capture_output=True, check=True)
    theirs = ran.stdout.decode("latin-1").split("#\n")[:-1]
    assert [x for x in zip(cases, ours, theirs, strict=True) if x[1] != x[2]][:20] == []


def real(rng, name):
    size, digits = rng.randint(-6, 10), rng.randint(1, 9)
    code = "<f" if name in ("x", "c") else "<d"
    return rng.choice((1, -1)) * rng.choice(
        (
            rng.random() * 10**size,
            rng.random() * 10 ** rng.randint(-2, 3),
            rng.randint(0, 2000) / 16,
            10.0**size,
            (1 - 0.5 / 10**digits) * 10**size,
            (1 - rng.random() / 10**digits) * 10**size,
            struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0],
            rng.choice((0.0, 0.0, math.inf, math.nan)),
        )
    )


def value_of(rng, name):
    type, kind, _ = VARIABLES[name]
    if type == "i":
        return rng.choice((0, rng.randint(-120, 120), rng.getrandbits(8 * kind)))
    if type in "rc":
        return real(rng, name) if type == "r" else complex(real(rng, name), real(rng, name))
    return rng.randint(0, 1) if type == "l" else "a b'c\"defghi"[: rng.randint(0, 12)]


def real_descriptor(rng):
    name, digits = rng.choice(("f", "f", "e", "es", "en", "d", "g", "g")), rng.randint(0, 12)
    width = rng.choice((0, rng.randint(1, 12), digits + rng.randint(1, 12), 30))
    exponent = f"e{rng.randint(1, 4)}" * (name not in "fd" and width > 0 and rng.random() < 0.3)
    scale = f"{rng.randint(-3, 4)}p," * (rng.random() < 0.3)
    digits = max(digits, int(name == "g"))
    return "g0" if rng.random() < 0.05 else f"{scale}{name}{width}.{digits}{exponent}"


def is_near_a_power_of_ten(value):
    return any(f"{abs(x):.4e}".startswith("1.0000") for x in (value.real, value.imag))


def descriptor(rng, name):
    width = rng.randint(1, 24)
    if name in INTEGERS:
        least = rng.choice(("", "", ".0", f".{rng.randint(0, width)}"))
        return rng.choice(
            ("g0", f"g{width}.3", *(x + f"{rng.choice((0, width))}{least}" for x in "iiiboz"))
        )
    if name in ("p", "s"):
        return rng.choice(("g0", f"g{width}.2", f"{'l' if name == 'p' else 'a'}{width}"))
    return real_descriptor(rng)


def numeral(rng, name):
    def digits(most):
        return "".join(rng.choices("0123456789", k=rng.randint(1, most)))

    if name == "p":
        return rng.choice(("t", "F", ".true.", ".False.", "Tuesday", "x", "1"))
    text = rng.choice(("", "", "-", "+")) + digits(rng.choice((2, 5, 20)))
    if name in REALS:
        text += rng.choice(("", ".", f".{digits(12)}"))
        text += rng.choice(("", "", *(x + digits(2) for x in ("e", "E-", "d+", "D", "-", "+"))))
        text = rng.choice((text,) * 30 + ("inf", "-Infinity", "NaN", ".5", "-.5e1"))
    return text + "x" * (rng.random() < 0.03 and len(text) < 3)


@pytest.mark.parametrize("seed", seeds(2))
def test_output(oracle, tmp_path, seed):
    rng, cases = random.Random(seed), []
    for name in rng.choices(NAMES + REALS * 6, k=CASES):
        form = f"({rng.choice(('', '', 'sp,'))}{descriptor(rng, name)},'|')"
        value = value_of(rng, name)
        if "en" not in form or not is_near_a_power_of_ten(value):  # there gfortran loses a digit
            cases.append((rng.choice("wwwl"), name, value, form, ""))
    compare(oracle, tmp_path, cases)


@pytest.mark.parametrize("seed", seeds(2))
def test_input(oracle, tmp_path, seed):
    rng, cases = random.Random(seed), []
    for name in rng.choices((*INTEGERS, *REALS * 3, "p"), k=CASES):
        text = " " * rng.randint(0, 3) + numeral(rng, name)
        width, mode = len(text) + rng.randint(0, 1), rng.choice(("", "", "bn,", "bz,"))
        edit = f"{rng.choice('iiigz')}{width}.1" if name in INTEGERS else f"l{width}"
        if name in REALS:
            edit = f"{rng.choice((0, 0, 2, -1))}p,{rng.choice('fedg')}{width}.{rng.randint(1, 5)}"
        cases.append((rng.choice("rrs"), name, value_of(rng, name), f"({mode}{edit})", text))
    compare(oracle, tmp_path, cases)

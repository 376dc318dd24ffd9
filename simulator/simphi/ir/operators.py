"""The operators of `Op` nodes.

Operands have the type of the result unless noted. Integers wrap around, and floating point is
IEEE 754 with no fusing or reordering. Vectors have only the operators of `simphi.intrinsics`.
"""

ARITHMETIC = frozenset(
    {
        "add",  # also pointer + int64
        "sub",
        "mul",
        "div",  # floats only
        "floordiv",  # rounds down, as in Python; an integer divisor of 0 is a fault
        "mod",  # has the sign of the divisor; an integer divisor of 0 is a fault
        "quot",  # integers only; rounds towards 0, as in C; a divisor of 0 is a fault
        "rem",  # what "quot" leaves
        "powi",  # the exponent is an int64
        "neg",
        "abs",
        "min",  # b if b < a else a
        "max",  # b if b > a else a
    }
)
DIVISIONS = frozenset({"div", "floordiv", "mod", "quot", "rem", "trips"})  # by the last operand
BITWISE = frozenset({"and", "or", "xor", "not", "shl", "shr"})  # the first four also on bool
BIT_COUNTS = frozenset({"popcount", "clz", "ctz", "bswap"})  # as gcc's built-ins of these names

# Two operands of one type give a bool. Only "ne" holds for a NaN.
COMPARISONS = frozenset({"lt", "le", "gt", "ge", "eq", "ne"})

# Float functions named as in C. These have one right answer...
EXACT_FUNCTIONS = frozenset({"sqrt", "floor", "ceil", "trunc", "rint", "copysign", "fmod"})
# ...and these may differ in their last bits between math libraries.
LIBRARY_FUNCTIONS = frozenset(
    {"exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "cbrt", "hypot"}
    | {"sin", "cos", "tan", "asin", "acos", "atan", "atan2"}
    | {"sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "tgamma", "lgamma"}
)

OTHERS = frozenset(
    {
        "cast",  # from any type; to bool it is `x != 0`
        "select",  # (bool, a, b); both a and b are evaluated
        "trips",  # (start, stop, step): the length of that range; a step of 0 is a fault
        "index",  # (index, extent): wrapped and checked as a `Subscript` is
        "apart",  # (pointer, pointer): whether they point into different allocations
    }
)

# Calls of numba's runtime, in Python kernels. Each is all that an `Assign` evaluates, and is never
# shared, moved or left out. A generator is 0 for `np.random`, and 1 for `random`.
ALLOCATIONS = frozenset(
    {
        "allocate",  # (pointer, bytes): makes room in one of the kernel's `made` blocks
        "reuse",  # the same, for an array that advice takes to be made once, so that it is free
    }
)
DRAWS = frozenset(
    {
        "seed",  # (generator, seed)
        "draw",  # (generator): its next 32 bits, as an int64
        "draw_normal",  # (generator): a float64 of the standard normal distribution
    }
)
EFFECTS = ALLOCATIONS | DRAWS

ALL = ARITHMETIC | BITWISE | BIT_COUNTS | COMPARISONS | EXACT_FUNCTIONS | LIBRARY_FUNCTIONS | OTHERS
ALL |= EFFECTS


def is_intrinsic(operator: str) -> bool:
    return operator.startswith("_")

"""Seeded Fortran programs of loops and array statements, whose output is defined exactly.

A program has integer and real(8) arrays of rank 1 to 3 with random bounds, static or allocatable.
Some of its statements stand in the main program. The others stand in an internal subroutine that
gets strided sections of the arrays as assumed-shape dummies with other lower bounds. After every
few statements it prints a position-weighted checksum of each array.

Subscripts stay in bounds because the writer knows every array's bounds and the range of every
loop counter. An expression is written for a given shape, and its operands are random sections of
that shape, most often of the array being assigned, so the two sides tend to overlap.

Arithmetic stays exact because every value is reduced by `modulo` before it is stored. Integers
are then below 100 in size, and reals are halves below 32. A product has one small factor, and
expressions are shallow, so nothing overflows and the order of a sum does not matter.
"""

import math
import random
from dataclasses import dataclass

INTEGER, REAL = "integer", "real(8)"
LONGEST = 7  # the extent of the longest section, so that most shapes fit in several arrays
WIDTH = 96


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    bounds: tuple[range, ...]
    allocatable: bool = False

    @property
    def shape(self):
        return tuple(map(len, self.bounds))

    def declaration(self):
        if self.allocatable:
            return f"{self.type}, allocatable :: {self.name}({listed(':' for _ in self.bounds)})"
        return f"{self.type} :: {self.with_bounds()}"

    def with_bounds(self):
        return f"{self.name}({listed(f'{b[0]}:{b[-1]}' for b in self.bounds)})"

    def places_for(self, shape):
        """Every increasing choice of dimensions that has room for the shape."""
        choices = [()]
        for extent in shape:
            choices = [
                (*chosen, d)
                for chosen in choices
                for d in range(chosen[-1] + 1 if chosen else 0, len(self.bounds))
                if self.shape[d] >= extent
            ]
        return choices


def listed(items):
    return ", ".join(map(str, items))


def plus(text, number):
    return f"{text} {'-' if number < 0 else '+'} {abs(number)}" if number else text


def indented(lines):
    return [f"  {line}" for line in lines]


def continued(line):
    """The line, broken at blanks into continuation lines."""
    pieces = []
    while len(line) > WIDTH:
        cut = line.rindex(" ", 0, WIDTH)
        pieces.append(line[:cut] + " &")
        line = " " * 8 + line[cut:]
    return "\n".join([*pieces, line])


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choice, self.between = self.random.choice, self.random.randint
        self.arrays = []
        self.counters = {}  # the range that holds the values of each enclosing loop's counter
        self.loops = []  # the names of the enclosing DO loops
        self.target = None  # the array being assigned, which operands favour
        self.named = 0

    def sometimes(self, share):
        return self.random.random() < share

    # Subscripts and sections

    def index(self, bounds):
        """A scalar within the bounds."""
        if self.counters and self.sometimes(0.85):
            name, span = self.choice(list(self.counters.items()))
            room = len(bounds) - len(span)
            if room < 0:
                return plus(f"modulo({name}, {len(bounds)})", bounds[0])
            first = bounds[0] + self.between(0, room)
            if self.sometimes(0.2):
                return plus(f"-{name}", first + span[-1])
            return plus(name, first - span[0])
        if self.sometimes(0.2):
            return plus(f"modulo({self.choice('mn')}, {len(bounds)})", bounds[0])
        return str(self.choice(bounds))

    def stride(self, bounds, extent):
        """A random progression of `extent` subscripts within the bounds."""
        steps = [s for s in (1, 1, 1, -1, 2, -2, 3) if abs(s) * (extent - 1) < len(bounds)]
        step = self.choice(steps)
        reach = abs(step) * (extent - 1)
        low = self.between(bounds[0], bounds[-1] - reach)
        return range(low, low + reach + 1, abs(step))[:: 1 if step > 0 else -1]

    def triplet(self, bounds, extent):
        if extent == 0:
            return f"{bounds[-1]}:{bounds[-1] - 1}"
        if extent < len(bounds) and self.sometimes(0.2):
            first = self.index(bounds[: len(bounds) - extent + 1])
            return f"{first}:{plus(first, extent - 1)}"
        return self.written(self.stride(bounds, extent), bounds)

    def written(self, chosen, bounds):
        first = "" if chosen[0] == bounds[0] else chosen[0]
        last = "" if chosen[-1] == bounds[-1] else chosen[-1]
        return f"{first}:{last}" + f":{chosen.step}" * (chosen.step != 1)

    def vector(self, bounds, extent, distinct):
        if distinct or self.sometimes(0.4):
            return f"[{listed(self.random.sample(bounds, extent))}]"
        return plus(f"modulo({self.section(INTEGER, (extent,))}, {len(bounds)})", bounds[0])

    def part(self, array, shape, assigned=False):
        """An element or a section of the array."""
        if shape == array.shape and self.sometimes(0.6):
            return array.name
        extents = dict(zip(self.choice(array.places_for(shape)), shape, strict=True))

        def subscript(d, bounds):
            if d not in extents:
                return self.index(bounds)
            if extents[d] and self.sometimes(0.08):
                return self.vector(bounds, extents[d], assigned)
            return self.triplet(bounds, extents[d])

        return f"{array.name}({listed(subscript(*each) for each in enumerate(array.bounds))})"

    def section(self, type, shape):
        """Stored values of the type and shape."""
        roomy = [array for array in self.arrays if array.places_for(shape)]
        fitting = [array for array in roomy if array.type == type]
        if self.target in fitting and self.sometimes(0.6):
            return self.part(self.target, shape)
        if fitting:
            return self.part(self.choice(fitting), shape)
        if roomy:
            return self.converted(self.part(self.choice(roomy), shape), type)
        return self.constructor(type, shape)

    def converted(self, text, type):
        if type == REAL:
            return f"real({text}, 8)"
        return f"{self.choice(['int', 'nint', 'floor', 'ceiling'])}({text})"

    def constructor(self, type, shape):
        # Never a constant: gfortran 12 loses the rank when it folds a merge of constant arrays.
        value = f"modulo(q * q * {self.between(1, 9)} + q * {self.between(1, 30)} + m, 61) - 30"
        value = f"({value}) * 0.5d0" if type == REAL else value
        values = f"[({value}, q = 1, {math.prod(shape)})]"
        return values if len(shape) == 1 else f"reshape({values}, [{listed(shape)}])"

    def shape_within(self, array):
        if self.sometimes(0.15) and max(array.shape) <= LONGEST:
            return array.shape
        rank = self.between(1, len(array.shape))
        dimensions = sorted(self.random.sample(range(len(array.shape)), rank))
        return tuple(self.between(2, min(array.shape[d], LONGEST)) for d in dimensions)

    # Expressions. The shape of a scalar is ().

    def scalar(self, type):
        if type == REAL:
            return self.choice(["0.5d0", "3d0", "(-1.5d0)", "x", self.section(REAL, ())])
        return self.choice(["1", "7", "(-3)", "m", "n", *self.counters, self.section(INTEGER, ())])

    def value(self, type, shape, depth):
        if depth <= 0:
            return self.section(type, shape) if shape or self.sometimes(0.7) else self.scalar(type)

        def same():
            return self.value(type, shape, depth - 1)

        def either():
            return same() if self.sometimes(0.75) else self.scalar(type)

        other = INTEGER if type == REAL else REAL
        forms = [
            lambda: f"({same()} + {either()})",
            lambda: f"({either()} - {same()})",
            lambda: f"({same()} * (modulo({self.value(INTEGER, shape, 0)}, 5) - 2))",
            lambda: f"{self.choice(['min', 'max'])}({same()}, {either()})",
            lambda: f"{self.choice(['abs', '(-1) * abs'])}({same()})",
            lambda: f"merge({same()}, {either()}, {self.mask(shape, depth - 1)})",
            lambda: self.converted(self.value(other, shape, depth - 1), type),
        ]
        if type == INTEGER:
            forms.append(lambda: self.choice(["({} / 3)", "mod({}, 7)"]).format(same()))
        if len(shape) < 3:
            forms += [lambda: self.reduction(type, shape, depth - 1)] * 2
        if shape:
            forms += [lambda: self.rearranged(type, shape, depth - 1)] * 5
        return self.choice(forms)()

    def mask(self, shape, depth):
        type = self.choice([INTEGER, REAL])
        a = self.value(type, shape, depth)
        relation = self.choice(["<", "<=", ">", ">=", ">", "/="])
        forms = [
            lambda: f"{a} {relation} {self.value(type, shape, 0)}",
            lambda: f"{a} {relation} {self.scalar(type)}",
            lambda: f"modulo(int({a}), {self.between(2, 3)}) == 0",
        ]
        test = self.choice(forms)()
        if self.sometimes(0.15):
            joint = self.choice([".and.", ".or.", ".neqv.", ".and. .not."])
            return f"({test} {joint} {self.mask(shape, 0)})"
        return test

    def reduction(self, type, shape, depth):
        """An array reduced along one dimension or, for a scalar, perhaps along all of them."""
        if shape or self.sometimes(0.3):
            d = self.between(0, len(shape))
            source, dim = (*shape[:d], self.between(1, 4), *shape[d:]), f", dim={d + 1}"
        else:
            source, dim = self.shape_within(self.choice(self.arrays)), ""
        names = ["sum", "sum", "maxval", "minval"]
        name = self.choice(names + ["count", "maxloc", "minloc"] * (type == INTEGER))
        if name == "count":
            return f"count({self.mask(source, depth)}{dim})"
        mask = f", mask={self.mask(source, 0)}" if self.sometimes(0.4) else ""
        of = self.choice([INTEGER, REAL]) if name.endswith("loc") else type
        call = f"{name}({self.value(of, source, depth)}{dim}{mask})"
        if name.endswith("loc") and not dim:
            return f"sum({call} * [{listed([1, 8, 64][: len(source)])}])"
        if name.endswith("val") and mask:  # huge, if the mask is false everywhere
            limit = "99d0" if type == REAL else "99"
            return f"max(-{limit}, min({limit}, {call}))"
        return call

    def rearranged(self, type, shape, depth):
        d = self.random.randrange(len(shape))
        rest = shape[:d] + shape[d + 1 :]

        def of(source):
            return self.value(type, source, depth)

        def shift():
            if self.sometimes(0.6):
                return self.between(-3, 3)
            return f"modulo({self.value(INTEGER, self.choice([(), rest]), 0)}, 7) - 3"

        def boundary():
            edge = self.value(type, self.choice([(), rest]), 0)
            return self.choice(["", f", boundary={edge}"])

        def reshaped():
            source = self.random.sample(shape, len(shape))
            order = self.random.sample(range(1, len(shape) + 1), len(shape))
            if len(shape) == 1 and shape[0] % 2 == 0:
                source = [2, shape[0] // 2]
            ordered = f", order=[{listed(order)}]" * self.sometimes(0.4)
            return f"reshape({of(tuple(source))}, [{listed(shape)}]{ordered})"

        forms = [
            lambda: f"cshift({of(shape)}, {shift()}, {d + 1})",
            lambda: f"eoshift({of(shape)}, {shift()}{boundary()}, dim={d + 1})",
            lambda: f"spread({of(rest)}, {d + 1}, {shape[d]})",
            reshaped,
        ]
        if len(shape) == 2:
            forms += [lambda: f"transpose({of(shape[::-1])})"] * 2
        return self.choice(forms)()

    def stored(self, type, shape, depth):
        """A value that is small enough to store."""
        if self.sometimes(0.15):
            return self.section(type, shape)
        value = self.value(type, shape, depth)
        return f"modulo({value}, 61d0) - 30" if type == REAL else f"modulo({value}, 199) - 99"

    # Statements, each a list of lines

    def assign(self, array, shape, depth=2):
        self.target = array
        return f"{self.part(array, shape, True)} = {self.stored(array.type, shape, depth)}"

    def array_assignment(self):
        array = self.choice(self.arrays)
        if self.sometimes(0.04):
            return [self.assign(array, (0,), 0)]
        return [self.assign(array, self.shape_within(array), self.between(1, 2))]

    def element_assignment(self):
        """An element from others of its array, which makes a dependence in a loop."""
        array = self.target = self.choice(self.arrays)
        value = f"{self.part(array, ())} + {self.value(array.type, (), self.between(0, 1))}"
        modulus = "31.5d0" if array.type == REAL else "97"
        return [f"{self.part(array, ())} = modulo({value}, {modulus})"]

    def scalar_assignment(self):
        if self.sometimes(0.3):
            return [f"x = modulo(x + {self.value(REAL, (), 1)}, 31.5d0)"]
        name = self.choice("mn")
        return [f"{name} = modulo(3 * {name} + {self.reduction(INTEGER, (), 1)}, 97)"]

    def where(self):
        array = self.target = self.choice(self.arrays)
        shape = self.shape_within(array)
        roomy = [each for each in self.arrays if each.places_for(shape)]

        def assignment():
            return self.assign(self.choice([array, self.choice(roomy)]), shape, 1)

        def single():
            return f"where ({self.mask(shape, 0)}) {assignment()}"

        def body():
            forms = [assignment, assignment, assignment, single]
            return indented(self.choice(forms)() for _ in range(self.between(1, 2)))

        if self.sometimes(0.3):
            return [single()]
        lines = [f"where ({self.mask(shape, 1)})", *body()]
        if self.sometimes(0.4):
            lines += [f"elsewhere ({self.mask(shape, 0)})", *body()]
        if self.sometimes(0.7):
            lines += ["elsewhere", *body()]
        return [*lines, "end where"]

    def forall(self):
        array = self.target = self.choice(self.arrays)
        rank = len(array.bounds)
        varying = self.random.sample(range(rank), self.between(1, rank))
        subscripts = [str(self.choice(bounds)) for bounds in array.bounds]
        outer, heading = self.counters, []
        self.counters = dict(outer)
        for d in varying:
            chosen = self.stride(array.bounds[d], self.between(2, array.shape[d]))
            subscripts[d] = name = f"f{d + 1}"
            self.counters[name] = range(min(chosen), max(chosen) + 1)
            heading.append(f"{name} = {chosen[0]}:{chosen[-1]}:{chosen.step}")
        if self.sometimes(0.4):
            heading.append(self.mask((), 0))
        place = f"{array.name}({listed(subscripts)})"
        body = [f"{place} = {self.stored(array.type, (), 1)}" for _ in range(self.between(1, 2))]
        self.counters = outer
        if len(body) == 1:
            return [f"forall ({listed(heading)}) {body[0]}"]
        return [f"forall ({listed(heading)})", *indented(body), "end forall"]

    def loop(self, depth):
        bounds = self.choice(self.choice(self.arrays).bounds)
        span = bounds[self.between(0, 1) : len(bounds) - self.between(0, 1)]
        first, last = span[0], span[-1]
        if self.sometimes(0.3):
            first = self.index(span)
        if self.sometimes(0.2):
            last = self.index(span)
        step = self.choice(["1", "1", "1", "2", "3", "(1 + modulo(m, 3))"])
        control = f"{first}, {last}" + f", {step}" * (step != "1")
        if self.sometimes(0.3):
            control = f"{last}, {first}, -{step}"
        elif self.sometimes(0.1):  # the direction is known only when the loop starts
            up = "modulo(n, 2) == 0"
            ends = [(first, last), (last, first), (step, f"-{step}")]
            control = listed(f"merge({a}, {b}, {up})" for a, b in ends)
        self.named += 1
        counter, name = "ijk"[len(self.loops)], f"loop{self.named}"
        self.counters[counter] = span
        self.loops.append(name)
        body = self.block(depth - 1)
        del self.counters[counter], self.loops[-1]
        after = [f"n = modulo(n + {counter}, 97)"] * self.sometimes(0.2)
        return [f"{name}: do {counter} = {control}", *body, f"end do {name}", *after]

    def jump(self):
        way = f"{self.choice(['exit', 'cycle', 'cycle'])} {self.choice(['', *self.loops])}"
        return [f"if (modulo({self.value(INTEGER, (), 0)}, 4) == 0) {way}".rstrip()]

    def conditional(self, depth):
        test = self.mask((), 1)
        if self.sometimes(0.25):
            shape = self.shape_within(self.choice(self.arrays))
            test = f"{self.choice(['any', 'all'])}({self.mask(shape, 0)})"
        lines = [f"if ({test}) then", *self.block(depth - 1)]
        if self.sometimes(0.25):
            lines += [f"else if ({self.mask((), 0)}) then", *self.block(depth - 1)]
        if self.sometimes(0.5):
            lines += ["else", *self.block(depth - 1)]
        return [*lines, "end if"]

    def block(self, depth):
        return indented(line for _ in range(self.between(1, 2)) for line in self.statement(depth))

    def statement(self, depth):
        forms = [self.array_assignment, self.scalar_assignment]
        if self.loops:
            forms += [self.element_assignment] * 6 + [self.jump]
        else:
            forms += [self.array_assignment] * 3 + [self.where, self.forall] * 2
        if depth > 0:
            forms += [lambda: self.loop(depth)] * 4 + [lambda: self.conditional(depth)]
        return self.choice(forms)()

    def statements(self, count):
        lines = []
        for done in range(1, count + 1):
            lines += self.statement(self.between(1, 3))
            if done % 3 == 0 or done == count:
                lines += self.checksums()
        return lines

    def checksums(self):
        def checksum(array):
            whole = array.name if array.type == INTEGER else f"nint(2 * {array.name})"
            return f"checksum([{whole}])"

        return [f"print '(*(i0, 1x))', m, n, nint(2 * x), {listed(map(checksum, self.arrays))}"]

    # The program

    def new_array(self, name, type, rank):
        low, high = [(8, 24), (4, 7), (3, 5)][rank - 1]
        bounds = tuple(self.new_bounds(self.between(low, high)) for _ in range(rank))
        return Array(name, type, bounds, allocatable=self.sometimes(0.5))

    def new_bounds(self, extent):
        first = self.choice([1, 0, self.between(-6, 6)])
        return range(first, first + extent)

    def passed(self, array):
        """An actual argument, and the dummy that receives it."""
        actual, shape = array.name, array.shape
        if self.sometimes(0.7):
            shape = tuple(self.between(max(3, extent // 3), extent) for extent in shape)
            pairs = zip(array.bounds, shape, strict=True)
            actual += f"({listed(self.written(self.stride(b, n), b) for b, n in pairs)})"
        return actual, Array(f"d{array.name}", array.type, tuple(map(self.new_bounds, shape)))

    def program(self):
        arrays = self.arrays = [
            self.new_array(f"{letter}{rank}", type, rank)
            for letter, type in (("a", INTEGER), ("r", REAL))
            for rank in (1, 2, 3)
        ]
        actuals, dummies = zip(*map(self.passed, arrays), strict=True)
        counters = "integer :: i, j, k, q, f1, f2, f3"
        main = ["implicit none", *(array.declaration() for array in arrays), counters]
        main += [f"integer :: m = {self.between(0, 96)}, n = {self.between(0, 96)}"]
        main += ["real(8) :: x = 2.5d0"]
        main += [f"allocate ({array.with_bounds()})" for array in arrays if array.allocatable]
        main += [f"{array.name} = {self.constructor(array.type, array.shape)}" for array in arrays]
        main += self.statements(self.between(6, 9))
        main += [f"call work({listed(actuals)})", *self.checksums()]
        main += self.statements(self.between(3, 6))

        # The subroutine names only its dummies, so that it never reaches an array in two ways.
        self.arrays = dummies
        work = [
            f"{d.type}, intent(inout) :: {d.name}({listed(f'{b[0]}:' for b in d.bounds)})"
            for d in dummies
        ]
        work += [counters, *self.statements(self.between(6, 10))]
        checksum = [
            "integer, intent(in) :: values(:)",
            "integer :: place",
            "checksum = 0",
            "do place = 1, size(values)",
            "  checksum = checksum + place * values(place)",
            "end do",
        ]
        internal = [f"subroutine work({listed(d.name for d in dummies)})", *indented(work)]
        internal += ["end subroutine work", "integer function checksum(values)"]
        internal += [*indented(checksum), "end function checksum"]
        lines = ["program random", *indented(main), "contains", *indented(internal), "end program"]
        return "\n".join(map(continued, lines)) + "\n"


def random_program(seed: int) -> str:
    return Writer(seed).program()

"""Random kernels and arguments, each made from a seed."""

import random
import runpy

import numpy as np

LENGTH = 400  # of each vector; indices stay well inside it
TYPES = [np.float64, np.float64, np.float32, np.int64, np.int32, np.int16, np.uint8]
RETURN = "return s, t, best, count, flag, j"
HEADER = """\
from numba import prange
def kernel(a, b, c, m, index, n, k):
    s, t, best, count, flag, j = 0, 1, 3, 0, True, 2
"""


class Writer:
    """Values stay small whole numbers, so that no order of summation changes them."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.types = TYPES
        self.pick = lambda *options: self.random.choice(options)

    def subscript(self):
        shift = self.pick(0, 0, 1, 2, 3, 7, 8, 16, 17, "k", "j")
        plain = ["i", "i", f"i + {shift}", f"i - {shift}"]
        odd = [f"2 * i + {shift}", f"3 * i - {shift}", f"n - i + {shift}", f"-i - {shift}", "k * i"]
        return self.pick(*plain * 4, *odd, f"{shift}", "index[i]", "i // 2", "i % 5", "i + j")

    def element(self):
        if self.random.random() < 0.2:
            return f"m[{self.pick('j', 'j - 1', 0, 'i % 3')}, {self.subscript()}]"
        return f"{self.pick('a', 'b', 'c')}[{self.subscript()}]"

    def value(self, depth=2):
        if depth == 0 or self.random.random() < 0.35:
            return self.pick(*(self.element() for _ in range(12)), "i", "k", "3", "t")
        x, y = self.value(depth - 1), self.value(depth - 1)
        choice = f"({x} if {self.condition()} else {y})"
        return self.pick(f"({x} + {y})", f"({x} - {y})", f"min({x}, {y})", f"abs({x} - 2)", choice)

    def condition(self):
        test = f"{self.element()} {self.pick('>', '<=', '!=')} {self.pick(2, 5, 'k')}"
        return self.pick(test, test, "i % 3 == 0", "i < n - 5", "k > 1", f"(i > 4 and {test})")

    def statement(self, depth):
        target, x = self.element(), self.value()
        stores = [f"{target} = {x} % 11", f"{target} = {self.element()}", f"{target} += 1"]
        scalars = [f"s += {x}", f"s = s - {x}", f"t = {x} % 7", "count += 1", f"count ^= int({x})"]
        scalars += [f"best = max(best, {x})", f"best = best if best < {x} else {x}"]
        scalars += [f"flag = flag and {self.condition()}"]
        lines = [self.pick(*stores * 4, *scalars)]
        if depth and self.random.random() < 0.25:
            jump = [[self.pick("continue", "continue", "break")]]
            body = self.pick(*jump, *(self.block(depth - 1) for _ in range(3)))
            lines = [f"if {self.condition()}:", *indented(body)]
            lines += self.pick([], ["else:", *indented(self.block(depth - 1))])
        return lines

    def block(self, depth):
        return [line for _ in range(self.pick(1, 1, 2, 3)) for line in self.statement(depth)]

    def nest(self):
        bounds = self.pick("n", "n", "1, n", "j, n", "3, n, 2", "n, 0, -1", "n, k, -3", "37", "j")
        lines = [f"for i in range({bounds}):", *indented(self.block(2))]
        if self.random.random() < 0.1:
            lines = ["i = 0", "while i < n:", "    i += 1", *indented(self.block(2))]
        if self.random.random() < 0.3:
            lines = [f"for j in range({self.pick('4', '1, 5', '4, 0, -1')}):", *indented(lines)]
        return lines

    def source(self):
        body = [line for _ in range(self.pick(1, 2)) for line in self.nest()]
        return HEADER + "\n".join(indented([*body, "return s, t, best, count, flag\n"]))

    def arguments(self):
        values = np.random.default_rng(self.random.getrandbits(32))

        def fresh(shape):
            return values.integers(0, 9, shape).astype(self.pick(*self.types))

        def view(base):
            start = self.pick(0, 0, 1, 2, 3, 8, 9, 17)
            return base[start :: self.pick(1, 1, 1, 1, 2)][:LENGTH][:: self.pick(1, 1, 1, 1, -1)]

        shared = fresh(3 * LENGTH)
        vectors = [view(self.pick(shared, fresh(3 * LENGTH))) for _ in range(3)]
        matrix = self.pick(fresh((5, LENGTH + 1)), fresh((LENGTH, 5)).T)
        index = values.integers(-20, 20, LENGTH)
        return *vectors, matrix, index, self.pick(0, 5, 67, 99), self.pick(-1, 0, 1, 2, 3)


class ParallelWriter(Writer):
    """One loop is a prange. No scalar races, and all arrays hold floats."""

    def __init__(self, seed):
        super().__init__(seed)
        self.types = [np.float64]

    def subscript(self):
        return self.pick("i", "i", super().subscript())

    def statement(self, depth):
        lines = super().statement(depth)
        serial = any(line.lstrip().startswith(("t =", "break")) for line in lines)
        # A minimum whose term branches is written out twice, and so is not seen as a reduction.
        serial |= any("= best if" in line and line.count(" if ") > 1 for line in lines)
        return self.statement(depth) if serial else lines

    def nest(self):
        body = indented(self.statement(1))
        rows = ["for j in prange(1, 4):", "    for i in range(3, n):", *indented(body)]
        return self.pick(rows, *[[f"for i in prange({self.pick('n', '3, n, 2')}):", *body]] * 3)


class TangledWriter(Writer):
    """One loop with near subscripts and carried scalars, which needs a transformation."""

    def subscript(self):
        near = f"i + {self.pick(0, 0, 0, 1, 1, 2, 4, -1, 'k')}"
        return self.pick(*[near] * 14, "j", "index[i]", "n - i", "5")

    def element(self):
        return f"{self.pick('a', 'b', 'c', 'm[0]', 'm[1]')}[{self.subscript()}]"

    def statement(self, depth):
        target, x, test = self.element(), self.value(1), self.condition()
        update = f"{self.pick('a', 'b', 'm[2]')}[{self.pick('index[i]', 'i // 3')}]"
        rare = f"{self.element()} + {self.element()} > 14"
        return self.pick(
            *[[f"{target} = {x} % 11"]] * 8,
            [f"t = {x} % 7"],
            [f"s += {x}"],
            [f"j += {self.pick(1, 2, 'k')}"],
            [f"{update} += 1"],
            [f"if {update} < 6:", f"    {update} = {x} % 9"],
            [f"if {test}:", *self.pick(list, reversed)(["    j += 1", f"    m[3, j] = {x} % 5"])],
            [f"if {x} {self.pick('>', '>=', '<')} best:", f"    best = {x}", "    count = i"],
            [f"if {self.pick(rare, rare, 't == 6')}:", f"    {self.pick('break', RETURN)}"],
            *[super().statement(depth)] * 2,
        )

    def source(self):
        body = [line for _ in range(self.pick(1, 2, 2, 3, 4)) for line in self.statement(1)]
        heading = f"for i in range({self.pick('1, n', '1, n', '2, n, 2', 'n, 0, -1')}):"
        return HEADER + "\n".join(indented([heading, *indented(body), f"{RETURN}\n"]))


def indented(lines):
    return [f"    {line}" for line in lines]


def random_c_loops(seed, count=8):
    """A C program of loops over pointers into one array. It prints a hash after each."""
    chance = random.Random(seed)

    def pick(*options):
        return chance.choice(options)

    def element():
        near = f"i + {pick(0, 0, 0, 1, 1, -1, 2, 4, 'k')}"
        return (
            f"{pick('a', 'a', 'b', 'c')}[{pick(*[near] * 30, '2 * i', 'j', 'at[i]', 'n - i', '3')}]"
        )

    def value():
        x, y = element(), pick(element(), element(), "t", "i")
        return pick(x, f"({x} + {y}) % 13", f"({x} > 5 ? {y} : 2)")

    def statement():
        store, test, x = f"{element()} = {value()};", f"{element()} > {pick(3, 6)}", element()
        return pick(
            *[store] * 6, f"t = {value()};", f"s += {value()};", f"j += {pick(1, 2)};",
            f"if ({test}) {store}", f"if ({test}) {store} else {element()} = 1;",
            f"if ({test}) c[j++] = {value()};", f"if ({test}) continue;", "b[at[i]] += 2;",
            f"if ({x} > top) top = {x}, place = i;", f"if ({x} == 12 && i > 20) break;",
            f"if ({x} == 11) goto end;", f"a[3] += {x};",
        )  # fmt: skip

    text, calls = "#include <stdio.h>\n#include <stdlib.h>\nint pool[3000], at[300];\n", ""
    for k in range(count):
        kind = pick("int", "int", "long", "unsigned")
        heading = pick(
            "i = 1; i < n; i++", "i = 1; i < n; i++", "i = 2; i <= n; i += 2", "i = n; i > 0; i--"
        )
        body = " ".join(statement() for _ in range(pick(1, 2, 2, 3, 4)))
        text += f"""int f{k}(int *a, int *b, int *c, int n, int k) {{
            int s = 0, t = 1, j = 2, top = 0, place = 0;
            for ({kind} {heading}) {{ {body} }}
            end: return s + 3 * t + 5 * j + 7 * top + 11 * place; }}\n"""
        for _ in range(3):
            rows = pick(*[(0, 900, 1800)] * 3, (0, 0, 900), (0, 900, 0), (0, 0, 0))
            starts = (f"pool + {row + pick(9, 9, 10, 12, 16, 25)}" for row in rows)
            calls += (
                f"fill(); show(f{k}({', '.join(starts)}, {pick(5, 67, 99)}, {pick(0, 1, 20)}));\n"
            )
    return f"""{text}
        void fill(void) {{
            for (int i = 0; i < 3000; i++) pool[i] = rand() % 12, at[i / 10] = rand() % 40; }}
        void show(unsigned h) {{
            for (int i = 0; i < 3000; i++) h = 31 * h + pool[i]; printf("%u\\n", h); }}
        int main(void) {{ {calls} return 0; }}"""


def random_kernel(writer, folder):
    """A kernel, whose source goes into the folder, and its arguments."""
    path = folder / f"kernel{writer.random.getrandbits(48)}.py"
    path.write_text(writer.source())
    return runpy.run_path(str(path))["kernel"], writer.arguments()

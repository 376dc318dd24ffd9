"""Seeded C programs whose behaviour is defined, given that signed integers wrap around."""

import itertools
import random

INTEGERS = ["signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long"]
INTEGERS += ["unsigned long", "_Bool"]
FLOATS = ["float", "double"]
LENGTH = 40


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choice = self.random.choice
        self.types = [self.choice(INTEGERS) for _ in range(6)] + FLOATS
        self.counters, self.callable, self.labels = [], [], 0

    def index(self):
        if self.counters and self.random.random() < 0.8:
            return f"{self.choice(self.counters)} + {self.random.randrange(8)}"
        return f"(unsigned)({self.integer(1)}) % {LENGTH}"

    def place(self, real):
        k = self.random.randrange(6, 8) if real else self.random.randrange(6)
        kind = self.choice(
            ["v{}", "v{}", "s.m{}", "q->m{}", "a{}[{}]", "*(p{} + {})", "r[{1}].m{0}"]
        )
        return kind.format(k, self.index() if kind.count("{") > 1 else "")

    def integer(self, depth):
        if depth <= 0:
            literal = self.choice(["0", "1", "7", "-3", "255", "40000u", "'a'", "0x7fffffff", "5L"])
            return self.choice([literal, f"v{self.random.randrange(6)}", *self.counters])
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        forms = [
            lambda: f"({a} {self.choice('+-*&|^')} {b})",
            lambda: f"({a} {self.choice(['<', '<=', '==', '!=', '>', '&&', '||'])} {b})",
            lambda: f"({a} {self.choice('/%')} (({b} & 15) + 1))",
            lambda: f"({a} {self.choice(['<<', '>>'])} ({b} & 7))",
            lambda: f"({self.choice(['-', '~', '!', f'({self.choice(INTEGERS)})'])}({a}))",
            lambda: f"({self.real(depth - 1)} < {self.real(0)} ? {a} : {b})",
            lambda: f"(int)fmin(fabs({self.real(depth - 1)}), 1e6)",
            lambda: f"({self.place(False)})",
            lambda: f"{self.choice(self.callable)}({a}, s)" if self.callable else a,
        ]
        return self.choice(forms)()

    def real(self, depth):
        if depth <= 0:
            return self.choice(["0.1f", "2.5", "-1e-3", "3.f", "v6", "v7"])
        a, b = self.real(depth - 1), self.choice([self.real, self.integer])(depth - 1)
        forms = [
            lambda: f"({a} {self.choice('+-*')} {b})",
            lambda: f"({a} / (1 + fabsf({b})))",
            lambda: f"({self.choice(FLOATS)})({b})",
            lambda: f"({self.integer(depth - 1)} ? {a} : {b})",
            lambda: f"sqrt(fabs({a}))",
            lambda: f"({self.place(True)})",
        ]
        return self.choice(forms)()

    def assignment(self):
        if self.random.random() < 0.3:  # kept small, so that nothing overflows to infinity
            return f"{self.place(True)} = fmod({self.real(2)}, 1000);"
        if self.random.random() < 0.15:
            return f"({self.place(False)}){self.choice(['++', '--'])};"
        operator = self.choice(["=", "=", "+=", "-=", "*=", "^=", "|="])
        return f"{self.place(False)} {operator} {self.integer(3)};"

    def block(self, depth):
        statements = (self.statement(depth) for _ in range(self.random.randint(1, 3)))
        return "{\n" + "\n".join(statements) + "\n}"

    def loop(self, depth):
        i, trips = f"i{len(self.counters)}", self.random.randrange(LENGTH - 8)
        heading = self.choice(
            [
                f"for (int {i} = 0; {i} < {trips}; {i}++)",
                f"for (long {i} = {trips}; {i} >= 0; {i} -= 3)",
                f"for (unsigned {i} = {trips}; {i}--;)",
            ]
        )
        self.counters.append(i)
        jump = f"if ({self.integer(1)}) {self.choice(['break', 'continue'])};"
        body = f"{{ {jump * (self.random.random() < 0.3)} {self.block(depth - 1)} }}"
        self.counters.pop()
        return f"{heading} {body}"

    def jump(self, depth):
        self.labels += 1
        label = f"skip{self.labels}"
        return f"{{ if ({self.integer(1)}) goto {label}; {self.block(depth - 1)} {label}: ; }}"

    def statement(self, depth):
        def inner():
            return self.block(depth - 1)

        forms = [
            self.assignment,
            lambda: self.loop(depth),
            lambda: self.loop(1),
            lambda: self.jump(depth),
            lambda: f"if ({self.integer(2)}) {inner()} else {inner()}",
            lambda: (
                f"switch ({self.integer(1)} & 3) "
                f"{{ case 0: {inner()} case 2: {inner()} break; default: {inner()} }}"
            ),
            lambda: self.choice(["s = *q;", f"q = &r[{self.index()}];", f"r[{self.index()}] = s;"]),
        ]
        return self.choice(forms if depth > 0 and len(self.counters) < 3 else forms[:1])()

    def program(self):
        def each(template):
            return "\n".join(template.format(k=k, type=type) for k, type in enumerate(self.types))

        text = f"#include <stdio.h>\n#include <math.h>\nstruct S {{ {each('{type} m{k};')} }};\n"
        text += f"struct S r[{LENGTH}], *q = r;\n"
        text += each(f"{{type}} a{{k}}[{LENGTH + 2}], *p{{k}} = a{{k}} + 2;") + "\n"
        own = each("{type} v{k} = {k} + x;")
        text += f"long f(int x, struct S s) {{ {own}\nreturn {self.integer(3)}; }}\n"
        self.callable.append("f")
        text += f"int main(void) {{\nint x = 3; struct S s = {{1, 2}}; {own}\n"
        filling = each("r[i].m{k} = a{k}[i] = i * 29 % 17;")
        text += f"for (int i = 0; i < {LENGTH}; i++) {{ {filling} }}\n"
        text += "\n".join(self.statement(2) for _ in range(6))
        for k, type in enumerate(self.types):
            form, cast = ("%.17g", "double") if type in FLOATS else ("%ld", "long")
            text += f'\nprintf("{form} {form}\\n", ({cast})v{k}, ({cast})s.m{k});'
            values = f"({cast})a{k}[i], ({cast})r[i].m{k}"
            text += f'\nfor (int i = 0; i < {LENGTH}; i++) printf("{form} {form} ", {values});'
        return text + "\n}\n"


def tangled(seed):
    """A program whose jumps go anywhere, among bit-fields. Every jump and loop uses up fuel."""
    chance, labels, cases = random.Random(seed), iter(range(6)), itertools.count()

    def statement(depth, loops, in_switch):
        kind = chance.randrange(10 if depth < 4 else 4)
        test = f"(h >> {chance.randrange(9)}) % {chance.randint(2, 3)}"

        def body(loops=loops, in_switch=in_switch):
            parts = (statement(depth + 1, loops, in_switch) for _ in range(chance.randint(1, 3)))
            return chance.choice(["{ %s }", "{ %s }", "if (1) { %s }"]) % " ".join(parts)

        if kind < 2:
            field = f"bits.{chance.choice('abc')} {chance.choice(['+=', '^=', '='])} h"
            text = f"h = h * 31 + {chance.randrange(99)} + ({field});"
        elif kind == 2:
            text = f"if (fuel-- > 0 && {test}) goto L{chance.randrange(6)};"
        elif kind == 3:
            ways = ["h++;", *["break;"] * (loops or in_switch), *["continue;"] * loops]
            text = f"if ({test}) {chance.choice(ways)}"
        elif kind < 6:
            text = f"if ({test}) {{ {body()} }} else {body()}"
        elif kind == 6:
            text = f"for (i[{depth}] = 0; i[{depth}] < 3 && fuel-- > 0; i[{depth}]++) {body(True)}"
        elif kind == 7:
            text = f"do {body(True)} while (fuel-- > 0 && {test});"
        elif kind == 8:
            text = f"while ({test} && fuel-- > 0) {body(True)}"
        else:
            text = f"switch (h % 7) {{ {body(in_switch=True)} default: {body(in_switch=True)} }}"
        if in_switch and chance.random() < 0.4:
            text = f"case {next(cases)}: {text}"
        label = next(labels, None) if chance.random() < 0.2 else None
        return text if label is None else f"L{label}: {text}"

    lines = [statement(0, False, False) for _ in range(6)] + [f"L{k}: h += {k};" for k in labels]
    return "\n".join(
        [
            "#include <stdio.h>\nstruct { unsigned a : 5; int b : 11; long c : 20; } bits;",
            "int run(unsigned h) { int fuel = 60, i[4] = {0};",
            *lines,
            "return h; }",
            'int main(void) { for (int k = 0; k < 20; k++) printf("%d ", run(k * 977)); }',
        ]
    )

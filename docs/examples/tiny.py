"""A complete front end for Tiny, the example language of docs/front-ends.md.

Tiny borrows Python's syntax, so `ast` is its parser. `TinyUnit` walks that tree and emits IR
through the shared lowering. Run a program with `python tiny.py FILE`.
"""

import ast
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from simphi.diagnostics import InputError, Position
from simphi.frontend.lowering import conversions, functions, operators, places
from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.image import ImageBuilder
from simphi.frontend.lowering.problems import Problems, SourceError
from simphi.frontend.lowering.types import BYTES, DOUBLE, INT, LONG, Array, DataType
from simphi.frontend.lowering.values import NOTHING, Frame, Place, Value, integer, number
from simphi.ir.constructs import Parallel
from simphi.ir.nodes import Call, Directives, Loop
from simphi.ir.program import Global, Image
from simphi.ir.types import Type
from simphi.report.summary import summary
from simphi.result.record import Result
from simphi.runs.edit import Edit
from simphi.runs.simulator import Simulator
from simphi.scenario.draft import read_scenario
from simphi.sweeps.study import Study

OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}


def invalid(message: str) -> SourceError:
    return SourceError(message, "invalid-tiny")


class TinyUnit(Context):
    """The translation of one file."""

    def library(self, name: str, values: Sequence[Value], result: DataType) -> Value:
        """Tiny calls only `printf`, which simphi serves itself, and ignores its result."""
        self.service(name, *(value.expr for value in values))
        return NOTHING

    def place(self, node: ast.expr) -> Place:
        match node:
            case ast.Name(name):
                return self.named(name, is_array=False)
            case ast.Subscript(ast.Name(name), subscript):
                first = self.named(name, is_array=True).pointer
                index = conversions.index(self, self.value(subscript))
                pointer = places.moved(self, first, index, places.size_of(self, DOUBLE))
                return Place(DOUBLE, pointer, ast.unparse(node))
        raise invalid(f"Tiny has no expression like {ast.unparse(node)}.")

    def named(self, name: str, is_array: bool) -> Place:
        symbol = self.lookup(name)
        if symbol is None or isinstance(symbol.type, Array) != is_array:
            raise invalid(f"There is no {'array' if is_array else 'number'} '{name}'.")
        return places.of_symbol(self, symbol)

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(int() | float() as literal):
                return number(LONG if isinstance(literal, int) else DOUBLE, literal)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                sign = OPERATORS[type(operator)]
                return operators.binary(self, sign, self.value(left), self.value(right))
        return places.load(self, self.place(node))

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            with self.at(Position(self.file, node.lineno)):  # records an error, and goes on
                self.statement(node)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("array"), [ast.Constant(int(n))])):
                self.new_array(name, n)
            case ast.Assign([target], expression):
                value = self.value(expression)
                if isinstance(target, ast.Name) and not self.lookup(target.id):
                    self.declare(places.new_variable(self, target.id, DOUBLE, key=target.id))
                places.store(self, self.place(target), value)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [count]), body, []):
                self.loop(name, count, body, Directives())
            case ast.For(ast.Name(name), ast.Call(ast.Name("prange"), [count]), body, []):
                self.parallel_loop(name, count, body)
            case ast.Expr(ast.Call(ast.Name("print"), [expression], [])):
                self.print(self.value(expression))
            case _:
                raise invalid("Tiny has no such statement.")

    def new_array(self, name: str, length: int) -> None:
        link = self.image.new_link(name)
        symbol = self.image.symbol(link, name, Array(DOUBLE, length), self.position)
        self.image.globals[link] = Global(link, name, 8 * length, self.position)
        self.scopes[-1][name] = symbol

    def loop(self, name: str, count: ast.expr, body: list[ast.stmt], hints: Directives) -> None:
        zero, one, index = integer(0), integer(1), self.variable(Type.I64)
        stop = conversions.index(self, self.value(count), "A loop's length")
        trips = self.pinned(self.op("trips", zero, stop, one))
        with self.nested() as block, self.scope():
            counter = self.declare(places.new_variable(self, name, LONG, key=name))
            places.store(self, places.of_symbol(self, counter), Value(LONG, index))
            self.statements(body)
        self.emit(Loop(index, zero, one, trips, tuple(block), hints, "main", self.position))

    def parallel_loop(self, name: str, count: ast.expr, body: list[ast.stmt]) -> None:
        """The loop becomes a function of its own, which each thread of a team calls."""
        shared, default_threads = Directives(parallel=True), integer(0)
        outlined, arguments = functions.outline(
            self, "parallel", lambda: self.loop(name, count, body, shared)
        )
        self.emit(Call(Parallel(outlined), (default_threads, *arguments), None, self.position))

    def print(self, value: Value) -> None:
        layout = Value(BYTES, self.string(b"%.17g\n"))
        self.library("printf", [layout, conversions.converted(self, value, DOUBLE)], INT)


def translate(path: Path) -> Image:
    """The file's statements become `main`. It raises `InputError` with all the errors in it."""
    problems = Problems()
    try:
        tree = ast.parse(path.read_text())
    except SyntaxError as error:
        raise problems.stop("invalid-tiny", Position(str(path), error.lineno), error.msg) from None
    builder = ImageBuilder(problems, {})
    unit = TinyUnit(builder, str(path))
    with unit.inside(Frame("main", "main")) as frame, unit.at(Position(str(path), 1)):
        parameters, result = functions.start(unit, INT)
        unit.statements(tree.body)
        places.store(unit, frame.result, number(INT, 0))
        functions.finish(unit, parameters, result)
    if problems.errors:
        raise problems.refusal()
    return builder.image()


def run(path: Path, **settings: object) -> Result:
    """Tiny is not registered with simphi, so its image replaces that of an empty C program."""

    class Replacement(Edit):
        def image(self, image: Image) -> Image:
            return translate(path)

    with TemporaryDirectory() as folder:
        stub = Path(folder, f"{path.name}.c")
        stub.write_text("int main(void) { return 0; }\n")
        scenario = Study(read_scenario({"workload": str(stub), **settings})).single()
        return Simulator(edit=Replacement()).run(scenario)


if __name__ == "__main__":
    try:
        print(summary(run(Path(sys.argv[1]))))
    except InputError as refused:
        sys.exit(str(refused))

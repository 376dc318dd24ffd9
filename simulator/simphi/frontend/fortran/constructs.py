"""Adds what is Fortran's own to a directive, before the shared code translates it.

The counters of loops are private without a clause, a `/block/` stands for its variables, and
`workshare` and `assume_aligned` exist only here.
"""

from dataclasses import replace

from simphi.frontend.directives import constructs, worksharing
from simphi.frontend.directives import hints as loop_hints
from simphi.frontend.directives.directive import Clause, Directive
from simphi.frontend.fortran import scalars, syntax
from simphi.frontend.fortran.intrinsics.inquiries import location
from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.fortran.syntax import Name, Node
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.lowering.problems import bad_pragma
from simphi.frontend.lowering.types import BYTES
from simphi.frontend.lowering.values import THREAD_LOCAL, Value
from simphi.ir import walk
from simphi.ir.failures import Failure
from simphi.ir.nodes import Block, Call, Directives, If, Loop

_SHARING = ("shared", "private", "firstprivate", "lastprivate", "reduction", "linear", "copyin")
_SHARED = Directives(parallel=True)
_WITH_OWN_COUNTERS = {"parallel", "task", "taskloop", "teams"}


def translate(cx: Unit, node: Directive, hints: Directives) -> None:
    node = replace(node, clauses=[replace(x, items=_expanded(cx, x.items)) for x in node.clauses])
    if node.words[0] in ("assume", "assume_aligned"):
        _assume(cx, node)
    elif node.words == ("omp", "workshare"):
        _workshare(cx, node)
    elif node.words[-1] == "workshare":
        inner = Directive(("omp", "workshare"), [], node.position, node.statement)
        translate(cx, replace(node, words=node.words[:-1], statement=inner), hints)
    else:
        if _WITH_OWN_COUNTERS.intersection(node.words):
            _add_private(cx, node)
        constructs.translate(cx, node, hints)


def _expanded(cx: Unit, items: list[Node]) -> list[Node]:
    found: list[Node] = []
    for item in items:
        if isinstance(item, Name) and item.name.startswith("/"):
            found += (Name(x.name) for x in common_block(cx.names, item.name.strip("/")))
        else:
            found.append(item)
    return found


def common_block(scope: Scope | None, name: str) -> list[Entity]:
    while scope and name not in scope.commons:
        scope = scope.host
    if not scope:
        raise bad_pragma(f"There is no common block /{name}/ here.")
    return scope.commons[name]


def counters(node: object) -> list[str]:
    """Of its `do` loops, and of those that input and output imply."""
    loops = (x for x in syntax.walk(node) if isinstance(x, syntax.Do | syntax.ImpliedDo))
    return list(dict.fromkeys(x.range.counter.name for x in loops if x.range))


def _add_private(cx: Unit, node: Directive) -> None:
    """`default(private)` and `default(firstprivate)` become lists too."""
    listed, default = set(syntax.names_in(node.items(*_SHARING))), node.get("default")
    kinds = dict.fromkeys(counters(node.statement), "private")
    if default and default.word in ("private", "firstprivate"):
        kinds = dict.fromkeys(syntax.names_in(node.statement), default.word) | kinds
    for name, kind in kinds.items():
        entity = cx.names.find(name)
        is_variable = (
            isinstance(entity, Entity) and entity.is_variable and not entity.has(THREAD_LOCAL)
        )
        if is_variable and name not in listed and entity not in cx.bound:
            node.clauses.append(Clause(kind, items=[Name(name)]))


def _assume(cx: Unit, node: Directive) -> None:
    for first, *others in (clause.items for clause in node.clauses):
        if node.words[0] == "assume":
            cx.require(cx.condition(first), Failure.ASSUMPTION)
        elif len(others) == 1:
            pointer = Value(BYTES, location(cx, cx.designated(first)))
            loop_hints.promise_aligned(cx, pointer, scalars.index_of(cx, others[0]))
        else:
            raise bad_pragma("Write it as in `!dir$ assume_aligned a:64`.")


def _workshare(cx: Unit, node: Directive) -> None:
    """The team shares a statement that is one nest of loops. One thread runs any other."""
    items = node.statement.body
    for item in items:
        clauses = node.all("nowait") if item is items[-1] else []
        single = Directive(("omp", "single"), clauses, item.position, item)
        with cx.inside(cx.scratch()) as trial:
            if isinstance(item, syntax.Assignment | syntax.Where | syntax.Forall):
                cx.statement(item, _SHARED)
        before, last = tuple(trial.block[:-1]), next(reversed(trial.block), None)
        if isinstance(last, Loop) and last.directives.parallel and not walk.loops(before):
            _share(cx, item, any(walk.calls((x,)) for x in before if isinstance(x, If)))
            worksharing.end(cx, single)
            continue
        if walk.loops(tuple(trial.block)):
            message = "This statement needs more than one loop nest, so one thread runs it."
            cx.note("serial-workshare", message, item.position)
        cx.statement(single)


def _share(cx: Unit, item: syntax.Item, may_allocate: bool) -> None:
    """Every thread runs what precedes the loops. If that may allocate, one does so first."""
    if may_allocate:
        with cx.nested() as first:
            cx.statement(item, _SHARED)
        cx.emit(If(worksharing.is_master(cx), tuple(first[:-1]), (), cx.position))
        worksharing.barrier(cx)
    with cx.nested() as own:
        cx.statement(item, _SHARED)
    cx.emit(*own[:-1])
    if _reads_early(tuple(own[:-1])):
        worksharing.barrier(cx)
    cx.emit(*own[-1:])


def _reads_early(before: Block) -> bool:
    """Whether an element may be read before the loops, as in `a = a / a(1)` or `a = a / f(a)`."""
    elements = (x.address.bounds or "(" in x.address.text for x in walk.accesses(before))
    return any(elements) or any(isinstance(x, Call) for x in before)

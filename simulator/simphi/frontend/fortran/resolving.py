"""Completes the scopes once all the files are read.

It finds the modules that they use, declares the names that are typed implicitly, tells procedures
and statement functions from arrays, and decides which variables are static.
"""

from collections.abc import Iterable, Iterator
from importlib.resources import files

from simphi.diagnostics import Position
from simphi.frontend.fortran import syntax
from simphi.frontend.fortran.constructs import common_block
from simphi.frontend.fortran.intrinsics import FUNCTIONS
from simphi.frontend.fortran.parsing.reading import read_text
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.reach import used_names
from simphi.frontend.fortran.scopes import PROCEDURES, DirectiveMark, Entity, Scope
from simphi.frontend.fortran.storage import STATIC
from simphi.frontend.fortran.syntax import Assignment, Name, Reference, Triplet
from simphi.frontend.lowering.problems import Problems, SourceError
from simphi.frontend.lowering.values import ON_CARDS, THREAD_LOCAL
from simphi.ir.program import LIBRARY_FILE

# Modules that only declare routines, which simphi knows without being told
_EMPTY_MODULES = {"ifport", "ifcore", "dfport", "mkl_service", "ieee_arithmetic", "ieee_exceptions"}
_SAME_MODULES = {"omp_lib_kinds": "omp_lib"}


def own_module(name: str, problems: Problems) -> Scope | None:
    """One of simphi's."""
    source = files(__package__) / "modules" / f"{_SAME_MODULES.get(name, name)}.f90"
    if name in _EMPTY_MODULES:
        return Scope("module", name, Position(LIBRARY_FILE))
    return (
        read_text(source.read_text("utf-8"), LIBRARY_FILE, problems)[0]
        if source.is_file()
        else None
    )


def resolve(units: list[Scope], problems: Problems) -> None:
    modules: dict[str, Scope] = {}
    for unit in (x for x in units if x.kind == "module"):
        if (first := modules.setdefault(unit.name, unit)) is not unit:
            problems.add(
                invalid(f"'{unit.name}' is defined already, at {first.position}."), unit.position
            )
    scopes = [scope for unit in units for scope in unit.inner()]
    for scope in scopes:
        _find_modules(scope, modules, problems)
    for module in modules.values():
        _check_circle(module, [], problems)
    if problems.errors:
        raise problems.refusal()
    for scope in sorted(scopes, key=lambda x: x.kind != "module"):
        _complete(scope)
    for scope in scopes:
        for mark in scope.marks:
            try:
                _apply(scope, mark, units)
            except SourceError as error:
                problems.add(error, mark.position)
    for scope in scopes:
        _mark_static(scope)
        _open_ends(scope)


def _find_modules(scope: Scope, modules: dict[str, Scope], problems: Problems) -> None:
    for use in scope.uses:
        if module := modules.get(use.module) or own_module(use.module, problems):
            modules[use.module] = scope.modules[use.module] = module
        elif use.module.startswith("mpi"):
            problems.add(unsupported("MPI in Fortran"), use.position)
        else:
            message = f"No source file defines the module '{use.module}'. List its file too."
            problems.add(SourceError(message, "missing-module"), use.position)


def _check_circle(module: Scope, path: list[Scope], problems: Problems) -> None:
    if module in path:
        message = f"The module '{module.name}' uses itself, by way of '{path[-1].name}'."
        raise problems.stop("invalid-fortran", module.position, message)
    if "checked" not in module.attributes:
        for used in module.modules.values():
            _check_circle(used, [*path, module], problems)
        module.attributes.add("checked")


def _is_callable(entity: Entity, node: Reference) -> bool:
    is_substring = len(node.arguments) == 1 and isinstance(node.arguments[0], Triplet)
    return entity.is_variable and not (
        entity.rank or is_substring or entity.is_result or entity.is_dynamic
    )


def _complete(scope: Scope) -> None:
    for entity in scope.entities.values():
        entity.attributes |= {"declared external"} if entity.has("external") else set()
        if entity.name in scope.scopes and scope.scopes[entity.name].kind in PROCEDURES:
            entity.attributes.add("external")
    while scope.body and _take_statement_function(scope, scope.body[0]):
        del scope.body[0]
    declared = [(x.spec, x.dimensions, x.initializer) for x in scope.entities.values()]
    data = [(x.objects, x.values) for x in scope.data] + [x for x, _ in scope.equivalences]
    nodes = list(_own_nodes([declared, data, scope.body]))
    called = {x.name for x in nodes if isinstance(x, syntax.Call)}
    for node in nodes:
        if isinstance(node, Reference) and isinstance(node.base, Name):
            named = scope.find(node.base.name)
            if not named or (isinstance(named, Entity) and _is_callable(named, node)):
                called.add(node.base.name)
    for entity in (x for x in map(scope.find, called) if isinstance(x, Entity)):
        if (
            entity.is_variable
            and not entity.rank
            and entity.scope.kind != "module"
            and not entity.is_result
        ):
            entity.attributes.add("external")
            entity.attributes |= {"declared external"} if entity.is_dummy else set()
    names = [x.name for x in nodes if isinstance(x, Name) and x.name.isidentifier()]
    names += (x for own in scope.namelists.values() for x in own)
    names += (x for own in scope.entities.values() for x in own.dummies)
    for name in (x for x in names if x not in called and not (scope.find(x) or scope.namelist(x))):
        if scope.kind != "type" and scope.implicit_type(name):
            scope.unit.entity(name, scope.position)
    for loop in (x for x in nodes if isinstance(x, syntax.Forall)):
        for name in (x.counter.name for x in loop.ranges if not scope.find(x.counter.name)):
            scope.unit.entity(name, loop.position).spec = syntax.TypeSpec("integer")


def _own_nodes(node: object) -> Iterator[object]:
    """The nodes below this one, without those of the blocks that have scopes of their own."""
    pending = [node]
    while pending:
        yield (part := pending.pop())
        if not (isinstance(part, syntax.Block) and part.scope):
            pending += syntax.children(part)[::-1]


def _take_statement_function(scope: Scope, item: object) -> bool:
    if not (isinstance(item, Assignment) and isinstance(target := item.target, Reference)):
        return False
    if not all(isinstance(x, Name) for x in (target.base, *target.arguments)):
        return False
    found = scope.find(name := str(target.base))
    if found and not (
        isinstance(found, Entity)
        and found.scope is scope
        and _is_callable(found, target)
        and not found.is_dummy
    ):
        return False
    if not (found or scope.implicit_type(name)):
        return False
    entity = scope.entity(name, item.position)
    entity.attributes.add("statement function")
    entity.dummies, entity.initializer = tuple(map(str, target.arguments)), item.value
    return True


def _apply(scope: Scope, mark: DirectiveMark, units: list[Scope]) -> None:
    """A procedure may be marked where it is only declared, and is then marked itself."""
    if mark.name.startswith("/"):
        named: list[Entity | Scope | None] = [*common_block(scope, mark.name.strip("/"))]
    else:
        named = [scope.find(mark.name), scope if scope.name == mark.name else None]
        is_variable = isinstance(named[0], Entity) and named[0].is_variable
        named += (x for x in units if x.name == mark.name and not is_variable)
    for found in filter(None, named):
        found.attributes.add(mark.attribute)
        if isinstance(found, Entity):
            found.align = max(found.align, mark.align)


def _mark_static(scope: Scope) -> None:
    """The main program's scalars stay in registers, unless something else can reach them."""
    inner = {
        x.find(name) for own in scope.scopes.values() for x in own.inner() for name in used_names(x)
    }
    in_data = set(
        map(str, map(syntax.root_of, _data_objects(x for own in scope.data for x in own.objects)))
    )
    for entity in (x for x in scope.entities.values() if x.is_variable and scope.kind != "type"):
        entity.attributes |= {"hosted"} if entity in inner else set()
        is_saved = (
            entity.has("save", "common", THREAD_LOCAL)
            or entity.initializer
            or entity.name in in_data
        )
        is_large = entity.rank and not entity.is_dynamic
        is_lasting = scope.kind == "program" and (
            is_large
            or entity.has("hosted", ON_CARDS)
            or (entity.spec and entity.spec.category == "type")
        )
        if (is_saved or is_lasting or scope.kind in ("module", "block data")) and not (
            entity.is_dummy or entity.is_result
        ):
            entity.attributes.add(STATIC)


def _open_ends(scope: Scope) -> None:
    """Old programs write the dummy `a(1)` for `a(*)`. It is that unless its size is wanted."""
    dummies = (scope.entities[name] for name in scope.dummies)
    for dummy in (x for x in dummies if x.rank and str(x.dimensions[-1]) == ":1"):
        declared = [(x.spec, x.dimensions) for x in scope.entities.values()]
        if not _needs_size([declared, [x.body for x in scope.inner()]], Name(dummy.name)):
            dummy.dimensions = *dummy.dimensions[:-1], Triplet(None, syntax.STAR)


def _needs_size(node: object, array: Name) -> bool:
    """Whether it is used whole other than as a procedure's argument, or in a section to its end."""
    for part in syntax.walk(node):
        match part:
            case Reference(base, (*_, Triplet(stop=None))) if base == array:
                return True
            case Reference(Name(name), wholes) if name in FUNCTIONS and array in wholes:
                return True
            case syntax.Operation(_, wholes) | syntax.Constructor(wholes) if array in wholes:
                return True
            case syntax.Transfer() if array in part.items:
                return True
            case Assignment() if array in (part.target, part.value):
                return True
    return False


def _data_objects(nodes: Iterable[syntax.Node]) -> Iterator[syntax.Node]:
    for node in nodes:
        yield from _data_objects(node.items) if isinstance(node, syntax.ImpliedDo) else [node]

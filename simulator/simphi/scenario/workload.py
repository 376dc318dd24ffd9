"""A Python kernel or host program, and the arguments that a scenario's params give it.

A param goes to the file's `inputs()` if that takes it, and otherwise sets a scalar argument of the
kernel. A host program's params go to its `main`.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from simphi.diagnostics import InputError, Position, refusal, suggest
from simphi.scenario.settings import switch, unquoted
from simphi.scenario.user_code import beside, faults_refused

Function = Callable[..., Any]
_NO_DEFAULT = inspect.Parameter.empty


@dataclass(frozen=True, eq=False)
class Workload:
    """A kernel or a host program, and where its arguments come from.

    It is compared and hashed by identity: the same file read again is another workload.
    """

    name: str
    function: Function  # as the user wrote it, so perhaps a numba dispatcher
    inputs: Function | None = None
    is_program: bool = False  # `function` is main(host, ...)
    shares_inputs: bool = False  # other kernels of its file may take names that it does not
    given: tuple[Any, ...] | None = None  # arguments passed from Python, in place of `inputs`
    named: Mapping[str, Any] = field(default_factory=dict)  # and those passed by keyword

    @cached_property
    def position(self) -> Position:
        return _position(self.function)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The params that have a default value."""
        return _defaults(self._params)

    def typed_params(
        self, params: Mapping[str, Any], position: Callable[[str], Position]
    ) -> dict[str, Any]:
        """`params` in the types of their defaults; a fault is refused at `position(name)`."""
        names = {*self._params, *self._arguments}
        typed = {}
        for name, value in params.items():
            if name not in names and not self._takes_any_param:
                hint = suggest(name, names) if names else "It takes no params."
                message = f"{self.name} has no parameter '{name}'. {hint}"
                raise refusal("unknown-param", position(name), message)
            if self._goes_to_kernel(name):
                value = _scalar(name, value, position(name))
            typed[name] = _like(self.defaults.get(name), name, value, position(name))
        return typed

    def arguments(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Fresh arguments of the function, by name and in its order; a program's lack `host`."""
        params = self.typed_params(params, lambda _: self.position)
        if self.given is not None:
            values = self._name_given(self.given)
            return self._bind(self._overridden(values, params), "pass it to simulate()")
        if self.inputs is None:
            hint = "set it under `params`"
            if not self.is_program:
                hint = f"return it from a function inputs() in this file, or {hint}"
            return self._bind(params, hint)
        overrides = {name: params[name] for name in params if self._goes_to_kernel(name)}
        for_inputs = {
            name: value
            for name, value in params.items()
            if name not in overrides or self._takes_any_param
        }
        values = _defaults(self._arguments) | self._call_inputs(self.inputs, for_inputs)
        return self._bind(self._overridden(values, overrides), "return it from inputs()")

    def _overridden(self, values: dict[str, Any], params: Mapping[str, Any]) -> dict[str, Any]:
        for name in (x for x in params if x in values and not np.isscalar(values[x])):
            fix = "Edit inputs()." if self.inputs else "Pass it as an argument."
            message = f"`params` cannot set '{name}', which is not a scalar. {fix}"
            raise refusal("bad-param", _position(self.inputs or self.function), message)
        return values | {x: _like(values.get(x), x, params[x], self.position) for x in params}

    @cached_property
    def _arguments(self) -> dict[str, inspect.Parameter]:
        """The named parameters of the function."""
        parameters = list(_named_parameters(self.function).items())
        return dict(parameters[1:] if self.is_program else parameters)

    @cached_property
    def _params(self) -> dict[str, inspect.Parameter]:
        """The named parameters of the function that `params` are passed to."""
        if self.given is not None:
            return {}
        return _named_parameters(self.inputs) if self.inputs else self._arguments

    @cached_property
    def _takes_any_param(self) -> bool:
        receiver = self.function if self.is_program else self.inputs
        if receiver is None:
            return False
        return bool(python_function(receiver).__code__.co_flags & inspect.CO_VARKEYWORDS)

    def _goes_to_kernel(self, param: str) -> bool:
        taken_by_inputs = self.inputs is not None and param in self._params
        return param in self._arguments and not (taken_by_inputs or self.is_program)

    def _name_given(self, given: tuple[Any, ...]) -> dict[str, Any]:
        if len(given) > len(self._arguments):
            message = f"{self.name} takes {len(self._arguments)} arguments, not {len(given)}."
            raise refusal("extra-argument", self.position, message)
        values = dict(zip(self._arguments, given, strict=False))
        for name in values.keys() & self.named.keys():
            raise refusal("extra-argument", self.position, f"'{name}' is given twice. Remove one.")
        return values | dict(self.named)

    def _call_inputs(self, inputs: Function, params: dict[str, Any]) -> dict[str, Any]:
        position = _position(inputs)
        for name in self._params:
            if name not in params and name not in self.defaults:
                message = f"inputs() needs '{name}': give it a default, or set it under `params`."
                raise refusal("missing-param", position, message)
        with beside(Path(position.file)), faults_refused(position):
            values = python_function(inputs)(**params)
        if not isinstance(values, Mapping):
            example = ", ".join(f'"{name}": ...' for name in self._arguments)
            message = (
                f"inputs() returned {type(values).__name__}, but must return the kernel's "
                f"arguments by name: {{{example}}}."
            )
            raise refusal("bad-inputs", position, message)
        extra = [name for name in values if name not in self._arguments]
        if extra and not self.shares_inputs:
            message = (
                f"inputs() returns '{extra[0]}', which {self.name} does not take. "
                f"{suggest(str(extra[0]), self._arguments)}"
            )
            raise refusal("extra-argument", position, message)
        return dict(values)

    def _bind(self, values: dict[str, Any], hint: str) -> dict[str, Any]:
        values = _defaults(self._arguments) | values
        for name in self._arguments:
            if name not in values:
                message = f"{self.name} has no value for its argument '{name}': {hint}."
                raise refusal("missing-argument", self.position, message)
        named = {name: values[name] for name in self._arguments}
        return named | values if self.is_program else named


def python_function(function: Any) -> Any:
    """The function under a numba decorator, or `function` itself."""
    return getattr(function, "py_func", function)


def _position(function: Function) -> Position:
    code = python_function(function).__code__
    return Position(code.co_filename, code.co_firstlineno)


def _named_parameters(function: Function) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(python_function(function)).parameters.values()
    return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def _defaults(parameters: dict[str, inspect.Parameter]) -> dict[str, Any]:
    return {name: p.default for name, p in parameters.items() if p.default is not _NO_DEFAULT}


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)


def _not_a_number(name: str, value: Any, position: Position) -> InputError:
    message = f"'{name}' must be a number, written as 1500000, 1.5e6 or 0.25, not {value!r}."
    return refusal("bad-param", position, message)


def _scalar(name: str, value: Any, position: Position) -> Any:
    """`value` as a kernel can take it."""
    if _is_number(value := unquoted(value)):
        return value
    if switch(value) is None:
        raise _not_a_number(name, value, position)
    return switch(value)


def _like(default: Any, name: str, value: Any, position: Position) -> Any:
    """`value` in the numeric type of `default`. A fraction is never cut to fit an integer."""
    if isinstance(default, bool | np.bool_) and isinstance(value, str):
        if switch(value) is None:
            raise refusal("bad-param", position, f"'{name}' must be true or false, not {value!r}.")
        return switch(value)
    if not _is_number(default):
        return value
    if not _is_number(value := unquoted(value)):
        raise _not_a_number(name, value, position)
    try:
        fits = isinstance(default, float | np.floating) or float(value).is_integer()
        return type(default)(value) if fits else value
    except OverflowError:
        message = f"'{name}' is too large for its type, {type(default).__name__}."
        raise refusal("bad-param", position, message) from None

"""The keys of a scenario that say how to run its workload, and the values that each takes."""

import os
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from simphi.diagnostics import suggest
from simphi.documents.json_schema import NULL, Schema, any_case, any_of, reading, text_like
from simphi.documents.values import shown
from simphi.execute.budget import RUN_OPERATIONS
from simphi.machine.affinity import KMP_TYPES, OMP_TYPES, parse_affinity
from simphi.machine.placement import MAX_THREADS
from simphi.units import NUMBER_PATTERN, parse_number

MAX_CHUNKS = 100_000
MAX_REPEAT = 100_000
MAX_CARDS = 64
MAX_NOISE = 0.5
MAX_STACK = 2**30

_LEAST_STACK_KIB = 16
_PAGES = {"4K": 2**12, "4096": 2**12, "2M": 2**21, "2048K": 2**21, "2097152": 2**21}
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}


def switch(value: Any) -> bool | None:
    """True or False if `value` is a word for one of them."""
    return _SWITCHES.get(str(value).strip().lower())


def unquoted(value: Any) -> Any:
    """The number that `value` spells if it is such text, else `value`."""
    number = parse_number(value.strip()) if isinstance(value, str) else None
    return value if number is None else number


def _count(limit: int) -> Any:
    """A whole number from 1 to `limit`, however it is spelt."""

    def parse(value: Any) -> Any:
        value = unquoted(value)
        number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
        if not (number and 1 <= value <= limit and value == int(value)):
            raise ValueError(f"must be a whole number from 1 to {limit}, not {shown(value)}.")
        return int(value)

    whole = {"type": "integer", "minimum": 1, "maximum": limit}
    return reading(parse, any_of(whole, text_like(NUMBER_PATTERN)))


def _choice(*choices: str | int, true: str = "", false: str = "") -> Any:
    """One of `choices` in any letter case; `true` and `false` are what those two stand for."""
    by_name = {str(choice): choice for choice in choices}

    def parse(value: Any) -> Any:
        if value is None:
            return None
        name = str(value).strip().lower()
        name = {True: true, False: false, None: ""}[switch(value)] or name
        if name not in by_name:
            raise ValueError(f"cannot be {value!r}. {suggest(name, by_name)}")
        return by_name[name]

    def forms(plain: Schema) -> Schema:
        return any_of(plain, text_like(any_case(choices)), *(_switch_forms() if true else ()))

    return reading(parse, forms)


def _switch_forms() -> tuple[Schema, Schema]:
    return {"type": "boolean"}, text_like(any_case(_SWITCHES))


def _page_size(value: Any) -> int | None:
    spelling = str(value).upper().replace(" ", "").removesuffix("B").removesuffix("I")
    if value is not None and spelling not in _PAGES:
        raise ValueError(f"must be 4 KiB or 2 MiB, not {value!r}.")
    return _PAGES.get(spelling)


def _stack_size(value: Any) -> int | None:
    """Reads a stack's size as `ulimit -s` has it: a number of KiB, or unlimited."""
    if value is None or str(value).strip().lower() == "unlimited":
        return value and MAX_STACK
    if not isinstance(number := unquoted(value), int) or number < _LEAST_STACK_KIB:
        raise ValueError(
            f"must be at least {_LEAST_STACK_KIB}, in KiB, or unlimited, not {value!r}."
        )
    return min(number << 10, MAX_STACK)


def _share(value: Any) -> float | None:
    """A percentage, or a fraction."""
    if value is None:
        return None
    text = str(value).strip()
    number = parse_number(text.removesuffix("%").strip())
    share = None if number is None else number / (100 if text.endswith("%") else 1)
    if share is None or not 0 <= share <= MAX_NOISE:
        raise ValueError(f"must be from 0% to {MAX_NOISE:.0%}, such as 3%, not {value!r}.")
    return share


def _each(convert: Callable[[Any], Any], forms: Schema) -> Any:
    """Converts the values of a mapping or list. `forms` describes the whole."""

    def parse(values: Any) -> Any:
        if isinstance(values, dict):
            return {key: convert(value) for key, value in values.items()}
        return [convert(value) for value in values] if isinstance(values, list) else values

    return reading(parse, forms)


def _text(value: Any) -> Any:
    """What a program would see of a YAML scalar."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float | os.PathLike) else value


def _python_scalar(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _offload_switch(value: Any) -> Any:
    if value is None or switch(value):
        return {}
    return None if switch(value) is False else value


Params = Annotated[dict[str, Any], _each(_python_scalar, {"type": "object"})]

_BARE_KEY_IS_EMPTY = reading(lambda x: {} if x is None else x, lambda plain: any_of(plain, NULL))
_OR_A_SWITCH = reading(_offload_switch, lambda plain: any_of(plain, *_switch_forms()))
_NOISE = reading(
    _share,
    any_of(
        {"type": ["number", "null"], "minimum": 0, "maximum": MAX_NOISE},
        text_like(rf"{NUMBER_PATTERN}\s*%?"),
    ),
)
_STACK_SIZE = reading(
    _stack_size,
    any_of(
        {"type": ["integer", "null"], "minimum": _LEAST_STACK_KIB},
        text_like(f"{NUMBER_PATTERN}|{any_case(['unlimited'])}"),
    ),
)
_PAGE_SIZE = reading(
    _page_size,
    any_of(
        {"enum": ["4 KiB", "2 MiB", 2**12, 2**21, None]},
        text_like(f"{any_case(_PAGES, between=' *')} *[iI]? *[bB]?"),
    ),
)


class OffloadSettings(BaseModel):
    """How a kernel is cut up and sent to the card."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    chunks: Annotated[int, _count(MAX_CHUNKS)] = Field(
        1, description="Pieces of the outer parallel loop"
    )
    buffers: Annotated[int, _count(MAX_CHUNKS)] = Field(
        1, description="1: no overlap; 2: double buffering"
    )
    cards: Annotated[int, _count(MAX_CARDS)] = Field(1, description="Cards that share the work")
    host_share: float = Field(
        0.0, ge=0, le=1, description="Part of the iterations that the host computes"
    )
    resident: bool = Field(False, description="Keep the data on the card between calls")


class Settings(BaseModel):
    """A scenario without its machine, workload and sweep."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    params: Annotated[Params, _BARE_KEY_IS_EMPTY] = Field(
        {}, description="Arguments of the workload's inputs() or main()"
    )
    argv: Annotated[tuple[str, ...], _each(_text, {"type": "array", "items": _SCALAR})] = Field(
        (), description="A program's arguments"
    )
    stdin: Annotated[str, reading(_text, _SCALAR)] | None = Field(
        None, description="A file in the program's folder, as its standard input"
    )
    noise: Annotated[float | None, _NOISE] = Field(
        None, description="The spread of a program's timer readings, such as 3%"
    )
    stack_size: Annotated[int | None, _STACK_SIZE] = Field(
        None, description="Of a C program's first thread, in KiB, or unlimited"
    )
    env: Annotated[
        dict[str, str],
        _each(_text, {"type": "object", "additionalProperties": _SCALAR}),
        _BARE_KEY_IS_EMPTY,
    ] = Field({}, description="Environment variables, as the simulated program sees them")
    threads: Annotated[int, _count(MAX_THREADS)] | None = Field(
        None, description="Default: every hardware thread available"
    )
    affinity: str | None = Field(
        None, description="compact, scatter, balanced, spread, close or a KMP_AFFINITY string"
    )
    schedule: str | None = Field(None, description="static, dynamic or guided, then ,CHUNK")
    memory: Annotated[
        Literal["ddr", "mcdram", "cache", "hybrid", "gddr"] | None,
        _choice("ddr", "mcdram", "cache", "hybrid", "gddr"),
    ] = Field(None, description="Default: the fastest that holds the data")
    cluster_mode: str | None = Field(
        None, description="One of the machine's, such as quadrant, all-to-all or snc-4"
    )
    first_touch: Annotated[
        Literal["auto", "parallel", "serial"], _choice("auto", "parallel", "serial")
    ] = Field("auto", description="Who writes the arrays first, and so has them on its NUMA node")
    page_size: Annotated[int | None, _PAGE_SIZE] = Field(
        None, description="4 KiB or 2 MiB. Default: 2 MiB, but 4 KiB in an offload"
    )
    compiler: str | None = Field(
        None, description="A command line, such as icc -O3 -xMIC-AVX512. Default: an ideal compiler"
    )
    simd: Annotated[
        Literal["auto", "off", 128, 256, 512],
        _choice("auto", "off", 128, 256, 512, true="auto", false="off"),
    ] = Field("auto", description="auto: where it pays; a width in bits: wherever legal")
    streaming_stores: Annotated[
        Literal["auto", "always", "never"],
        _choice("auto", "always", "never", true="always", false="never"),
    ] = Field("auto", description="Whether stores bypass the caches")
    cache_model: Annotated[Literal["fast", "exact"], _choice("fast", "exact")] = Field(
        "fast", description="exact: every address goes through simulated caches"
    )
    loop_budget: Annotated[int, _count(RUN_OPERATIONS)] = Field(
        RUN_OPERATIONS, description="Operations beyond which a regular C loop is only timed"
    )
    repeat: Annotated[int, _count(MAX_REPEAT)] = Field(1, description="Calls of the kernel")
    check: bool | Params = Field(
        True, description="Compare with numba: true, false, or smaller params to compare at"
    )
    offload: Annotated[OffloadSettings | None, _OR_A_SWITCH] = Field(
        None, description="Absent or false: the kernel runs natively on the device"
    )

    @field_validator("affinity", "schedule", mode="before")
    @classmethod
    def _lower_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("affinity")
    @classmethod
    def _known_affinity(cls, text: str | None) -> str | None:
        if text:
            parse_affinity(text, KMP_TYPES + OMP_TYPES)
        return text

    @field_validator("check")
    @classmethod
    def _no_params_is_true(cls, value: bool | dict[str, Any]) -> bool | dict[str, Any]:
        return True if value == {} else value

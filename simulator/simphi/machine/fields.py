"""The types of the values in a machine file, each with its units and its limits.

They are annotations for pydantic. A quantity such as "1.4 GHz" is read into a number in base units.
"""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, GetPydanticSchema, StrictBool

from simphi import units
from simphi.documents.json_schema import any_of, quantity_of, reading, word_of


def _quantity(dimension: units.Dimension, least: str, most: str, bare: bool = False) -> Any:
    """Reads a number with a unit; if `bare`, a number with none is in the base unit."""
    low, high = (units.parse_quantity(limit, dimension) for limit in (least, most))

    def read(value: Any) -> float:
        is_bare = bare and type(value) in (int, float)
        number: float = value if is_bare else units.parse_quantity(value, dimension)
        if not low <= number <= high:
            raise ValueError(f"{value} is outside the limits of {least} to {most}")
        return number

    written = quantity_of(dimension) | {"description": f"From {least} to {most}"}
    plain = {"type": "number", "minimum": low, "maximum": high}
    return reading(read, any_of(plain, written) if bare else written)


def one_of(choices: tuple[Any, ...]) -> GetPydanticSchema:
    """Checks a value as a `Literal` would, while its static type stays `str` or `int`."""
    return GetPydanticSchema(lambda _, handler: handler(Literal[choices]))


def _no_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("a number is needed here, not true or false")
    return value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


_NUMBER = reading(_no_truth_value, lambda number: number | {"not": {"type": "boolean"}})

ANY_CASE = reading(_lower, lambda choice: word_of(choice["enum"]))

Flag = StrictBool
CountOrZero = Annotated[int, Field(ge=0, le=64), _NUMBER]
Extent = Annotated[int, Field(ge=0, le=1024), _NUMBER]
SmallCount = Annotated[int, Field(ge=1, le=8), _NUMBER]
Count = Annotated[int, Field(ge=1, le=1024), _NUMBER]
Lines = Annotated[float, Field(ge=1, le=10_000), _NUMBER]
Share = Annotated[float, Field(gt=0, le=1), _NUMBER]
ProperShare = Annotated[float, Field(ge=0.01, le=0.99), _NUMBER]
Instructions = Annotated[float, Field(ge=0, le=100_000), _NUMBER]
MatrixSide = Annotated[int, Field(ge=0, le=1_000_000), _NUMBER]
Part = Annotated[float, Field(ge=0, le=1), _NUMBER]
Ratio = Annotated[float, Field(ge=0.01, le=100), _NUMBER]
Factor = Annotated[float, Field(ge=0, le=100), _NUMBER]

Frequency = Annotated[float, _quantity(units.FREQUENCY, "1 MHz", "100 GHz")]
LineSize = Annotated[int, _quantity(units.CACHE_SIZE, "16 B", "1 KiB")]
CacheSize = Annotated[int, _quantity(units.CACHE_SIZE, "1 KiB", "4 GiB")]
MemorySize = Annotated[int, BeforeValidator(round), _quantity(units.SIZE, "1 MB", "1024 TiB")]
Bandwidth = Annotated[float, _quantity(units.BANDWIDTH, "1 MB/s", "1000 TB/s")]
Delay = Annotated[float, _quantity(units.TIME, "0 s", "100 s")]
MemoryLatency = Annotated[float, _quantity(units.TIME, "1 ns", "1 ms")]
TimePerByte = Annotated[float, _quantity(units.TIME_PER_BYTE, "0 s/MB", "1 s/MB")]
# Datasheets give a cache's latency in cycles or in nanoseconds, so it has to name its unit.
CacheLatency = Annotated[float, _quantity(units.CYCLES, "1 cycle", "10000 cycles")]
Cycles = Annotated[float, _quantity(units.CYCLES, "0 cycles", "100000 cycles", bare=True)]
PositiveCycles = Annotated[
    float, _quantity(units.CYCLES, "0.01 cycles", "100000 cycles", bare=True)
]

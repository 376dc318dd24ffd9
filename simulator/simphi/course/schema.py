"""Defines the keys of an exercise's YAML file, and the values that each takes."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from simphi.course.figures import FIGURES
from simphi.machine.fields import ANY_CASE, one_of
from simphi.scenario.settings import Params
from simphi.units import parse_quantity


def _in_base_unit(value: Any, info: ValidationInfo) -> Any:
    dimension = FIGURES[info.data["figure"]].dimension if "figure" in info.data else None
    return parse_quantity(value, dimension) if dimension and isinstance(value, str) else value


_Limit = Annotated[
    float | None, BeforeValidator(_in_base_unit), WithJsonSchema({"type": ["string", "number"]})
]


class Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Target(Keys):
    """A limit on a figure, or a prediction of it."""

    figure: Annotated[str, one_of(tuple(FIGURES)), ANY_CASE]
    at_most: _Limit = None
    at_least: _Limit = None
    predict_within: float | None = Field(None, gt=0, description="A fraction of the figure")
    points: int = Field(1, ge=0, le=1000)
    required: bool = Field(False, description="No other target counts until this one is met")
    feedback: str = Field("", description="Shown if the target is missed")

    @model_validator(mode="after")
    def _has_one_condition(self) -> Self:
        if [self.at_most, self.at_least, self.predict_within].count(None) != 2:
            raise ValueError("must have exactly one of at_most, at_least and predict_within")
        return self

    @property
    def name(self) -> str:
        figure = FIGURES[self.figure]
        if self.at_most is not None:
            condition = f"at most {figure.shown(self.at_most)}"
        elif self.at_least is not None:
            condition = f"at least {figure.shown(self.at_least)}"
        else:
            condition = f"predicted within {self.predict_within:.0%}"
        return f"{figure.label}: {condition}{' (required)' * self.required}"


class ExerciseKeys(Keys):
    """A simphi exercise."""

    version: Literal[1] = 1
    title: str
    goal: str = Field(description="One sentence")
    handout: str = Field(description="Markdown")
    hints: list[str] = []
    given: list[str] = Field([], description="Files that students get, but cannot change")
    scenario: dict[str, Any] = Field(description="The run that is timed")
    choices: list[str] = Field([], description="Dotted keys of the scenario that students set")
    seed: str = Field(description="The param from which the inputs are made")
    trials: list[Params] = Field([], description="Other params at which results must be right")
    tolerance: float = Field(1e-9, ge=0, description="Relative to an output's largest value")
    outputs: list[str] | None = Field(None, description="A kernel's arrays to compare; default all")
    targets: list[Target] = Field(min_length=1)

    @property
    def predictions(self) -> list[str]:
        return [target.figure for target in self.targets if target.predict_within]


class Assignment(Keys):
    """Says in a student's folder which exercise it is for."""

    version: Literal[1] = 1
    exercise: str

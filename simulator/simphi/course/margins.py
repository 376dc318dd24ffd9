"""Says how far a run's figures are from an exercise's limits, and from the solution's figures.

Right work needs a margin because students' right answers differ a little, and so will the times
that a later release predicts.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from simphi.course.exercise import Exercise
from simphi.course.figures import FIGURES

Figures = Mapping[str, float | None]
_PREDICTION_MARGIN = 0.1  # of the range in which a prediction counts
_NOTICEABLE = 0.25  # a limit fits between the solution's figure and one that is this much worse


def narrow_passes(
    exercise: Exercise, figures: Figures, answers: Mapping[str, Any]
) -> Iterator[str]:
    """A sentence for each target that is met without a margin. All the targets must be met."""
    for target in exercise.keys.targets:
        figure, value = FIGURES[target.figure], figures[target.figure] or 0.0
        if target.predict_within:
            allowed = (1 - _PREDICTION_MARGIN) * target.predict_within * value
            if abs(answers[target.figure] - value) > allowed:
                yield f'For "{target.name}" it says {answers[target.figure]:g}, not {value:.4g}.'
        elif (target.at_most is not None and value > (1 - figure.margin) * target.at_most) or (
            target.at_least is not None and value < (1 + figure.margin) * target.at_least
        ):
            yield (
                f'For "{target.name}" it has {figure.shown(value)}, which is within '
                f"{figure.margin:.0%} of the limit."
            )


def is_as_good(exercise: Exercise, figures: Figures, solved: Figures) -> bool:
    """Whether no figure that has a limit is noticeably worse than the solution's."""
    for target in exercise.keys.targets:
        own, best = figures[target.figure] or 0.0, solved[target.figure] or 0.0
        if target.at_most is not None and own > (1 + _NOTICEABLE) * best:
            return False
        if target.at_least is not None and own * (1 + _NOTICEABLE) < best:
            return False
    return True

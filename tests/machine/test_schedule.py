import csv
from pathlib import Path

import pytest

from simphi.diagnostics import InputError, Position
from simphi.machine.schedule import Schedule

HERE = Position("scenario.yaml", 3)


def test_every_recorded_schedule():
    with (Path(__file__).parent / "data/schedules.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == 98
    for row in rows:
        schedule = Schedule.parse(f"{row['schedule']},{row['chunk']}".rstrip(","), HERE)
        threads = int(row["threads"])
        runs = schedule.runs(int(row["iterations"]), threads)
        sizes = [str(size) for size, count in runs for _ in range(count)]
        assert sizes == row["chunk_sizes"].split(), row
        owners = [str(j % threads) for j in range(len(sizes))] if schedule.is_static else []
        assert owners == row["chunk_threads"].split(), row


def test_dynamic_chunks():
    assert Schedule("dynamic").runs(10, 4) == [(1, 10)]
    assert Schedule("dynamic", 4).runs(10, 4) == [(4, 2), (2, 1)]


@pytest.mark.parametrize("text", ["static", "static,3", "dynamic", "guided", "guided,16"])
@pytest.mark.parametrize("iterations", [0, 1, 10**12 + 7])
def test_runs_cover_a_loop_of_any_length_in_few_entries(text, iterations):
    schedule = Schedule.parse(text, HERE)
    runs = schedule.runs(iterations, 272)
    assert sum(size * count for size, count in runs) == iterations
    assert len(runs) < 12_000
    assert str(schedule) == text


def test_spelling():
    assert Schedule.parse(" nonmonotonic:Dynamic , 4", HERE) == Schedule("dynamic", 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("dinamic", "'dynamic'"), ("static,0", "at least 1"), ("guided,1.5", "whole number")],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=f"scenario.yaml:3.*{cause}"):
        Schedule.parse(text, HERE)

"""Prints two runs side by side, with a verdict on which is faster and why."""

from collections.abc import Iterator

from simphi.report.summary import hidden_share
from simphi.report.text import document, figure, setting_text, share_text, table, wrapped
from simphi.result.comparison import Comparison
from simphi.result.record import LoopReport, Result
from simphi.units import format_bytes, format_time, giga_rate

_SAME = 0.005


def comparison_text(comparison: Comparison, name_a: str, name_b: str) -> str:
    runs = a, b = comparison.a, comparison.b
    ids = [{found.id for found in run.diagnostics} for run in runs]
    return document(
        [
            [*wrapped(name_a, "A: "), *wrapped(name_b, "B: ")],
            wrapped(" ".join(verdict(comparison))),
            *(_table(title, rows) for title, rows in tables(comparison).items()),
            [
                line
                for name, run, others in (("A", a, ids[1]), ("B", b, ids[0]))
                for found in run.diagnostics
                if found.id not in others
                for line in wrapped(str(found), f"Only in {name}: ", "    ")
            ],
        ]
    )


def tables(comparison: Comparison) -> dict[str, list[list[str]]]:
    """Rows of a name, A's cell and B's cell, under their titles."""
    a, b = dict(_facts(comparison.a)), dict(_facts(comparison.b))
    return {
        "Settings that differ": [
            [name, *("default" if x is None else setting_text(x) for x in pair)]
            for name, *pair in comparison.settings
        ],
        "Figures": [[name, a.get(name, "-"), b.get(name, "-")] for name in a | b],
        "Where the time goes": [
            [name, *map(format_time, pair)] for name, *pair in comparison.causes
        ],
        "Loops": list(_loop_rows(comparison)),
    }


def verdict(comparison: Comparison, name_a: str = "A", name_b: str = "B") -> Iterator[str]:
    """Sentences on which is faster and why. Each name is spelt as it would begin one."""
    a, b, speedup = comparison.a, comparison.b, comparison.speedup
    yield from (f"{name} is at fault." for name, run in ((name_a, a), (name_b, b)) if not run.ok)
    if speedup is None:
        return
    if abs(speedup - 1) < _SAME:
        yield f"{name_a} and {name_b.lower() if name_b[1:] else name_b} take the same time."
    else:
        winner = name_b if speedup > 1 else name_a
        yield f"{winner} is {figure(max(speedup, 1 / speedup))} times as fast."
        for name, before, after in comparison.causes[:1]:
            times = f"from {format_time(before)} to {format_time(after)}"
            yield f"The largest change is in {name}, {times}."
    if a.bound != b.bound:
        yield f"The bound moves from {a.bound} to {b.bound}."
    if a.flops != b.flops:
        yield "They do different numbers of flops."


def _facts(result: Result) -> Iterator[tuple[str, str]]:
    yield "workload", result.workload
    yield "machine", result.machine
    if result.warm_call_s is not None:
        yield "warm call", format_time(result.warm_call_s)
        yield "GFLOP/s", figure(giga_rate(result.flops, result.warm_call_s))
        yield "flops", f"{result.flops or 0:,}"
        yield "bound", result.bound or "-"
    cores = result.placement.cores
    yield "threads", f"{len(cores)} on {len(set(cores))} cores"
    yield "memory", result.memory
    yield from ((f"{name} traffic", format_bytes(size)) for name, size in result.traffic.items())
    if result.offload.cards:
        yield "to the card", format_bytes(result.offload.to_card_bytes)
        yield "from the card", format_bytes(result.offload.to_host_bytes)
    if (share := hidden_share(result.offload)) is not None:
        yield "transfer hidden", share_text(share)
    yield "check", result.check.status
    if errors := sum(found.severity == "error" for found in result.diagnostics):
        yield "errors", str(errors)


def _loop_rows(comparison: Comparison) -> Iterator[list[str]]:
    def cell(loop: LoopReport | None) -> str:
        if loop is None:
            return "-"
        lanes = f"{loop.vector_length} lanes" if loop.vectorized else "scalar"
        return f"line {loop.line}: {format_time(loop.time_s)}, {lanes}"

    for a, b in comparison.loops():
        if loop := a or b:
            yield ["  " * loop.depth + loop.function, cell(a), cell(b)]


def _table(title: str, rows: list[list[str]]) -> list[str]:
    indented = [[f"  {name}", *cells] for name, *cells in rows]
    return table([[title, "A", "B"], *indented], "<<<") if rows else []

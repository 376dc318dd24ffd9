from simphi.offload.timeline import Span
from simphi.report.timeline import timeline


def bars(lines):
    return {line.split("|")[0].strip(): line.split("|")[1] for line in lines if "|" in line}


def test_lanes_follow_the_data_and_start_up_is_cut_out():
    lines = timeline(
        [
            Span("from card 0", "transfer", "", 140, 159),
            Span("host", "startup", "", 0, 50),
            Span("to card 0", "transfer", "", 50, 70),
            Span("card 0", "startup", "", 70, 120),
            Span("card 0", "compute", "", 120, 140),
            Span("to card 0", "transfer", "", 120, 140),
        ]
    )
    assert lines[0] == "Timeline of a warm call, without 100 s of start-up"
    assert list(bars(lines).items()) == [
        ("to card 0", "=" * 40 + " " * 19),
        ("card 0", " " * 20 + "#" * 20 + " " * 19),
        ("from card 0", " " * 40 + "=" * 19),
    ]
    assert [line[-4:] for line in lines[1:4]] == [" 68%", " 34%", " 32%"]
    assert max(map(len, lines)) <= 80


def test_chunks_finer_than_a_column_are_not_drawn_as_overlap():
    spans = []
    for start in range(0, 2000, 2):
        spans.append(Span("to card 0", "transfer", "", start, start + 1))
        spans.append(Span("card 0", "compute", "", start + 1, start + 2))
    lines = timeline(spans)
    assert set("".join(bars(lines).values())) == {":"}


def test_a_native_run_has_none():
    assert timeline([]) == []

import pytest

from simphi import units


@pytest.mark.parametrize(
    ("text", "dimension", "expected"),
    [
        ("1.4 GHz", units.FREQUENCY, 1.4e9),
        ("1400mhz", units.FREQUENCY, 1.4e9),
        ("1.4\N{NO-BREAK SPACE}GHz", units.FREQUENCY, 1.4e9),
        ("32KiB", units.SIZE, 32768),
        ("64e6 B", units.SIZE, 64e6),
        ("1_000_000 B", units.SIZE, 1e6),
        ("16 GB", units.SIZE, 16e9),
        ("6.73 GB/s", units.BANDWIDTH, 6.73e9),
        ("2 gib / s", units.BANDWIDTH, 2**31),
        ("154 ns", units.TIME, 154e-9),
        ("4.8 \N{MICRO SIGN}s", units.TIME, 4.8e-6),
        ("1.95 ms/MB", units.TIME_PER_BYTE, 1.95e-9),
        ("6 cycles", units.CYCLES, 6),
    ],
)
def test_quantities_come_out_in_base_units(text, dimension, expected):
    assert units.parse_quantity(text, dimension) == expected


@pytest.mark.parametrize(
    ("value", "dimension", "cause", "fitting_unit"),
    [
        (1.4, units.FREQUENCY, "no unit", "GHz"),
        ("1.4 GB", units.FREQUENCY, "does not fit", "GHz"),
        ("1,4 GHz", units.FREQUENCY, "comma", "GHz"),
        ("fast", units.FREQUENCY, "not a number", "GHz"),
        ("1e999 Hz", units.FREQUENCY, "not a number", "GHz"),
        ("8 Gb/s", units.BANDWIDTH, "bits", "GB/s"),
        ("512 KB", units.CACHE_SIZE, "does not fit", "KiB"),
    ],
)
def test_a_refusal_names_the_cause_and_the_units(value, dimension, cause, fitting_unit):
    with pytest.raises(ValueError, match=f"{cause}.*{fitting_unit}"):
        units.parse_quantity(value, dimension)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("64e6", 64_000_000),
        ("1.5E+3", 1500),
        ("1_000", 1000),
        ("010", 10),
        ("3.0", 3.0),
        ("-.5", -0.5),
        ("1e-3", 0.001),
        ("1e30", 1e30),
        ("1..4", None),
        ("1_", None),
        ("nan", None),
        ("9" * 5000, None),
    ],
)
def test_numbers(text, expected):
    number = units.parse_number(text)
    assert (number, type(number)) == (expected, type(expected))


def test_formats_have_three_significant_digits():
    times = [0, 0.4e-9, 154e-9, 0.012345, 0.9996, 12345]
    assert list(map(units.format_time, times)) == [
        "0 s",
        "0.4 ns",
        "154 ns",
        "12.3 ms",
        "1 s",
        "12300 s",
    ]
    assert list(map(units.format_bytes, [0, 999, 999_999, 1.536e9])) == [
        "0 B",
        "999 B",
        "1 MB",
        "1.54 GB",
    ]
    assert units.format_rate(463.2e9, "B/s") == "463 GB/s"
    assert units.format_rate(1.2e12, "FLOP/s") == "1.2 TFLOP/s"

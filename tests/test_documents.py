from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from simphi.diagnostics import InputError, Position
from simphi.documents import Document, parse_value
from simphi.documents.reader import MAX_BYTES

OPTION = Position("--set")


@pytest.fixture
def read(tmp_path):
    def read(text, name="мой файл.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Document.read(tmp_path / name)

    return read


def problems(action, *arguments):
    with pytest.raises(InputError) as caught:
        action(*arguments)
    return [(found.position.line, found.message) for found in caught.value.diagnostics]


def test_scalars_hold_no_surprises(read):
    text = "v: [64e6, 1_000_000, off, on, no, TRUE, false, 010, 1:30, 2016-06-20, '7', ~, 1..4]"
    expected = [64_000_000, 10**6, "off", "on", "no", True, False, 10, "1:30", "2016-06-20"]
    assert repr(read(text).data["v"]) == repr([*expected, "7", None, "1..4"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(read, encoding):
    document = read("# ядра\r\na: 1\r\nb:\r\n  c: x\r\n".encode(encoding))
    assert document.data == {"a": 1, "b": {"c": "x"}}
    assert document.position(("b", "c")).line == 4


def test_a_quoted_key_may_begin_with_spaces(read):
    assert read('replace: {"    x = 1": ""}').data == {"replace": {"    x = 1": ""}}


def test_aliases_and_merge_keys(read):
    document = read("---\na: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}\nc: *base\n---\n")
    assert document.data["b"] == {"x": 1, "y": 3}
    assert document.data["c"] == {"x": 1, "y": 2}


def test_an_empty_file_is_an_empty_mapping(read):
    assert read("# nothing\n").data == {}


LAUGHS = "a0: &a0 [x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(10)
)
REFUSED = {
    "repeated key": ("a: 1\nb: 2\na: 3\n", 3, ".yaml:1"),
    "tab": ("a:\n\tb: 1\n", 2, "tab"),
    "tab after a value": ("a:\n  b: 1\n\tc: 2\n", 3, "tab"),
    "tab after spaces": ("a:\n  b: 1\n  \tc: 2\n", 3, "tab"),
    "no-break space": ("a:\n\xa0\xa0b: 1\n", 2, "no-break"),
    "no-break space after a colon": ("a: 1\nb:\xa02\nc: 3\n", 2, "no-break"),
    "no-break space in the first line": ("a:\xa01\nb: 2\n", 1, "no-break"),
    "code fence": ("```yaml\na: 1\n```\n", 1, "Markdown"),
    "decimal comma in braces": ("a: 1\nb: {x: 1,5}\n", 2, "decimals with a point"),
    "no space in braces": ("b: {n:5}\n", 1, "space"),
    "no space": ("a: 1\nb:2\nc: 3\n", 2, "space"),
    "open bracket": ("a: [1, 2\nb: 3\nc: 4\n", 1, "closed"),
    "legacy encoding": ("a: 1\n# ядра\n".encode("cp1251"), 2, "UTF-8"),
    "list": ("- a\n", 1, "key: value"),
    "two documents": ("a: 1\n---\nb: 2\n", 3, "second document"),
    "tag": ("a: !!int 3\n", 1, "Tags"),
    "own anchor": ("a: &a [*a]\n", 1, "anchor"),
    "size": ("#" * (MAX_BYTES + 1), 0, "256 KiB"),
    "nesting": ("a: " + "[" * 100_000, 1, "20 levels"),
    "aliases": ("a: &a 1\nb: [" + "*a, " * 101 + "]", 2, "100 aliases"),
    "expansion": (LAUGHS, 6, "20000 values"),
}


@pytest.mark.parametrize(("text", "line", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_line_and_cause(read, text, line, cause):
    [(found_line, message)] = problems(read, text)
    assert found_line == line
    assert cause in message


def test_a_missing_file(tmp_path):
    assert "No such file" in problems(Document.read, tmp_path / "absent.yaml")[0][1]


def test_positions_fall_back_on_the_nearest_key(read):
    document = read("a: 1\nb:\n  c:\n    - x\n    - y\n")
    assert document.position(("b", "c", 1)).line == 5
    assert document.position(("b", "absent")).line == 2
    assert document.child("b").position(("c",)).line == 3
    assert document.child("b").position().line == 2
    assert "mapping" in problems(document.child, "a")[0][1]


def test_with_value_changes_one_key_of_a_copy(read):
    document = read("a:\n  b: {c: 1}\n  d: 2\ne: true\n")
    changed = document.with_value("a.b", {"c": 5}, OPTION).with_value("e.n", 7, OPTION)
    assert changed.data == {"a": {"b": {"c": 5}, "d": 2}, "e": {"n": 7}}
    assert document.data == {"a": {"b": {"c": 1}, "d": 2}, "e": True}
    assert changed.position(("a", "b", "c")) == changed.position(("e", "n")) == OPTION
    assert changed.position(("a", "d")).line == 3


def test_merged_keys_keep_their_own_file_and_line(read):
    base = read("a:\n  x: 1\n  y: 2\nb: [1, 2]\n", "base.yaml")
    merged = base.merged(read("b: [3]\na:\n\n\n  y: 5\n", "top.yaml"))
    assert merged.data == {"a": {"x": 1, "y": 5}, "b": [3]}
    assert str(merged.position(("a", "x"))).endswith("base.yaml:2")
    assert str(merged.position(("a", "y"))).endswith("top.yaml:5")
    under = Document.of({"a": {"z": 0}}, OPTION).merged(base)
    assert under.position(("a", "z")) == OPTION


class Inner(BaseModel):
    model_config = ConfigDict(extra="forbid")
    chunks: int = Field(1, ge=1)


class Outer(BaseModel):
    model_config = ConfigDict(extra="forbid")
    workload: str
    memory: Literal["ddr", "mcdram"] = "ddr"
    share: float = 0
    check: bool | dict[str, int] = True
    offload: Inner | None = None


def test_validation_reports_every_problem_in_plain_words(read):
    text = "memory: mcdarm\nshare: 0,5\ncheck:\n  n: many\noffload:\n  chunk: 2\n  chunks: 0\n"
    assert problems(read(text).validate, Outer) == [
        (1, "'workload' is missing."),
        (1, "'memory' must be 'ddr' or 'mcdram', not 'mcdarm'. Did you mean 'mcdram'?"),
        (
            2,
            "'share' must be a number, not '0,5'. "
            "Write decimals with a point, and thousands with no comma.",
        ),
        (4, "'check.n' must be a whole number, not 'many'."),
        (6, "Unknown key 'offload.chunk'. Did you mean 'chunks'?"),
        (7, "'offload.chunks' must be at least 1, not 0."),
    ]


def test_a_value_of_several_forms_gets_one_message(read):
    assert problems(read("workload: w\ncheck: [1]\n").validate, Outer) == [
        (2, "'check' must be true or false or a mapping of keys to values, not a list.")
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("64e6", 64_000_000),
        ("off", "off"),
        ("dynamic,4", "dynamic,4"),
        ("a #b: c", "a #b: c"),
        ("'12'", "12"),
        ("{n: 1_000}", {"n": 1000}),
        ("[a, 2]", ["a", 2]),
    ],
)
def test_command_line_values(text, expected):
    assert parse_value(text, OPTION) == expected


def test_a_bad_command_line_value_is_placed_at_its_option():
    with pytest.raises(InputError, match=r"^--set: error"):
        parse_value("{n: 1", OPTION)

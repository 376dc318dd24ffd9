"""Validation of C against this computer's gcc. No real timing decides a test."""

import json
from pathlib import Path

import pytest

import simphi
from c_programs import gcc_output, needs_gcc
from simphi.report.computer import clock_text
from simphi.validate.against_gcc import same_output
from simphi.validate.cases import bundled_c_cases
from simphi.validate.computer import ClockCheck

pytestmark = needs_gcc
CASES = list(bundled_c_cases(1))


@pytest.fixture
def validated(command, tmp_path, monkeypatch):
    """Validates `lab.c` under a scenario with these lines."""
    monkeypatch.chdir(tmp_path)
    Path("host.yaml").write_text("{extends: xeon-e5-2670, clock: 0.5 GHz}")

    def validate(source, keys=""):
        Path("lab.c").write_text(f"#include <stdio.h>\n{source}")
        Path("lab.yaml").write_text(f"workload: lab.c\n{keys}")
        status, out, refusal = command("validate", "lab.yaml", "--machine", "host.yaml", "--json")
        return status, json.loads(out) if out else refusal

    return validate


def test_gcc_gets_the_params_the_options_and_the_files_of_a_scenario(validated):
    Path("inc").mkdir()
    Path("inc/step.h").write_text("#define STEP (2 * ONE)")
    Path("input.txt").write_text("7")
    source = """
        #include <step.h>
        #define N 10
        int main(int argc, char **argv) {
            int first = 0;
            fscanf(fopen(argv[1], "r"), "%d", &first);
            printf("%d\\n", first + N * STEP);
        }"""
    keys = "params: {N: 30}\nargv: [input.txt]\ncompiler: gcc -O2 -I inc -DONE=1 -o lab lab.c"
    status, found = validated(source, keys)
    ((point),) = found["points"]
    assert (status, point["check"], found["compiler"]) == (0, "match", "gcc")
    assert point["predicted"] == pytest.approx(point["measured"] * (1 + point["error"]))
    assert found["clock"]["has_moved"] and not Path("lab").exists()


def test_a_program_that_prints_its_time_is_timed_but_not_compared(validated):
    source = '#include <omp.h>\nint main(void) { printf("%.0f\\n", omp_get_wtime()); }'
    status, found = validated(source, "compiler: icc -O3 -mmic")
    assert status == 0 and [x["check"] for x in found["points"]] == ["skipped"] * 2


def test_other_values_are_a_mismatch(validated):
    source = """int main(void) {
        #if __GNUC__ > 4
        puts("built by gcc");
        #endif
    }"""
    status, found = validated(source)
    assert (status, found["points"][0]["check"]) == (1, "mismatch")


@pytest.mark.parametrize(
    ("source", "keys", "words"),
    [
        ("#include <offload.h>\nint main(void) {}", "", "offload.h"),
        ("int main(void) { int *p = 0; return *p; }", "", "lab.c:2"),
        ('#include "size.h"\nint main(void) { return N - 1; }', "params: {N: 1}", "#ifndef"),
    ],
)
def test_what_cannot_be_timed_is_refused_with_its_cause(validated, source, keys, words):
    Path("size.h").write_text("#define N 2")
    status, refusal = validated(source, keys)
    assert status == 2 and words in refusal


def test_outputs_may_differ_in_the_order_of_lines_and_in_rounding():
    assert same_output("a 1.00001\nb 7\n", "b 7\na 1\n")
    assert same_output("a 1\n", "a 1.00001\n")
    for other in ("a 1.1\nb 70000\n", "a 1\nb 70001\n", "a 1\n", "c 1\nb 70000\n"):
        assert not same_output("a 1\nb 70000\n", other)


def test_the_clock_is_said_to_have_moved():
    assert "has moved" in clock_text(ClockCheck(3.2e9, 3.68e9))
    assert "has moved" not in clock_text(ClockCheck(3.2e9, 3.22e9))


def test_there_are_thirty_programs():
    assert len(CASES) >= 30


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_bundled_program_prints_what_gccs_build_does(case, tmp_path):
    line = "gcc -O3 -march=native -fopenmp"
    result = simphi.run(
        case.scenario, machine="xeon-e5-2670", compiler=line, threads=4, check=False
    )
    assert result.ok and same_output(gcc_output(case.scenario, tmp_path), result.stdout)

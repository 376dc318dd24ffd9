"""What a command line sets, as people type it."""

from pathlib import Path

import pytest

import simphi
from simphi.diagnostics import Position
from simphi.machine.compilers import built_for, parse_command
from simphi.machine.loading import load_machine

HERE = Position("test")


def habits(line, machine="knl-7250"):
    return built_for(load_machine(machine, HERE, Path()), parse_command(line, HERE)).compiler


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("icc", "vector_bits", 128),
        ("icc -xMIC-AVX512", "vector_bits", 512),
        ("icpc -xHost -xAVX", "vector_bits", 512),
        ("gcc -O3 -march=haswell", "vector_bits", 256),
        ("gcc -O3", "fma", False),
        ("gcc", "optimizes", False),
        ("gcc -O3 -O0 -ftree-vectorize", "vectorizes", "nothing"),
        ("gcc -O0 -O3", "vectorizes", "all"),
        ("gcc -O3", "reorders_sums", False),
        ("g++ -Ofast", "reorders_sums", True),
        ("gcc -Ofast -fno-fast-math", "reorders_sums", False),
        ("icc -fp-model precise", "reorders_sums", False),
        ("icc -fp-model=precise -no-prec-div", "estimates", "all"),
        ("icc -O2", "interchanges", False),
        ("ifort -O3", "interchanges", True),
        ("icc -O3 -no-vec", "vectorizes", "directed"),
        ("icc -fno-alias", "aliasing", "nothing"),
        ("icc -ipo", "inlines", "program"),
        ("icc -unroll=8", "unroll_copies", 8),
        ("icc -qopt-streaming-stores always", "streaming_stores", "always"),
        ("icc -opt-prefetch=0", "prefetches", "never"),
    ],
)
def test_an_option(line, key, value):
    assert getattr(habits(line), key) == value
    assert parse_command(line, HERE).unknown == ()


@pytest.mark.parametrize(
    "typed",
    [
        "/opt/intel/bin/icc  -O3\t-xMIC-AVX512",
        "icc \u2013O3 \u2013xMIC-AVX512",
        "icc -O3 \\\n  -xMIC-AVX512",
        "icc -O3 \\\r\n  -xMIC-AVX512\r\n",
        "icc\u00a0-O3\u00a0-xMIC-AVX512",
        "icc -g -Wall -std=c99 -O3 -xMIC-AVX512 -o lab lab.c -lm  # the fast one",
        "icc -O3 -xMIC-AVX512 -c $< -o $@",
    ],
)
def test_a_line_as_people_type_it(typed):
    assert habits(typed) == habits("icc -O3 -xMIC-AVX512")
    assert parse_command(typed, HERE).unknown == ()


def test_a_card_gets_its_own_instructions():
    assert habits("icc -xSSE4.2", "knc-7120p").vector_bits == 512


@pytest.mark.parametrize("line", ["clang -O2", "-O3", "$(CC) -O3", "icc '-DN=3", "icc -unroll=0x"])
def test_a_bad_line_is_refused_or_noted(line):
    try:
        found = simphi.run("triad", compiler=line, params={"n": 100}, check=False).diagnostics
    except simphi.InputError as refusal:
        found = refusal.diagnostics
    assert {x.id for x in found} & {"bad-compiler", "unknown-option"}


def test_macros_and_folders(c, tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers/size.h").write_text("#define SIZE (2 * N)\n")
    text = """
        #include <size.h>
        #ifdef GONE
        #error
        #endif
        ---
        printf("%d %d %s\\n", SIZE, FLAG, NAME);"""
    line = """icc -I 'my headers' -DN=21 -D FLAG -DGONE -UGONE -DNAME='"a #b"'"""
    assert c(text, compiler=line).stdout == "42 1 a #b\n"
    assert c(text, compiler=line, params={"N": 4}).stdout == "8 1 a #b\n"

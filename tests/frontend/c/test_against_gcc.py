"""Programs print what the build by gcc or g++ prints."""

from pathlib import Path

import pytest

import simphi
from c_programs import gcc_output, needs_gcc
from host_programs import faults
from random_c import Writer, tangled
from seeds import seeds

pytestmark = needs_gcc
HERE = Path(__file__).parent
PORTABLE = sorted([*HERE.glob("portable/*.c"), *HERE.glob("cpp/*.cpp")])


@pytest.mark.parametrize("path", PORTABLE, ids=lambda path: path.stem)
def test_a_portable_program(path, tmp_path):
    (copy := tmp_path / path.name).write_text(path.read_text())
    result = simphi.run(copy, threads=4)
    assert faults(result) == [] and result.ok
    assert result.stdout == gcc_output(path, tmp_path)


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(24, 555667840))
def test_a_random_program(seed, tmp_path):
    (path := tmp_path / "random.c").write_text(Writer(seed).program())
    result = simphi.run(path, simd=512, check=False)
    assert result.ok and result.stdout == gcc_output(path, tmp_path)


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(24))
def test_random_jumps(seed, tmp_path):
    (path := tmp_path / "tangled.c").write_text(tangled(seed))
    result = simphi.run(path)
    assert result.ok and result.stdout == gcc_output(path, tmp_path)

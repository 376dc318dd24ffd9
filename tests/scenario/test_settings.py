import numpy as np
import pytest

from simphi.diagnostics import InputError
from simphi.documents import Document
from simphi.scenario.settings import OffloadSettings, Settings


@pytest.fixture
def settings(tmp_path):
    def read(text):
        path = tmp_path / "s.yaml"
        path.write_text(text)
        return Document.read(path).validate(Settings)

    return read


@pytest.mark.parametrize(
    ("text", "key", "expected"),
    [
        ("threads: 1.36e2", "threads", 136),
        ("threads: 68.0", "threads", 68),
        ("threads: '68'", "threads", 68),
        ("repeat: 1_000", "repeat", 1000),
        ("memory: MCDRAM", "memory", "mcdram"),
        ("affinity: Scatter", "affinity", "scatter"),
        ("simd: off", "simd", "off"),
        ("simd: False", "simd", "off"),
        ("simd: '256'", "simd", 256),
        ("streaming_stores: Always", "streaming_stores", "always"),
        ("streaming_stores: no", "streaming_stores", "never"),
        ("check: off", "check", False),
        ("check: {}", "check", True),
        ("check: {n: 1e4}", "check", {"n": 10_000}),
        ("params:", "params", {}),
        ("env: {OMP_NUM_THREADS: 4, A: true}", "env", {"OMP_NUM_THREADS": "4", "A": "true"}),
        ("argv: [1, x]", "argv", ("1", "x")),
        ("threads: 1", "offload", None),
        ("offload:", "offload", OffloadSettings()),
        ("offload: {}", "offload", OffloadSettings()),
        ("offload: yes", "offload", OffloadSettings()),
        ("offload: off", "offload", None),
        ("offload: {host_share: 1}", "offload", OffloadSettings(host_share=1.0)),
    ],
)
def test_values_as_people_write_them(settings, text, key, expected):
    value = getattr(settings(text), key)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("threads: 0", "from 1 to 4096"),
        ("threads: 4097", "from 1 to 4096"),
        ("threads: 2.5", "whole number"),
        ("threads: true", "whole number"),
        ("repeat: 1e9", "from 1 to 100000"),
        ("offload: {chunks: 1e9}", "from 1 to 100000"),
        ("offload: {host_share: 1.5}", "at most 1"),
        ("offload: {chunk: 4}", "Did you mean 'chunks'?"),
        ("thread: 4", "Did you mean 'threads'?"),
        ("memory: mcram", "Did you mean 'mcdram'?"),
        ("simd: 64", "128, 256, 512, auto, off"),
    ],
)
def test_bad_values_are_refused_at_their_line(settings, text, words):
    with pytest.raises(InputError) as refused:
        settings(f"affinity: scatter\n{text}")
    (found,) = refused.value.diagnostics
    assert found.position.line == 2
    assert words in found.message


def test_numpy_numbers_become_python_numbers():
    settings = Settings(threads=np.int64(4), params={"n": np.int32(7)})
    assert (type(settings.threads), type(settings.params["n"])) == (int, int)

"""MKL's automatic offload: which products go to a card, what moves, and what comes back."""

import re

import numpy as np
import pytest

from simphi.libc.work_division import HOST, WorkDivision

ON = {"MKL_MIC_ENABLE": "1"}
SMALL = {"extends": "knc-7120p", "offload": {"automatic_side": 8, "automatic_depth": 4}}
MATRICES = """
    #include <mkl.h>
    ---
    enum {{ LD = 24 }};
    static {real} a[LD * LD], b[LD * LD], z[LD * LD];
    for (int i = 0; i < LD * LD; i++) a[i] = i % 7, b[i] = i % 5 - 2, z[i] = i % 3;
"""
SHOW = 'for (int i = 0; i < LD * LD; i++) printf("%.0f ", (double)z[i]);'
PRODUCT = "cblas_dgemm(101, 111, 111, 20, 10, 6, 1, a, LD, b, LD, 0, z, LD);"


def ids(result):
    assert result.ok, result.diagnostics
    return {found.id for found in result.diagnostics}


def test_two_cards_and_the_host_give_numpys_values(c):
    text = (
        MATRICES.format(real="float")
        + """
        printf("%d %d ", mkl_mic_enable(), mkl_mic_get_device_count());
        int m = 13, n = 20, k = 9, ld = LD; float alpha = 2, beta = -1;
        cblas_sgemm(101, 111, 112, 10, 11, 5, 1, a, LD, b, LD, 0, z, LD);
        sgemm("N", "T", &m, &n, &k, &alpha, a, &ld, b, &ld, &beta, z, &ld);"""
    )
    result = c(text + SHOW, machine=SMALL | {"cards": 2}, check=False)
    places = np.arange(24 * 24).reshape(24, 24)
    a, b, z = places % 7, places % 5 - 2, places % 3
    z[:10, :11] = a[:10, :5] @ b[:11, :5].T
    z.T[:13, :20] = 2 * a.T[:13, :9] @ b.T[:20, :9].T - z.T[:13, :20]
    assert result.stdout.split() == ["0", "2", *map(str, z.ravel())]
    assert ids(result) == {"unmeasured-library"} and not result.offload.hazards
    lanes = {span.lane for span in result.offload.timeline}
    assert {"host", "card 0", "card 1", "to card 1", "from card 1"} <= lanes


def test_the_division_decides_the_bytes_and_the_report_shows_them(c):
    text = f"""{MATRICES.format(real="double")} {PRODUCT}
        mkl_mic_set_workdivision(MKL_TARGET_MIC, 0, 1); {PRODUCT}
        {PRODUCT.replace("20", "8")}
        mkl_mic_disable(); {PRODUCT}"""
    env = {"MKL_MIC_WORKDIVISION": "0.25", "OFFLOAD_REPORT": "2"}
    result = c(text, machine=SMALL, env=ON | env, check=False)
    sent, received = [8 * (rows * 6 + 6 * 10) for rows in (5, 20)], [8 * 5 * 10, 8 * 20 * 10]
    assert result.offload.to_card_bytes == sum(sent)
    assert result.offload.to_host_bytes == sum(received)
    assert re.findall(r"Workdivision\] +(.*)", result.stdout) == ["0.75 0.25", "0.00 1.00"]
    assert re.findall(r"CPU->MIC Data\] +(\d+)", result.stdout) == list(map(str, sent))
    assert "[Offload]" not in result.stdout and "ran-on-host" in ids(result)


def test_a_large_product_is_faster_with_the_card_unless_that_is_full(c):
    text = """#include <mkl.h>
        ---
        long n = 30000;
        double *a = malloc(n * n * 8), *z = malloc(n * n * 8), start;
        for (int k = 0; k < 4; k++) {
            int size = k < 3 ? 4000 : n;
            k ? mkl_mic_enable() : mkl_mic_disable();
            start = dsecnd();
            cblas_dgemm(101, 111, 111, size, size, size, 1, a, size, a, size, 0, z, size);
            printf("%g ", 2e-9 * size * size * size / (dsecnd() - start));
        }"""
    result = c(text, threads=None, check=False)
    host, first, both, full = map(float, result.stdout.split())
    assert 250 < host < 333 and 2.5 * host < both < 333 + 1208  # the peaks, in GFLOP/s
    assert first < both / 2 and host < full < 333
    assert "not-offloaded" in ids(result) and result.uncertainty.high > 1.9


@pytest.mark.parametrize(
    ("settings", "processors"),
    [({}, 32), ({"compiler": "icc -mmic"}, 244), ({"machine": "knl-7250"}, 272)],
)
def test_the_variable_moves_a_program_to_the_host_of_a_card(c, settings, processors):
    result = c('printf("%d", omp_get_num_procs());', env=ON, **settings)
    assert int(result.stdout) == processors
    assert ("setting-ignored" in ids(result)) == bool(settings)


@pytest.mark.parametrize(
    ("variables", "shares", "ignored"),
    [
        ({}, [0.2, 0.4, 0.4], 0),
        ({"MKL_HOST_WORKDIVISION": "0"}, [0, 0.5, 0.5], 0),
        ({"MKL_MIC_1_WORKDIVISION": "0.1", "MKL_MIC_WORKDIVISION": "0.6"}, [0.6, 0.3, 0.1], 0),
        ({"MKL_HOST_WORKDIVISION": "1", "MKL_MIC_WORKDIVISION": "1"}, [0.5, 0.25, 0.25], 0),
        ({"MKL_HOST_WORKDIVISION": "0.1", "MKL_MIC_WORKDIVISION": "0.2"}, [0.8, 0.1, 0.1], 0),
        ({"MKL_MIC_WORKDIVISION": "50%", "MKL_MIC_2_WORKDIVISION": "1"}, [0.2, 0.4, 0.4], 2),
    ],
)
def test_the_environment_divides_the_work(variables, shares, ignored):
    division = WorkDivision(cards=2)
    assert len(list(division.read(variables))) == ignored
    assert list(division.shares({HOST: 1, 0: 2, 1: 2}).values()) == pytest.approx(shares)

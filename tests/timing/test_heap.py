"""Where `malloc` puts its blocks, and what their first touch costs."""

import pytest

KNL = {"machine": "knl-7250", "threads": 1, "page_size": "4 KiB", "check": False}
FILL = """
    double fill(size_t n) {
        char *block = malloc(n);
        double start = omp_get_wtime();
        for (size_t i = 0; i < n; i++) block[i] = 1;
        double took = omp_get_wtime() - start + 0 * block[n / 2];
        free(block);
        return took;
    }
    ---
    for (int k = 0; k < 4; k++) printf("%g\\n", fill(SIZE));"""


def fills(c, size):
    return [float(x) for x in c(FILL, params={"SIZE": size}, **KNL).stdout.split()]


def test_a_freed_block_comes_back_with_its_pages(c):
    first, *_, last = fills(c, 4_000_000)
    assert first - last == pytest.approx(4 * 0.9e-3, rel=0.15)


def test_a_block_beyond_the_threshold_gets_new_pages_each_time(c):
    first, *_, last = fills(c, 40_000_000)
    assert last == pytest.approx(first, rel=0.05) and last > 40 * 0.9e-3


def test_small_blocks_do_not_all_start_in_one_set(c):
    def seconds(allocation):
        text = f"""
            float *p[12], *all = malloc(12 * 272 * sizeof(float));
            for (int k = 0; k < 12; k++) p[k] = memset({allocation}, 0, 256 * sizeof(float));
            double start = omp_get_wtime();
            for (int turn = 0; turn < 100; turn++)
                #pragma ivdep
                for (int i = 0; i < 256; i++)
                    p[0][i] = {" + ".join(f"p[{k}][i]" for k in range(1, 12))};
            printf("%g\\n", omp_get_wtime() - start);"""
        return float(c(text, **KNL).stdout)

    assert seconds("malloc(256 * sizeof(float))") < 1.5 * seconds("all + 260 * k")

"""No pointer reaches a local array unless its address has gone somewhere."""

import pytest

from c_programs import marked_line

PROGRAM = """
    float *kept;
    struct row {{ float *data; }};
    __attribute__((noinline)) void keep(float *p) {{ kept = p; }}
    static inline float *same(float *p) {{ return p; }}
    __attribute__((noinline)) float last(struct row *row, int n) {{
        float own[65] = {{1}}, *view = own + 1;
        {escape}
        float *from = kept ? kept : row->data;
        for (int i = 0; i < n; i++) view[i] = from[i] + 1; // here
        return own[n];
    }}
    ---
    struct row row = {{calloc(64, sizeof(float))}};
    printf("%g", last(&row, 64));"""


@pytest.mark.parametrize(
    "escape",
    [
        "kept = own;",
        "keep(view - 1);",
        "row->data = same(own);",
        "long number = (long)own; kept = (float *)number;",
        "float *table[2] = {own, own}; kept = table[n & 1];",
    ],
)
def test_an_address_that_escapes(c, escape):
    assert c(PROGRAM.format(escape=escape)).stdout == "65"


def test_one_that_does_not_needs_no_test_for_overlap(c):
    result = c(text := PROGRAM.format(escape=""))
    (loop,) = (x for x in result.loops if x.line == marked_line(text))
    assert (result.stdout, loop.reason) == ("1", "vectorized")

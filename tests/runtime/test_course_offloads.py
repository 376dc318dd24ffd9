"""Each way of offloading that courses teach. The expected outputs were worked out on paper."""

import pytest

from host_programs import TWO_CARDS, faults, seconds, spans

LINE = """
    __attribute__((target(mic))) void line(float *y, float *x, int n, float slope, float shift) {
    #pragma omp parallel for
        for (int k = 0; k < n; ++k) y[k] = x[k] * slope + shift;
    }
    ---
    const int n = 100;
    float y[n], x[n], slope = 2, shift = 1;
    for (int k = 0; k < n; k++) x[k] = k, y[k] = 0;
    #pragma offload %s
    line(y, x, n, slope, shift);
    printf("%%g", y[99]);
"""
KEEPING = """
    #define MAKE alloc_if(1) free_if(0)
    #define KEEP alloc_if(0) free_if(0)
    #define DROP alloc_if(0) free_if(1)
"""


@pytest.mark.parametrize(
    ("clauses", "moved"),
    [
        ("target(mic)", (800, 800)),
        ("target(mic:3) in(x) out(y)", (400, 400)),
        ("target(mic) in(x : align(4096)) inout(y)", (800, 400)),
        ("target(mic) if(n > 100)", (0, 0)),
    ],
)
def test_arrays_on_the_stack(c, clauses, moved):
    result = c(LINE % clauses)
    assert (result.stdout, faults(result)) == ("199", [])
    assert (result.offload.to_card_bytes, result.offload.to_host_bytes) == moved


def test_without_a_card_only_an_optional_offload_runs(c):
    assert c(LINE % "target(mic) optional", machine="knl-7250").stdout == "199"
    assert faults(c(LINE % "target(mic:0)", machine="knl-7250")) == [("no-card", "error")]


def test_a_block_of_declarations_and_the_two_passes(c):
    text = """
        #pragma offload_attribute(push, target(mic))
        int visits;
        int where(void) {
            visits++;
        #ifdef __MIC__
            return 10 + _Offload_get_device_number();
        #else
            return 0;
        #endif
        }
        #pragma offload_attribute(pop)
        ---
        for (int card = 0, found; card < 3; card++) {
        #pragma offload target(mic:card) out(found)
            found = where() * 10 + visits;
            printf("%d ", found / 10);
        }
        printf("%d %d", where(), _Offload_number_of_devices());
    """
    assert c(text, machine=TWO_CARDS).stdout == "10 11 10 0 2"


def test_a_buffer_that_outlives_its_offload(c):
    result = c(f"""{KEEPING}
        int *p = calloc(100, sizeof *p);
        #pragma offload target(mic:0) in(p[0:100] : MAKE)
        {{ p[5] = 55; }}
        #pragma offload target(mic:0) in(p[0:100] : KEEP)
        {{ p[6] = 66; }}
        #pragma offload target(mic:0) out(p[0:100] : DROP)
        {{ p[7] = 77; }}
        printf("%d %d %d", p[5], p[6], p[7]);
    """)
    assert (result.stdout, faults(result)) == ("0 66 77", [])


def test_memory_that_only_the_card_has(c):
    result = c("""
        int *p, kept;
        #pragma offload target(mic:0) nocopy(p)
        { p = (int *)malloc(100 * sizeof *p); p[0] = 77; }
        #pragma offload target(mic:0) nocopy(p)
        { kept = p[0]; free(p); }
        printf("%d", kept);
    """)
    assert (result.stdout, faults(result), result.offload.to_card_bytes) == ("77", [], 0)


def test_a_host_section_and_an_offloading_section_overlap(c):
    text = """
        double __attribute__((target(mic))) work(double x, int steps) {
            for (int k = 0; k < steps; k++) x = 0.5 * x + 1;
            return x;
        }
        ---
        double near, far, begun;
        #pragma offload target(mic)
        {}
        begun = omp_get_wtime();
        #pragma omp parallel sections num_threads(TEAM)
        {
        #pragma omp section
            {
        #pragma offload target(mic)
                far = work(0, 4000000);
            }
        #pragma omp section
            near = work(5, 6000000);
        }
        printf("%g %g %f", near, far, omp_get_wtime() - begun);
    """
    in_turn, together = (c(text, params={"TEAM": team}) for team in (1, 2))
    assert together.stdout.startswith("2 2 ") and faults(together) == []
    card = seconds(in_turn, "compute", "card 0")
    serial, overlapped = (float(result.stdout.split()[2]) for result in (in_turn, together))
    assert overlapped == pytest.approx(max(card, serial - card), rel=0.05)


def test_double_buffered_input(c):
    result = c(f"""{KEEPING}
    #pragma offload_attribute(push, target(mic))
    int count = 500000;
    float *odd, *even, *answer;
    void square(float *x, float *y) {{
    #pragma omp parallel for
        for (int k = 0; k < count; k++) y[k] = x[k] * x[k];
    }}
    #pragma offload_attribute(pop)
    ---
    odd = malloc(4 * count), even = malloc(4 * count), answer = malloc(4 * count);
    even[0:count] = 1;
    odd[0:count] = 2;
    double sum = 0;
    #pragma offload_transfer target(mic:0) in(count) \\
        nocopy(odd, even, answer : length(count) MAKE)
    #pragma offload_transfer target(mic:0) in(even : length(count) KEEP) signal(even)
    for (int k = 0; k < 5; k++) {{
        if (k % 2 == 0) {{
    #pragma offload_transfer target(mic:0) if(k != 4) in(odd : length(count) KEEP) signal(odd)
    #pragma offload target(mic:0) nocopy(even) wait(even) out(answer : length(count) KEEP)
            square(even, answer);
        }} else {{
    #pragma offload_transfer target(mic:0) if(k != 4) in(even : length(count) KEEP) signal(even)
    #pragma offload target(mic:0) nocopy(odd) wait(odd) out(answer : length(count) KEEP)
            square(odd, answer);
        }}
        sum += __sec_reduce_add(answer[0:count]);
    }}
    #pragma offload_transfer target(mic:0) nocopy(odd, even, answer : length(count) DROP)
    printf("%g", sum / count);
    """)
    assert (result.stdout, faults(result)) == ("11", [])  # 1 + 4 + 1 + 4 + 1
    assert result.offload.to_card_bytes == result.offload.to_host_bytes == 10**7
    assert result.offload.split.hidden_transfer_s > 0


def test_a_struct_with_a_pointer_travels_in_pieces(c):
    result = c("""
        typedef struct { int length; char *text; } Word;
        ---
        Word word = {0, strcpy(malloc(11), "offload")};
        int length = word.length;
        char *text = word.text;
        #pragma offload target(mic) inout(length) inout(text : length(11))
        {
            Word copy = {length, text};
            copy.text[0] = 'O';
            length = strlen(copy.text);
            text = copy.text;
        }
        printf("%d %s", length, text);
    """)
    assert (result.stdout, faults(result)) == ("7 Offload", [])


def test_sections_into_and_status(c):
    result = c("""
        int from[4][5], to[20] = {0}, *part = calloc(100, 4);
        _Offload_status status;
        OFFLOAD_STATUS_INIT(status);
        for (int k = 0; k < 20; k++) from[k / 5][k % 5] = k;
        #pragma offload target(mic) in(from[1:2][:] : into(to[10:10])) status(status) \\
            out(part[50:2] : alloc(part[40:20]))
        { part[50] = to[10]; part[51] = to[19]; }
        printf("%d %d %d %d", part[50], part[51], to[10], status.result == OFFLOAD_SUCCESS);
    """)
    assert (result.stdout, faults(result)) == ("5 14 0 1", [])


def test_polling_a_signal_while_reading_what_the_card_only_reads(c):
    result = c("""
        int x[1000], total = 0, polls = 0, own = 0;
        x[:] = 2;
        #pragma offload target(mic:0) signal(&total)
        for (int k = 0; k < 1000; k++) total += x[k];
        for (int k = 0; k < 1000; k++) own += x[k];
        while (!_Offload_signaled(0, &total)) polls++;
        #pragma offload_wait target(mic:0) wait(&total)
        printf("%d %d %d", total, own, polls > 0);
    """)
    assert (result.stdout, faults(result)) == ("2000 2000 1", [])


SHARED = """
    _Cilk_shared int calls = 0;
    static _Cilk_shared int step = 1;
    int _Cilk_shared *_Cilk_shared data;
    int _Cilk_shared next(int x) { calls++; return x + step; }
    #pragma offload_attribute(push, _Cilk_shared)
    float left[64], right[64], both[64];
    int card(void) { return _Offload_get_device_number(); }
    void mark(int k) { data[k] = 1; }
    #pragma offload_attribute(pop)
    ---
"""


def test_shared_variables_and_functions(c):
    text = """
    int x = _Cilk_offload next(1), y = _Cilk_offload_to(1) card(), z;
    step = 10;
    z = _Cilk_spawn _Cilk_offload next(x);
    left[:] = 3;
    _Cilk_sync;
    right[:] = 4;
    _Cilk_offload _Cilk_for (int k = 0; k < 64; ++k) { both[k] = left[k] + right[k]; }
    printf("%d %d %d %d %g", x, y, z, calls, both[63]);
    """
    result = c(SHARED + text, machine=TWO_CARDS)
    assert result.stdout == "2 1 12 2 7" and result.ok


@pytest.mark.parametrize(
    ("allocate", "free"),
    [("malloc(4 << 20)", "free"), ("aligned_malloc(4 << 20, 64)", "aligned_free")],
)
def test_only_changed_pages_of_shared_memory_come_back(c, allocate, free):
    result = c(f"""{SHARED}
    data = _Offload_shared_{allocate};
    _Cilk_offload mark(5000);
    printf("%d", data[5000]);
    _Offload_shared_{free}(data);
    """)
    assert (result.stdout, faults(result), result.offload.to_host_bytes) == ("1", [], 4096)


def test_the_timers_tell_simulated_time(c):
    result = c("""
        #include <sys/time.h>
        #include <unistd.h>
        ---
        char *p = malloc(1 << 26);
        struct timeval day;
        #pragma offload_transfer target(mic) nocopy(p : length(1 << 26) alloc_if(1) free_if(0))
        double begun = omp_get_wtime();
        #pragma offload_transfer target(mic) in(p : length(1 << 26) alloc_if(0) free_if(0))
        printf("%f", omp_get_wtime() - begun);
        #pragma offload_transfer target(mic) nocopy(p : length(1 << 26) alloc_if(0) free_if(1))
        gettimeofday(&day, NULL);
        long before = day.tv_sec;
        sleep(3);
        gettimeofday(&day, NULL);
        printf(" %ld", day.tv_sec - before);
    """)
    (transfer,), (measured, slept) = spans(result, "transfer"), result.stdout.split()
    assert float(measured) == pytest.approx(transfer.end_s - transfer.start_s, rel=0.01)
    assert slept == "3" and result.time_s > 3

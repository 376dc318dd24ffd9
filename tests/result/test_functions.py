"""`functions[]` accounts for all of a program's time."""

import pytest

PROGRAMS = {
    "inlined helpers": """
        double a[100000];
        double square(double x) { return x * x; }
        void fill(void) { for (int i = 0; i < 100000; i++) a[i] = square(i); }
        ---
        for (int r = 0; r < 5; r++) fill();
    """,
    "mutual recursion": """
        int odd(int n);
        int even(int n) { return n ? odd(n - 1) : 1; }
        int odd(int n) { return n ? even(n - 1) : 0; }
        ---
        for (int r = 0; r < 100; r++) printf("%d", even(200 + r));
    """,
    "a list": """
        struct node { struct node *next; double value; };
        struct node *push(struct node *list) {
            struct node *new = malloc(sizeof *new); new->next = list; new->value = 1; return new;
        }
        double sum(struct node *n) { double s = 0; for (; n; n = n->next) s += n->value; return s; }
        ---
        struct node *list = 0;
        for (int i = 0; i < 20000; i++) list = push(list);
        printf("%g", sum(list));
    """,
    "the library": """
        int key[20000]; char from[1 << 20], to[1 << 20];
        int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
        ---
        for (int i = 0; i < 20000; i++) key[i] = rand();
        qsort(key, 20000, sizeof *key, order);
        memset(from, 1, sizeof from); memcpy(to, from, sizeof to);
    """,
}


def by_name(result):
    return {function.name: function for function in result.functions}


@pytest.mark.parametrize("machine", ["knc-7120p", "knl-7250"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_self_times_add_up_to_the_program(c, name, machine):
    result = c(PROGRAMS[name], machine=machine)
    assert sum(x.self_time_s for x in result.functions) == pytest.approx(result.time_s, rel=0.01)
    assert by_name(result)["main"].time_s == pytest.approx(result.time_s, rel=0.01)
    assert all(0 <= x.self_time_s <= x.time_s * (1 + 1e-9) for x in result.functions)


def test_calls_are_counted_whether_inlined_or_not(c):
    calls = {x.name: x.calls for x in c(PROGRAMS["inlined helpers"]).functions}
    assert calls == {"main": 1, "fill": 5, "square": 500_000}
    found = by_name(c(PROGRAMS["mutual recursion"]))
    assert found["even"].calls + found["odd"].calls == sum(range(201, 301))
    assert found["printf"].calls == 100


def test_a_library_routine_is_one_function_with_its_helpers(c):
    found = by_name(c(PROGRAMS["the library"]))
    assert {name for name in found if "sort" in name} == {"qsort"}
    assert (found["qsort"].calls, found["qsort"].file) == (1, "<library>")
    assert found["qsort"].time_s > found["qsort"].self_time_s + 0.99 * found["order"].time_s
    assert found["rand"].calls == 20_000
    assert found["memcpy"].self_time_s > 2**21 / 200e9

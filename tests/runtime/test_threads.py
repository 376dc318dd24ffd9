"""Programs whose threads wait for each other, against gcc, and the mistakes that they can make."""

import subprocess
import sys
from pathlib import Path

import pytest

import simphi
from c_programs import faults_by_line, gcc_output, marked_line, needs_gcc

PROGRAMS = sorted((Path(__file__).parent / "threaded").iterdir())
POSIX = "#include <pthread.h>\n#include <unistd.h>\n"


def found(result, id):
    return next(x for x in result.diagnostics if x.id == id)


@needs_gcc
@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_prints_what_gcc_does(path, tmp_path):
    result = simphi.run(path, threads=4)
    assert faults_by_line(result) == []
    assert result.stdout == gcc_output(path, tmp_path)


def test_a_deadlock_of_mutexes_names_both_threads_and_their_lines(c):
    text = """
        pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;
        void *other(void *x) {
            pthread_mutex_lock(&b); // here
            usleep(1000);
            pthread_mutex_lock(&a);
        }
        ---
        pthread_t thread;
        pthread_create(&thread, 0, other, 0);
        pthread_mutex_lock(&a);
        usleep(1000);
        pthread_mutex_lock(&b);
    """
    line = marked_line(POSIX + text)
    message = found(c(POSIX + text), "deadlock").message
    assert f"thread 1 took at line {line}" in message
    assert f"thread 1 waits at line {line + 2}" in message


def test_posix_threads_race(c):
    text = f"""{POSIX}
        long n;
        void *count(void *x) {{ for (int i = 0; i < 1000; i++) n++; return 0; }} // here
        ---
        pthread_t threads[2];
        for (int k = 0; k < 2; k++) pthread_create(threads + k, 0, count, 0);
        for (int k = 0; k < 2; k++) pthread_join(threads[k], 0);
    """
    assert faults_by_line(c(text)) == [("data-race", marked_line(text))]


def test_locks_that_go_hand_over_hand_put_threads_in_order(c):
    text = """
        omp_lock_t locks[3];
        int x;
        void meet(int me, int *held) {
            for (int k = 0; k < 3; k++) {
                int next = (*held + 1) % 3;
                omp_set_lock(locks + next);
                omp_unset_lock(locks + *held);
                *held = next;
            }
        }
        ---
        for (int k = 0; k < 3; k++) omp_init_lock(locks + k);
        #pragma omp parallel num_threads(2)
        {
            int me = omp_get_thread_num(), held = me;
            omp_set_lock(locks + held);
            #pragma omp barrier
            for (int turn = 0; turn < 20; turn++) {
                if (turn % 2 == me) x += turn;
                meet(me, &held);
            }
            #pragma omp barrier
            omp_unset_lock(locks + held);
        }
        printf("%d", x);
    """
    result = c(text)
    assert (result.stdout, faults_by_line(result)) == ("190", [])


@pytest.mark.parametrize(
    ("name", "statement"),
    [("lab.c", "free(malloc(40));"), ("lab.cpp", "std::vector<int> row(10, i);")],
)
def test_threads_take_turns_inside_malloc(c, name, statement):
    text = "#include <vector>\n" * name.endswith(".cpp")
    text += (
        f"---\n#pragma omp parallel for\nfor (int i = 0; i < 3000; i++) {{ {statement} }} // here"
    )
    few, many = (c(text, name, threads=threads) for threads in (1, 60))
    assert found(many, "contention").position.line == marked_line(text)
    assert "contention" not in [x.id for x in few.diagnostics]
    assert many.time_s > few.time_s / 5


@pytest.mark.parametrize(
    ("version", "printed"), [("", "8 1 10"), ("-fopenmp-version=45", "2 2 10")]
)
def test_a_scalar_that_no_clause_lists(c, version, printed):
    """In 4.5 it goes by value, though the card has a copy already. A reduction always returns."""
    text = """
        int changed = 2, held = 1, seen, sum = 0;
        #pragma omp target enter data map(to: held)
        held = 2;
        #pragma omp target map(from: seen)
        changed = 8, seen = held;
        #pragma omp target exit data map(delete: held)
        #pragma omp target teams distribute parallel for reduction(+: sum)
        for (int i = 0; i < 5; i++) sum += i;
        printf("%d %d %d", changed, seen, sum);
    """
    assert c(text, compiler=f"icc -qopenmp {version}").stdout == printed


def test_the_length_of_a_matrix_may_be_in_scalars(c):
    text = """
        static float m[10][20];
        #pragma offload target(mic) inout(m : length(200)) // here
        m[9][19] = 4;
        printf("%g", m[9][19]);
    """
    result = c(text)
    assert result.stdout == "4" and result.ok
    assert found(result, "length-in-scalars").position.line == marked_line(text)


def test_a_program_removes_only_files_that_it_made(c, tmp_path):
    (tmp_path / "old.txt").write_text("kept")
    result = c("""
        fclose(fopen("new.txt", "w"));
        printf("%d ", remove("new.txt"));
        printf("%d %d", remove("new.txt"), remove("old.txt"));
    """)
    assert result.stdout == "0 -1 -1"
    assert [x.read_text() for x in tmp_path.glob("*.txt")] == ["kept"]


RESERVED = """
import gc, sys, psutil, simphi
gc.disable()
simphi.run("lab.c", threads=int(sys.argv[1]))
print(psutil.Process().memory_info().vms)
"""


def test_a_failed_team_reserves_little_and_leaves_the_process_fit(c, tmp_path):
    def address_space(threads):
        assert found(c(stuck, threads=threads), "deadlock")
        command = [sys.executable, "-c", RESERVED, str(threads)]
        return int(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)

    stuck = """
        omp_lock_t lock;
        omp_init_lock(&lock);
        #pragma omp parallel
        omp_set_lock(&lock);
    """
    few = address_space(2)
    assert address_space(244) - few < 2**28
    fine = 'int n = 0;\n#pragma omp parallel reduction(+: n)\nn++;\nprintf("%d", n);'
    assert c(fine, threads=244).stdout == "244"


@pytest.mark.parametrize(
    "row", ["rows[omp_get_thread_num()]", "malloc(80)", "omp_get_thread_num() ? own : rows[0]"]
)
def test_a_place_that_each_thread_has_for_itself_is_no_race(c, row):
    result = c(f"""
        static double rows[4][16], sums[1000];
        #pragma omp parallel
        {{
            double own[10], *row = {row};
            #pragma omp for
            for (int i = 0; i < 1000; i++) {{
                for (int k = 0; k < 10; k++) row[k] = i + k;
                sums[i] = row[i % 10];
            }}
        }}
        printf("%g", sums[999]);
    """)
    assert (result.stdout, faults_by_line(result)) == ("1008", [])

"""What icc links behaves as a program, and the other tools start it and measure it."""

import json
import re
import subprocess
from pathlib import Path

import pytest

HEADERS = "#include <assert.h>\n#include <omp.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
WHERE = f"""{HEADERS}
    int main(int argc, char **argv) {{
        printf("%d/%d %s %s\\n", omp_get_max_threads(), omp_get_num_procs(),
               argv[argc - 1], getenv("SIZE"));
        return argc;
    }}"""


def test_the_page_of_the_manual(sh, tmp_path):
    page = (Path(__file__).parents[2] / "docs/shell.md").read_text()
    *texts, steps = re.findall(r"^```\w+\n(.*?)^```", page, re.M | re.S)
    for name, text in zip(["main.c", "saxpy.c", "Makefile"], texts, strict=True):
        (tmp_path / name).write_text(text)
    status, output, errors = sh(steps)
    assert (status, "simphi:" in errors) == (0, False), errors
    assert re.findall(r"(\d+) threads: y = 40", output) == ["120", "60", "120", "120"]
    assert "LOOP WAS VECTORIZED" in output and re.search(r"Symbol\n.*\[\.\] (saxpy|main)", output)
    assert "y[i] += a * x[i]" in (tmp_path / "report/report.html").read_text()


def test_where_a_program_runs_and_what_it_sees(sh):
    script = """icc -qopenmp a.c -o host; icc -qopenmp -mmic a.c -o card; set +e
        ./host 'a b'; echo $?
        export OMP_NUM_THREADS=5 SIZE=1; ./card
        micnativeloadex card -a '-x "y z"' -e 'SIZE=2' -d 0
        SIMPHI_ENV_SIZE=3 mpirun -n 1 ./host
        micnativeloadex ./host; mpirun -np 2 ./host; micnativeloadex card -d 1"""
    _, output, errors = sh(script, {"a.c": WHERE})
    assert output.splitlines() == [
        *("32/32 a b (null)", "2", "5/244 ./card (null)", "244/244 y z 2", "5/32 ./host 3")
    ]
    for words in ("SIZE is set in the shell", "Pass them with -e", "Build it with -mmic"):
        assert words in errors
    assert "one rank" in errors and "no card 1" in errors


def test_a_program_for_another_machine(sh):
    sh("icc -mmic a.c -o knc; icc -xMIC-AVX512 a.c -o knl", {"a.c": WHERE}, "knl-7250")
    assert sh("./knl", machine="knl-7250")[1].startswith("272/272")
    for command, machine in (("./knc", "knl-7250"), ("./knc", "knl-pcie"), ("./knl", "knc-7120p")):
        status, _, errors = sh(command, machine=machine)
        assert status == 126 and "cannot execute" in errors


def test_it_answers_each_line_as_it_comes_and_says_nothing_twice(sh, tmp_path, variables_of):
    text = f"""{HEADERS}
        int main(void) {{
            long n, sum = 0;
            char line[9];
            while (printf("%ld?\\n", sum), scanf("%ld", &n) == 1)
                for (long i = 0; i < n; i++) sum += i % 3;
            putchar(0xFF), fprintf(stderr, "%s", fgets(line, 9, stdin));
            for (int i = 0; i < 1100; i++) printf("%1000d", i);
        }}"""
    sh("icc a.c", {"a.c": text})
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["./a.out"], cwd=tmp_path, env=variables_of("knc-7120p"), **pipes) as ran:
        for asked, answer in ((0, b"\n3\n"), (3, b"30000000\n"), (30000003, b"end\n")):
            assert ran.stdout.readline() == b"%d?\n" % asked
            ran.stdin.write(answer), ran.stdin.flush()
        assert (ran.stdout.read(1), len(ran.stdout.read())) == (b"\xff", 1_100_000)
        assert ran.stderr.read() == b"end\n"


def test_faults_files_and_the_stack(sh, tmp_path):
    text = f"""{HEADERS}
        int deep(void) {{ volatile char big[20 << 20]; return big[rand() % 9] = 0; }}
        int main(int argc, char **argv) {{
            assert(argc > 1);
            return argc > 2 ? deep() : fputs("kept", fopen(argv[1], "w")) < 0;
        }}"""
    script = """icc -O0 a.c; set +e
        for words in '' out.txt ../out.txt a.out 'a b'; do ./a.out $words; echo $?; done
        ulimit -s 65536 && ./a.out a b; echo $?"""
    _, output, errors = sh(script, {"a.c": text})
    assert output.split() == ["134", "0", "139", "139", "139", "0"], errors
    assert (tmp_path / "out.txt").read_text() == "kept"
    assert re.findall(r"\[([\w-]+)\]$", errors, re.M) == [
        *("assertion-failed", "forbidden-file", "forbidden-file", "stack-overflow")
    ]


def test_numactl_chooses_the_memory(sh):
    text = f"""{HEADERS}
        double a[1 << 24];
        int main(void) {{
            double start = 0;
            for (int step = 0; step < 3; step++) {{
                start = omp_get_wtime();
                #pragma omp parallel for
                for (int i = 0; i < 1 << 24; i++) a[i] += 1;
            }}
            printf("%g\\n", omp_get_wtime() - start);
        }}"""
    script = """icc -qopenmp -xMIC-AVX512 a.c; export OMP_NUM_THREADS=68
        ./a.out; numactl -m 1 ./a.out; numactl --preferred=1 ./a.out; numactl -H
        numactl --membind=2 ./a.out"""
    _, output, errors = sh(script, {"a.c": text}, "knl-7250")
    plain, bound, preferred = map(float, output.split()[:3])
    assert plain > 3 * bound and bound == preferred
    assert "node 1 cpus:\nnode 1 size: 16384 MB" in output and "nodes are 0 to 1" in errors


def test_profiles(sh, tmp_path):
    text = """
        #include <math.h>
        float a[1024], b[1024];
        __attribute__((noinline)) void work(void) {
            #pragma novector
            for (int i = 0; i < 1024; i++) a[i] += b[i];
            for (int i = 0; i < 8; i++) b[i] = 1;
        }
        int main(void) { for (int k = 0; k < 1000; k++) work(); }"""
    script = """icc -profile-functions a.c
        perf stat -x, -o stat -e cycles,instructions,L1-dcache-loads,branch-misses ./a.out
        perf record ./a.out; rm a.c; perf annotate; micinfo"""
    _, output, _ = sh(script, {"a.c": text})
    counts = {
        x.split(",")[2]: x.split(",")[0] for x in (tmp_path / "stat").read_text().split("\n")[:4]
    }
    assert counts["branch-misses"] == "<not supported>"
    assert int(counts["L1-dcache-loads"]) == pytest.approx(2 * 1024 * 1000, rel=0.01)
    assert 3 <= int(counts["instructions"]) / 1024e3 <= 7
    assert float(re.search(r"([\d.]+) \|     5 .*a\[i\] \+= b", output)[1]) > 95
    rows = [x.split("\t") for x in min(tmp_path.glob("loop_prof_funcs_*")).read_text().split("\n")]
    assert rows[1][4:6] == ["1000", "work"]
    assert int(rows[2][0]) == pytest.approx(int(counts["cycles"]), rel=0.01)
    assert re.search(r"Active Cores +: 61", output)


def test_a_sweep_of_a_program_outside_the_shell(sh, tmp_path, command, monkeypatch):
    sh("icc -qopenmp -mmic a.c", {"a.c": WHERE.replace("return argc", "return 0")})
    monkeypatch.setenv("OMP_NUM_THREADS", "9")
    program = str(tmp_path / "a.out")
    result = json.loads(command("run", program, "--json")[1])
    assert (result["machine"], result["stdout"][:7]) == ("knc-7120p", "244/244")
    assert [x["id"] for x in result["diagnostics"]] == ["shell-variable"]
    status, output, _ = command("run", program, "--sweep", "threads=2,3", "--json")
    assert status == 0 and '"2/244' in output and '"3/244' in output


def test_only_an_overrun_into_the_padding_of_malloc_goes_on(sh):
    text = f"""{HEADERS}#include <string.h>
        int main(int argc, char **argv) {{
            char *name = malloc(strlen("Mary")), *bytes = malloc(20);
            strcpy(name, "Mary");
            for (int i = 0; i < atoi(argv[1]); i++) bytes[i] = i;
            printf("%s %d\\n", name, bytes[atoi(argv[1]) - 1]);
        }}"""
    script = "icc a.c; set +e; for n in 24 25; do ./a.out $n; echo $?; done"
    _, output, errors = sh(script, {"a.c": text})
    assert output.splitlines() == ["Mary 23", "0", "139"]
    assert (errors.count("[out-of-bounds]"), errors.count("[heap-overrun]")) == (1, 4)
    assert "out-of-bounds" in sh("simphi run ./a.out --json --set 'argv=[24]'")[1]


def test_names_that_old_programs_expect_and_a_warning_that_comes_once(sh):
    text = """
        #include <iostream>
        #include <stdio.h>
        #include <sys/stat.h>
        int main(int argc, char **argv) {
            #pragma scop
            getopt(argc, argv, "f:");
            FILE *file = fopen64(optarg, "r");
            fseeko64(file, 9, SEEK_SET);
            std::cout << optind << " " << ftello64(file) << " " << (S_IRWXG | S_IXOTH);
        }"""
    _, output, errors = sh("icpc -ffreestanding a.cc; ./a.out -f a.cc", {"a.cc": text})
    assert (output, errors.count("warning")) == ("3 9 57", 1)


def test_short_sorts_are_not_charged_as_allocations(c, monkeypatch):
    monkeypatch.setattr("simphi.execute.budget.FRAME_OPERATIONS", 5 * 10**7)
    result = c(f"""{HEADERS}
        int compare(const void *a, const void *b) {{ return *(int *)a - *(int *)b; }}
        int main(void) {{
            int v[300], sum = 0;
            for (int k = 0; k < 10000; k++) {{
                int n = k ? 3 : 300;
                for (int i = 0; i < n; i++) v[i] = n - i;
                qsort(v, n, sizeof *v, compare);
                sum += v[0] + v[n - 1];
            }}
            printf("%d", sum);
        }}""")
    assert result.stdout == str(301 + 4 * 9999)


def test_closed_output_and_arguments_that_are_no_text(sh):
    script = r"""icc -qopenmp a.c; set +e; ./a.out >&-; echo $?; ./a.out "$(printf '\377')" """
    _, output, errors = sh(script, {"a.c": WHERE})
    assert (output, errors) == ("1\n32/32 \xff (null)\n", "")

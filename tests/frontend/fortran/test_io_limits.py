"""Input and output where gfortran is no guide: Intel's formats, messages, limits and threads."""

import codecs

import pytest

from fortran_statements import Program
from simphi.diagnostics import InputError, ProgramError


@pytest.fixture
def run(tmp_path):
    return Program(tmp_path).run


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("'(i,i,i)') 1, i8, i2", f"{1:12}{0:23}{0:7}\n"),
        ("'(f,f)') 1.5, 2d0", f"{1.5:15.7f}{2:25.16f}\n"),
        ("'(e,g,g,l,g)') 1., 2., 3, .true., 'ab'", f"  0.1000000E+01   2.000000    {3:12} Tab\n"),
        ("'(i2f4.1a1x''b'')') 1, 2., 'a'", " 1 2.0a b\n"),
        ("'(a\\)') 'a'", "a"),
    ],
)
def test_intels_formats(run, statement, expected):
    assert run(f"write(*,{statement}") == expected


CLEAN = b"1 2\n 3\nabc\n&g i = 4 /\n5\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN[:-1],
        codecs.BOM_UTF8 + CLEAN,
        CLEAN.replace(b" ", b"\t"),
    ],
)
@pytest.mark.parametrize("unit", [5, 10])
def test_files_as_users_save_them(tmp_path, data, unit):
    (tmp_path / "fort.10").write_bytes(data)
    script = f"""
        read({unit},*) i, j
        read({unit},'(i5/a)') k, s
        read({unit},nml=g)
        read({unit},'(i3)',advance='no',iostat=ios) i2
        read({unit},*,iostat=u) x
        write(*,'(*(g0,:,"|"))') i, j, k, s, i2, ios, u
    """
    assert Program(tmp_path, data).run(script) == "4|2|3|abc         |5|-2|-1\n"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("open(9,file='in.txt',status='old')", "OPEN of unit 9 fails: 'in.txt' cannot be opened"),
        ("read(*,*,err=1) i", "READ of unit 5 (stdin) fails: there is nothing left"),
        ("s = '1 x2'\nread(s,*,end=1) i, j", "'x2' is no value for item 2, of type integer"),
        ("write(*,'(f5.1)') 1", "item 1 is of type integer, but the descriptor F"),
        ("write(*,'(i5,y)') 1", "'(i5,y)' is wrong at character 5"),
        ("write(*,'(i5') 1", "Unexpected end"),
        ("write(*,'(1x)') 1", "no descriptor left"),
        ("write(s,*) 1d0", "it needs 26 characters, and a record holds 12"),
        ("read(*,nml=g)", "has &g"),
        ("write(*,'(i99999999)') 1", "limit of 10,000"),
        ("write(*,'(f9.99999999999999999999)') 1.", "limit of 10,000"),
        ("write(*,'(999999999pf9.1)') 1.", "limit of 10,000"),
        ("write(*,'(a2000000000)') 'a'", "a record holds"),
        ("write(*,'(2000000000x,a)') 'a'", "a record holds"),
        ("write(*,'(999999999(999999999(sp)))')", "100,000 steps"),
        ("write(*,'(*(1x))')", "data descriptor"),
        (f"write(*,'{'(' * 5000}')", "50 levels"),
    ],
    ids=lambda text: text[:30],
)
def test_a_failure_that_is_not_handled_names_its_cause(run, script, cause):
    with pytest.raises(ProgramError, match=r"^lab\.f90:7: .*\[io-error\]") as caught:
        run(script)
    assert cause in str(caught.value)


def test_labels_handle_failures(run):
    assert run("read(*,*,end=1) i\nwrite(*,'(f5.1,a)',err=1) 1, 'skipped'") == ""


@pytest.mark.parametrize(
    ("script", "feature"),
    [
        ("write(*,'(dc,f5.1)') 1.", "descriptor DC"),
        ("write(*,'(<n>i5)') 1", "between < and >"),
        ("write(*,'(i<n>)') 1", "between < and >"),
        ("open(9,convert='big_endian')", "CONVERT='big_endian'"),
        ("open(9,share='denyrw')", "SHARE= in OPEN"),
        ("line = '&g a(1,2)=1 /'\nread(line,nml=g)", "a(1,2)"),
    ],
)
def test_refusals_name_the_feature(run, script, feature):
    with pytest.raises(InputError, match="unsupported-fortran") as caught:
        run(script)
    assert feature in str(caught.value)


@pytest.mark.parametrize(
    ("script", "id"),
    [
        ("open(9,file='../out.txt',iostat=ios)", "forbidden-file"),
        ("open(9,file='lab.F90')\nwrite(9,*) 1", "forbidden-file"),
        ("open(9,access='direct',recl=2000000000)\nwrite(9,rec=1) 1", "too-much-output"),
        ("open(9,access='stream')\nwrite(9,pos=2000000000) 1", "too-much-output"),
    ],
)
def test_the_sandbox_holds(run, tmp_path, script, id):
    (tmp_path / "lab.F90").write_text("end\n")
    with pytest.raises(ProgramError, match=id):
        run(script)


def test_a_file_of_the_users_is_read_and_left_alone(tmp_path):
    (tmp_path / "in.yaml").write_text("7\n")
    (tmp_path / "old.txt").write_text("8\n")
    program = Program(tmp_path)
    program.run("open(9,file='in.yaml')\nread(9,*) i\nwrite(*,'(i0)') i")
    program.run("open(9,file='old.txt')\nclose(9,status='delete')")
    assert (program.output, program.said) == ("7\n", ["setting-ignored"])
    assert (tmp_path / "old.txt").exists()


def test_unknown_values_print_as_question_marks(tmp_path):
    program = Program(tmp_path)
    form = [program.placed(b"(i3,2f5.1)"), 10]
    for handle in (
        program.call("start", "write unit=* fmt=s", *form),
        program.call("start", "write unit=* fmt=*"),
    ):
        program.call("number", handle, ord("i"), 4, None)
        program.call("number", handle, ord("c"), 4, 1.0, None)
        program.call("end", handle)
    assert program.output == f"  ?    ?    ?\n{'?':>12}{'?':>36}\n"


def test_threads_of_a_program_keep_their_lines_apart(c, tmp_path):
    result = c(
        """
        long __io_start(const char*, ...);
        void __io_number(long, int, int, ...);
        void __io_items(long, int, int, void*, long);
        int __io_end(long);
        ---
        double x[2];
        long h = __io_start("read internal=a fmt=*", "1.5, 2d0", 8L, 1L);
        __io_items(h, 'r', 8, x, 2);
        __io_end(h);
        #pragma omp parallel num_threads(2)
        {
            long h = __io_start("write unit=* fmt=s", "(i2/f4.1)", 9L);
            __io_number(h, 'i', 4, omp_get_thread_num());
            #pragma omp barrier
            __io_number(h, 'r', 8, x[omp_get_thread_num()]);
            __io_end(h);
        }
        h = __io_start("write unit=n fmt=s advance=s", 10, "(a)", 3L, "no", 2L);
        __io_items(h, 'a', 3, "end", 1);
        __io_end(h);
        """
    )
    assert result.ok and result.stdout in (" 0\n 1.5\n 1\n 2.0\n", " 1\n 2.0\n 0\n 1.5\n")
    assert (tmp_path / "fort.10").read_text() == "end\n"

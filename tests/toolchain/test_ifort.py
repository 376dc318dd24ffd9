"""ifort in the shell: modules across files, archives, C's objects, and its options."""

FILES = {
    "shapes.f90": """
        module shapes
          integer, parameter :: n = 64
          real :: u(n)
        end module
        """,
    "main.f90": """
        use shapes
        u = 1
        call from_c(k)
        !$omp parallel
        print '(3i2)', int(u(1)), kind(1.0), k
        !$omp end parallel
        end
        """,
    "side.c": "void from_c_(int *k) { *k = 7; }\n",
}


def test_modules_archives_and_c(sh):
    script = """
        mkdir mod
        ifort -c -module mod shapes.f90
        ifort -c -Imod -r8 -vec-report2 main.f90
        icc -c side.c
        ar rcs libown.a shapes.o side.o
        ifort main.o -L. -lown
        ./a.out
        ! ifort main.o shapes.o
        """
    status, output, errors = sh(script, FILES)
    assert status == 0 and " 1 8 7\n" in output
    assert "main.f90(2): remark: LOOP WAS VECTORIZED" in output + errors
    assert "This OpenMP directive is ignored without -qopenmp" in errors
    assert "main.f90:3: undefined reference to `from_c_'" in errors
    assert "shapes.mod" not in errors and "unknown option" not in errors


def test_a_module_that_is_not_compiled_yet(sh):
    text = "use omp_lib\nuse shapes\n#ifdef __MIC__\nx = 1\n#endif\nend\n"
    status, _, errors = sh("ifort -c -fpp -mmic main.f90", {"main.f90": text})
    assert status == 0 and "shapes.mod" in errors and "omp_lib" not in errors

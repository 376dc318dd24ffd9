"""MKL's generators, vector math, threads and complaints; memkind; and MPI with one rank."""

import numpy as np
import pytest
from scipy import special, stats

import simphi
from c_programs import faults_by_line, marked_line
from simphi import InputError

MKL = "#include <mkl.h>\n#include <mathimf.h>\n---\n"
MPI = "#include <mpi.h>\n---\nMPI_Init(0, 0);\n"
STREAM = "VSLStreamStatePtr s, t; vslNewStream(&s, VSL_BRNG_MT19937, 7);\n"


def numbers(result):
    assert result.ok, result.diagnostics
    return np.array(result.stdout.split(), float)


def ids(result):
    return {found.id for found in result.diagnostics}


def test_the_example_solves_its_system():
    result = simphi.run("c_mkl", machine="knl-7250", params={"N": 100})
    assert result.ok and result.stdout.endswith("is right\n")
    assert {"cblas_dgemm", "LAPACKE_dgesv"} <= {x.name for x in result.functions if x.self_time_s}


def test_each_distribution_is_the_one_that_it_names(c):
    wanted = {
        "f, vsRngUniform(0, s, N, f, -2, 3)": stats.uniform(-2, 5),
        "f, vsRngGaussian(0, s, N, f, 1, 2)": stats.norm(1, 2),
        "d, vdRngGaussian(2, s, N, d, 0, 1)": stats.norm(),
        "d, vdRngExponential(0, s, N, d, 1, 3)": stats.expon(1, 3),
        "d, vdRngLognormal(0, s, N, d, 0, 0.5, 1, 2)": stats.lognorm(0.5, 1, 2),
        "k, viRngUniform(0, s, N, k, -5000, 5000)": stats.uniform(-5000, 10_000),
    }
    text = f"""{MKL}{STREAM}enum {{ N = 3000 }}; float f[N]; double d[N]; int k[N];
        #define SHOW(r, call) call; for (int i = 0; i < N; i++) printf("%.9g ", (double)r[i]);
        {" ".join(f"SHOW({x})" for x in wanted)}"""
    result = c(text)
    for drawn, distribution in zip(numbers(result).reshape(6, -1), wanted.values(), strict=True):
        assert stats.kstest(drawn, distribution.cdf).pvalue > 0.001
        assert abs(np.corrcoef(drawn[1:], drawn[:-1])[0, 1]) < 0.07
    assert ids(result) == {"other-sequence", "unmeasured-library"}


def test_a_stream_skips_ahead_and_leapfrogs_in_its_own_sequence(c):
    text = f"""{MKL}{STREAM}double r[24];
        vslCopyStream(&t, s);
        vdRngUniform(0, s, 5, r, 0, 1), vdRngUniform(0, s, 7, r + 5, 0, 1);
        vslSkipAheadStream(t, 2), vslLeapfrogStream(t, 1, 3), vdRngUniform(0, t, 3, r + 12, 0, 1);
        vslNewStream(&t, VSL_BRNG_MT19937, 8), vdRngUniform(0, t, 3, r + 15, 0, 1);
        vslNewStream(&t, VSL_BRNG_MT2203 + 5, 7), vdRngUniform(0, t, 3, r + 18, 0, 1);
        vslNewStream(&t, VSL_BRNG_MT19937, 7), vslSkipAheadStream(t, 1L << 32);
        vdRngUniform(0, t, 3, r + 21, 0, 1);
        for (int i = 0; i < 24; i++) printf("%.17g ", r[i]);"""
    drawn = numbers(c(text))
    assert list(drawn[12:15]) == list(drawn[3:12:3]) and len(set(drawn)) == 21


def test_threads_that_share_a_stream_race(c):
    text = f"""{MKL}{STREAM}static float r[8][4];
        #pragma omp parallel for
        for (int i = 0; i < 8; i++) vsRngUniform(0, s, 4, r[i], 0, 1);"""
    assert "data-race" in ids(c(text))


def test_vector_math_and_intels_functions_are_scipys(c):
    x = np.array([1e-300, 1e-12, 1e-5, 0.1, 0.499, 0.5, 0.9, 1 - 1e-13])
    wanted = {
        "vdErfInv(8, x, y)": special.erfinv(x),
        "vdErfcInv(8, x, y)": special.erfcinv(x),
        "vdCdfNormInv(8, x, y)": special.ndtri(x),
        "vdCdfNorm(8, x, y)": special.ndtr(x),
        "vmdLn(8, x, y, VML_LA)": np.log(x),
        "vdMul(8, y, x, y)": np.log(x) * x,
        "vdPowx(8, x, 0.5, y)": x**0.5,
        "vdInvSqrt(8, x, y)": x**-0.5,
        "vdSinCos(8, x, y, z)": np.sin(x),
        "vdAbs(8, z, y)": np.cos(x),
    }
    text = f"{MKL}double x[] = {{{str(x.tolist())[1:-1]}}}, y[8], z[8];\n"
    text += "".join(f'{v}; for (int i = 0; i < 8; i++) printf("%.17g ", y[i]);\n' for v in wanted)
    np.testing.assert_allclose(numbers(c(text)).reshape(-1, 8), [*wanted.values()], rtol=1e-13)


def test_long_vectors_and_large_matrices_are_shared_among_mkls_threads(c):
    text = f"""{MKL}enum {{ M = 300, N = 500 }};
        static double a[M * N], x[M], y[N];
        for (int i = 0; i < M * N; i++) a[i] = i % N, x[i % M] = 2, y[i % N] = 1;
        cblas_dgemv(CblasColMajor, CblasNoTrans, N, M, 0.5, a, N, x, 1, 3, y, 1);
        printf("%g %.0f ", y[7], cblas_ddot(M * N, a, 1, a, 1));
        for (int k = 0; k < 2; k++) {{
            double start = dsecnd();
            vdExp(M * N, a, a);
            printf("%d %g ", mkl_get_max_threads(), dsecnd() - start);
            mkl_set_num_threads(1);
        }}"""
    element, dot, many, quick, one, slow = numbers(c(text, env={"MKL_NUM_THREADS": "8"}))
    assert (element, dot) == (300 * 7 + 3, 300 * sum(j * j for j in range(500)))
    assert (many, one) == (8, 1) and slow > 4 * quick


def test_only_a_measured_routine_keeps_the_range_narrow(c):
    text = MKL + "int n = 4000; double *a = calloc(n * n, 8), *z = calloc(n * n, 8);\n"
    gemm, syrk = (
        c(text + call, machine="knl-7250", threads=2, compiler="icc -qopenmp -O2")
        for call in (
            "cblas_dgemm(101, 111, 112, n, n, n, 1, a, n, a, n, 0, z, n);",
            "cblas_dsyrk(101, 121, 111, n, n, 1, a, n, 0, z, n);",
        )
    )
    assert "unmeasured-library" in ids(syrk) - ids(gemm)
    assert gemm.uncertainty.high < 1.5 < 1.9 < syrk.uncertainty.high
    assert syrk.flops == pytest.approx(gemm.flops / 2, rel=0.01)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("cblas_dgemm(101, 111, 111, 2, 2, 2, 1, a, 1, a, 2, 0, a, 2)", "9 cblas_dgemm"),
        ('dgemm("N", "N", &n, &n, &n, a, a, &one, a, &n, a, a, &n)', "8 DGEMM "),
        ('dgemv("X", &n, &n, a, a, &n, a, &one, a, a, &one)', "1 DGEMV "),
        ("vdExp(-1, a, a)", "1 vdExp"),
        ("LAPACKE_dpotrf(102, 'L', -1, a, 1)", "3 LAPACKE_dpotrf"),
    ],
)
def test_a_wrong_argument_gets_xerblas_message(c, call, complaint):
    text = f'{MKL}int n = 2, one = 1; double a[4] = {{5}};\n{call}; // here\nprintf("%g", *a);'
    result, (number, name) = c(text), complaint.split(" ", 1)
    said = f"Intel MKL ERROR: Parameter {number} was incorrect on entry to {name}."
    assert result.stdout == f"\n{said}\n5"
    (found,) = (x for x in result.diagnostics if x.severity == "error")
    assert (found.id, found.position.line) == ("bad-argument", marked_line(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#include <mpi.h>\n---\nMPI_Barrier(MPI_COMM_WORLD);", "before MPI_Init"),
        (MPI + "MPI_Finalize(); MPI_Barrier(MPI_COMM_WORLD);", "after MPI_Finalize"),
        (MPI + "MPI_Init(0, 0);", "only once"),
        (MPI + "int a; MPI_Bcast(&a, 1, MPI_INT, MPI_COMM_WORLD, 0);", "communicator"),
        (MPI + "int a; MPI_Send(&a, -1, MPI_INT, 0, 0, MPI_COMM_WORLD);", "negative"),
        (MPI + "int a; MPI_Allreduce(&a, &a, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);", "IN_PLACE"),
        (MPI + "int a[4]; MPI_Allgather(a, 2, MPI_INT, a + 2, 1, MPI_INT, 1);", "longer"),
        (MKL + STREAM + "float r[4]; vsRngGaussian(77, s, 4, r, 0, 1);", "method"),
        (MKL + "double a = 1; LAPACKE_dgetrs(102, 'N', 1, 1, &a, 1, &(int){0}, &a, 1);", "pivot"),
        (MKL + "mkl_mic_set_workdivision(MKL_TARGET_MIC, 0, 50);", "from 0 to 1"),
    ],
)
def test_a_misuse_is_an_error_at_its_line(c, text, words):
    (found,) = (x for x in c(f"{text} // here").diagnostics if x.severity == "error")
    assert (found.id, found.position.line) == ("bad-argument", marked_line(f"{text} // here"))
    assert words in found.message


def test_a_factor_of_zero_reads_nothing_and_a_result_needs_its_own_memory(c):
    text = f"""{MKL}double a = NAN, z = 2;
        cblas_dgemm(101, 111, 111, 1, 1, 1, 0, &a, 1, &a, 1, 3, &z, 1);
        cblas_daxpy(1, 0, &a, 1, &z, 1), printf("%g", z);
        cblas_dgemm(101, 111, 111, 1, 1, 1, 1, &z, 1, &a, 1, 0, &z, 1); // here"""
    result = c(text)
    assert result.stdout == "6"
    assert faults_by_line(result) == [("overlapping-arguments", marked_line(text))]


def test_a_routine_that_reads_what_is_in_flight_is_reported_at_the_offload(c):
    text = f"""{MKL}static double a[100];
        #pragma offload target(mic:0) out(a) signal(a) // here
        for (int i = 0; i < 100; i++) a[i] = 1;
        printf("%g", cblas_dasum(100, a, 1));
        #pragma offload_wait target(mic:0) wait(a)
        """
    assert faults_by_line(c(text)) == [("read-before-wait", marked_line(text))]


@pytest.mark.parametrize("name", ["lab.c", "lab.cpp"])
def test_a_program_may_have_routines_of_these_names_itself(c, name):
    text = """
        float saxpy(float a) { return a + 1; }
        float cdfnorm(float x) { return 7; }
        extern double dgemm_;
        double dgemm_ = 3;
        ---
        printf("%g %g %g", saxpy(1), cdfnorm(0.f), dgemm_);"""
    assert c(text, name=name).stdout == "2 7 3"


@pytest.mark.parametrize("name", ["lab.c", "lab.cpp"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (MKL + "cblas_zdotc_sub(0, 0, 1, 0, 1, 0);", "part of MKL"),
        (MKL + 'DSYEV("N", "U", 0);', "part of MKL"),
        (MKL + "mkl_mic_free_memory(MKL_TARGET_MIC, 0);", "part of MKL"),
        (MKL + "VSLStreamStatePtr s; vslNewStream(&s, VSL_BRNG_SOBOL, 1);", "quasi-random"),
        ("#include <fftw3.h>\n---\nfftw_plan plan = fftw_plan_dft_1d(8, 0, 0, 1, 0);", "FFT"),
        (MPI + "MPI_Send(0, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);", "another MPI rank"),
        (MPI + "MPI_Recv(0, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, 0);", "one rank"),
    ],
)
def test_what_is_missing_is_refused_by_name(c, text, words, name):
    with pytest.raises(InputError) as raised:
        c(f"{text} // here", name=name)
    (found,) = raised.value.diagnostics
    assert words in found.message and found.position.line == marked_line(f"{text} // here")


@pytest.mark.parametrize("name", ["lab.c", "lab.cpp"])
def test_one_rank_talks_to_itself(c, name):
    text = f"""{MPI}int a[] = {{1, 2, 3}}, b[3] = {{0}}, place = 1, n; double x = 2.5, sum;
        MPI_Request request; MPI_Status status;
        MPI_Allreduce(&x, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        MPI_Reduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
        MPI_Irecv(b, 3, MPI_INT, 0, 5, MPI_COMM_WORLD, &request);
        MPI_Send(a, 1, MPI_INT, 0, 4, MPI_COMM_WORLD);
        MPI_Send(a + 1, 2, MPI_INT, 0, 5, MPI_COMM_WORLD);
        MPI_Wait(&request, &status), MPI_Get_count(&status, MPI_INT, &n);
        MPI_Recv(b + 2, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        MPI_Sendrecv(a, 3, MPI_INT, MPI_PROC_NULL, 0, b, 3, MPI_INT, MPI_PROC_NULL, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Gatherv(b, 1, MPI_INT, a, &place, &place, MPI_INT, 0, MPI_COMM_WORLD);
        printf("%g %d %d %d %d %d %d", sum, n, b[0], b[1], b[2], status.MPI_TAG, a[1]);"""
    result = c(text, name=name)
    assert (result.stdout, ids(result)) == ("2.5 2 2 3 1 4 2", {"one-rank"})


@pytest.mark.parametrize("name", ["lab.c", "lab.cpp"])
def test_a_bound_block_needs_room_in_mcdram(c, name):
    text = """
        #include <hbwmalloc.h>
        #include <memkind.h>
        ---
        hbw_policy_t first = hbw_get_policy();
        printf("%d %d ", first == HBW_POLICY_PREFERRED, hbw_set_policy(HBW_POLICY_BIND));
        printf("%d ", hbw_set_policy(HBW_POLICY_PREFERRED) != 0);
        for (int k = 0; k < 2; k++) printf("%d ", hbw_malloc(10L << 30) != 0);
        printf("%d ", memkind_malloc(MEMKIND_HBW, 10L << 30) != 0);
        printf("%d", memkind_malloc(MEMKIND_HBW_PREFERRED, 10L << 30) != 0);"""
    result = c(text, name=name, machine="knl-7250", memory="ddr")
    assert result.stdout == "1 0 1 1 0 0 1" and "no-mcdram" in ids(result)

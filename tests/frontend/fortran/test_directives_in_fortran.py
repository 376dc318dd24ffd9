"""Offload, OpenMP and hints as Fortran writes them, and what simphi says when they are misused."""

import re

import pytest

from fortran_programs import marked_line, run_fortran, source
from simphi.diagnostics import InputError

OF_C = re.compile(r"pragma|malloc|restrict|__attribute__|_if\([01]\)|\bdouble\b|parallel for")


def printed(result):
    """The numbers of each line, from a run in which nothing is wrong."""
    assert [x for x in result.diagnostics if x.severity == "error"] == []
    return [[float(x) for x in line.split()] for line in result.stdout.splitlines()]


def check_marks(text, diagnostics):
    """Each line that ends in `! id: words` has that diagnostic, and no other has an error."""
    marks = (re.search(r"! ([a-z-]+): (.*)", line) for line in source(text).splitlines())
    wanted = {(k, x[1]): x[2] for k, x in enumerate(marks, 1) if x}
    found = {(x.position.line, x.id): x for x in diagnostics}
    assert {key for key, x in found.items() if x.severity == "error"} <= wanted.keys()
    for key, words in wanted.items():
        assert words in found[key].message
    assert [x.message for x in diagnostics if OF_C.search(x.message)] == []


def test_clauses(tmp_path):
    text = """
    use mic_lib
    integer :: a(6), b(6), m(3, 2), first = 1, second = 2
    integer, allocatable :: h(:)
    type(offload_status) :: state
    a = [1, 2, 3, 4, 5, 6]; b = 0; m = 1
    !DIR$ OFFLOAD BEGIN TARGET(MIC:0) IN(a(3:4)) &
    !DIR$ & OUT(b(3:4)) status(state) mandatory
    b(3:4) = 2 * a(3:4)
    !DIR$ END OFFLOAD
    print *, b, state%result
    !dec$ offload begin target(mic) in(a(1:2) : into(b(5:6))) &
    !dir& inout(m(2:3, 2))
    m(2:3, 2) = b(5:6) + 10
    !dec$ end offload
    print *, m
    allocate (h(-2:3)); h(:) = a
    !dir$ offload begin target(mic) inout(h(0:1) : alloc(h(-1:2)) align(64))
    h(-1) = 7; h(0:1) = h(-1)
    !dir$ end offload
    !dir$ offload_transfer target(mic:0) in(h : length(6) free_if(.false.)) signal(first)
    !dir$ offload target(mic:0) nocopy(h : free_if(.true.)) out(b) wait(first) signal(second)
    b = h
    !dir$ offload_wait target(mic:0) wait(second)
    !dir$ offload target(mic) if(a(1) > 1) optional
    i = offload_get_device_number()
    print *, b, i, offload_number_of_devices()
    """
    assert printed(run_fortran(tmp_path, text)) == [
        [0, 0, 6, 8, 0, 0, 0],
        [1, 1, 1, 1, 11, 12],
        [1, 2, 7, 7, 5, 6, -1, 1],
    ]


def test_fixed_form_with_a_common_block(tmp_path):
    text = """
cdir$ attributes offload:mic :: work
      subroutine work(b)
      real b(*)
      common /blk/ a(8), n
cdir$ attributes offload:mic :: /blk/
      b(1:n) = 2 * a(1:n)
      end
      real b(8)
      common /blk/ a(8), n
      n = 8
      a = 1
      s = 0
cdir$ offload target(mic:0) in(/blk/)
cdir$& out(b)
      call work(b)
CDEC$ OMP OFFLOAD TARGET(MIC)
!dir&  in(b)
C$OMP PARALLEL DO
C$OMP+ REDUCTION(+:S)
      do 20 i = 1, 8
   20 s = s + b(i)
      print *, s
      end
"""
    (path := tmp_path / "lab.f").write_text(text)
    assert printed(run_fortran(tmp_path, "", workload=str(path))) == [[16]]


def test_each_side_has_its_own_allocations(tmp_path):
    text = """
    module m
      !dir$ options /offload_attribute_target=mic
      real, allocatable :: u(:)
    contains
      subroutine make(n)
        allocate (u(0:n)); u = 1
      end subroutine
      integer function total()
        total = sum(u)
    #ifdef __MIC__
        total = total + 100
    #endif
      end function
      !dir$ end options
      subroutine dummies(e, s, z, n)
        real :: e(n), s(:), z(*)
        !dir$ offload begin target(mic) inout(z : length(n))
        e = 1; s = size(s); z(1:n) = 9
        !dir$ end offload
      end subroutine
    end module
    ---
    use m
    type grid
      real, allocatable :: v(:)
    end type
    type(grid) :: g
    real, allocatable :: own(:)
    real :: e(2), s(4), z(2)
    character(4) :: word
    call make(2)
    !dir$ offload target(mic:0) nocopy(u)
    call make(4)
    !dir$ offload begin target(mic:0) nocopy(u, own)
    i = total(); allocate (own(5)); own = 3
    !dir$ end offload
    g%v = [1, 2]; word = '12'
    !dir$ offload begin target(mic:0) in(u) nocopy(own) inout(g%v)
    j = total(); g%v = g%v + sum(own); word = trim(word) // '3'
    deallocate (own)
    !dir$ end offload
    !dir$ offload target(mic:0) nocopy(g%v)
    k = merge(1, 0, allocated(g%v))
    print *, i, j, total(), size(u), g%v, word, k
    e = 0; s = 0; z = 0
    call dummies(e, s(::2), z, 2)
    print *, e, s, z
    """
    assert printed(run_fortran(tmp_path, text, "lab.F90")) == [
        [105, 103, 3, 3, 16, 17, 123, 0],
        [1, 1, 2, 0, 2, 0, 9, 9],
    ]


def test_hazards(tmp_path):
    text = """
    subroutine shift(a, b)
      real :: a(100), b(100)
      do i = 2, 100
        a(i) = b(i - 1) + 1 ! false-promise: Dummy arguments must not overlap
      end do
    end subroutine
    module m
      !dir$ attributes offload:mic :: u
      real, allocatable :: u(:)
    contains
      real function total()
        total = sum(u) ! not-allocated: A card has its own arrays
      end function
    end module
    ---
    use m
    real :: a(100), b(100), c(100), zeros(100)
    data zeros /100 * 0./
    a = 1; b = 0; s = 0; u = a
    call shift(b, b)
    !$omp parallel do
    do i = 1, 100
      s = s + a(i) ! data-race: use a reduction
    end do
    !dir$ offload target(mic:0) out(a) nocopy(zeros) ! undefined-read: 400 B of a
    a = a + zeros
    !dir$ offload target(mic:0) in(a, b)
    b = a + 1
    print *, b(3) ! stale-result: `out` or `inout`
    !dir$ offload target(mic:0) in(a) out(c) signal(c)
    c = a + 1
    print *, c(3) ! read-before-wait: Wait for line
    !dir$ offload target(mic:0)
    s = total() ! no-target-attribute: !dir$ attributes offload:mic
    """
    check_marks(text, run_fortran(tmp_path, text).diagnostics)


MISWRITTEN = """
!$omp parallel do foo(a) ! bad-pragma: no clause of !$omp parallel do
!$omp parallel for ! bad-pragma: Write `do`
!dir$ offload target(mic) in(a : length(3) ! syntax: the directive's end
!dir$ offload target(mic) in(a[0:3]) ! bad-pragma: a(1:n)
!$omp end ! bad-pragma: Say which construct
!$omp workshare private(a) ! bad-pragma: workshare takes no clause
"""
MISUSED = """
real :: a(9)
!dir$ offload in(a) ! bad-pragma: !dir$ offload needs target(mic)
a = 1
!dir$ offload target(mic) status(i) ! bad-pragma: from the module mic_lib
a = 1
!$omp parallel do reduction(iand:x)
do i = 1, 2 ! invalid-fortran: iand does not apply
end do
!$omp parallel do default(none) shared(a) ! bad-pragma: list 't'
do i = 1, 2
  t = i; a(i) = t
end do
x = ddot(9, a, 1, a, 1) ! invalid-fortran: returns real(8)
"""


@pytest.mark.parametrize("text", [MISWRITTEN, MISUSED], ids=["miswritten", "misused"])
def test_refusals(tmp_path, text):
    with pytest.raises(InputError) as refusal:
        run_fortran(tmp_path, text)
    check_marks(text, refusal.value.diagnostics)


def test_allocatables_pass_between_threads(tmp_path):
    text = """
    use omp_lib
    real, allocatable, save :: own(:)
    !$omp threadprivate(own)
    real, allocatable :: c(:), last(:), gone(:)
    real, pointer :: p(:)
    real, target :: t(3)
    own = [1, 2, 3]; t = 1; n = 0; k = 0
    allocate (last(0:1), gone(2))
    call omp_set_num_threads(3)
    !$omp parallel copyin(own) private(c, p, gone) reduction(+:n, k)
    n = n + sum(own)
    !$omp single
    allocate (c(5:6)); c = 2; p => t(2:3); deallocate (gone)
    !$omp end single copyprivate(c, p, gone)
    k = k + sum(c) + lbound(c, 1) + sum(p) + merge(100, 0, allocated(gone))
    !$omp do lastprivate(last)
    do i = 1, 8
      last = i
    end do
    !$omp end parallel
    print *, n, k, last, lbound(last)
    """
    assert printed(run_fortran(tmp_path, text)) == [[18, 33, 8, 8, 0]]


def test_workshare_reads_and_allocates_before_it_stores(tmp_path):
    text = """
    real, allocatable :: a(:)
    real :: b(100), d(100)
    b = 2; d = 2; k = 0
    !$omp parallel workshare
    k = k + 1
    a = b + 1
    b = b / b(2)
    d = d / first(d)
    !$omp end parallel workshare
    print *, k, sum(a), sum(b), sum(d)
    contains
    pure real function first(x)
      real, intent(in) :: x(100)
      first = x(1)
    end function
    """
    assert printed(run_fortran(tmp_path, text)) == [[1, 300, 100, 100]]


def test_hints(tmp_path):
    text = """
    real function scaled(x, k)
      !dir$ attributes vector : uniform(k) :: scaled
      real, intent(in) :: x, k
      scaled = x * k
    end function
    ---
    real, allocatable :: a(:), b(:)
    !dir$ attributes fastmem, align:64 :: a, b
    allocate (a(64), b(64)); a = 1; s = 0; j = 0
    !dir$ assume_aligned a:64, b(1):64
    !dir$ simd reduction(+:s) private(t) linear(j:1) vectorlength(8)
    do i = 1, 64
      j = j + 1; t = a(j); s = s + t
    end do
    !dir$ ivdep
    !dir$ vector aligned
    !dir$ unroll(2)
    do i = 1, 64
      b(i) = scaled(a(i), 2.)
    end do
    !dir$ nosimd
    b = b + 1 ! here
    print *, s, j, b(64)
    """
    result = run_fortran(tmp_path, text, machine="knl-7250")
    assert printed(result) == [[64, 64, 3]]
    assert not any(x.severity == "warning" or OF_C.search(x.message) for x in result.diagnostics)
    assert [x.vectorized for x in result.loops if x.line == marked_line(text)] == [False]


def test_blas_and_c(tmp_path):
    (tmp_path / "side.c").write_text(
        """
        extern struct { int n; } blk_;
        double twice(double);
        void old_(double *x) { x[0] = blk_.n++; }
        double Scaled(double x, double *y) { return twice(x) * y[0]; }
        """
    )
    text = """
    real(8) function twice(x) bind(c)
      real(8), value :: x
      twice = 2 * x
    end function
    ---
    interface
      real(8) function scaled(x, y) bind(c, name='Scaled')
        real(8), value :: x
        real(8) :: y(*)
      end function
    end interface
    real(8) :: x(2), y(2), ddot
    common /blk/ n
    n = 3; x = 1; y = 1
    call old(x)
    call daxpy(2, 2d0, x, 1, y, 1)
    print *, n, scaled(5d0, x), ddot(2, x, 1, y, 1)
    """
    files = [str(tmp_path / name) for name in ("lab.f90", "side.c")]
    assert printed(run_fortran(tmp_path, text, workload=files)) == [[4, 30, 24]]


def test_a_dependence_may_name_an_element_outside_its_array(tmp_path):
    text = """
    integer :: a(4) = 1
    !$omp parallel
    !$omp single
    do i = 1, 4
      !$omp task depend(in: a(i - 1)) depend(out: a(i))
      if (i > 1) a(i) = a(i) + a(i - 1)
      !$omp end task
    end do
    !$omp end single
    !$omp end parallel
    print *, a
    """
    assert printed(run_fortran(tmp_path, text)) == [[1, 2, 3, 4]]
    with pytest.raises(InputError, match="`local` on a `do concurrent` is not supported"):
        run_fortran(tmp_path, "do concurrent (i = 1:2) local(t)\nend do")


def test_a_program_with_no_heading_may_begin_with_a_directive(tmp_path):
    text = """
    subroutine unused
    end
    !$omp parallel num_threads(3)
    print *, 7
    !$omp end parallel
    """
    assert printed(run_fortran(tmp_path, text)) == [[7]] * 3

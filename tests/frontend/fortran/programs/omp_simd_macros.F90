! SIMD loops over a flat array that a macro indexes, with lines that only OpenMP compiles.
#define NX 12
#define NY 6
#define AT(i, j) ((i) + NX*((j) - 1))
module kernels
  implicit none
contains
  pure real function ramp(x, top)
    !$omp declare simd(ramp) uniform(top)
    real, intent(in) :: x, top
    ramp = min(max(x, 0.0), top)
  end function
end module

program omp_simd_macros
  use kernels
  implicit none
  real :: a(NX*NY), b(NX*NY), total, peak, t
  integer :: i, j, k
  logical :: threaded
  threaded = .false.
  !$ threaded = .true.
#ifdef _OPENMP
  print *, 'with OpenMP', threaded
#else
  print *, 'without OpenMP', threaded
#endif
  !$omp simd collapse(2)
  do j = 1, NY
    do i = 1, NX
      a(AT(i, j)) = mod(i*j, 7) - 1.5
    end do
  end do
  b = 0
  !$omp parallel do private(i)
  do j = 2, NY - 1
    !$omp simd private(t) simdlen(8)
    do i = 2, NX - 1
      t = a(AT(i - 1, j)) + a(AT(i + 1, j)) + a(AT(i, j - 1)) + a(AT(i, j + 1))
      b(AT(i, j)) = ramp(t, 6.0)
    end do
    !$omp end simd
  end do
  print '(12f5.1)', b
  total = 0
  peak = -huge(peak)
  !$omp parallel do simd reduction(+:total) reduction(max:peak) lastprivate(t)
  do i = 1, NX*NY
    t = a(i)*b(i) + i
    total = total + t
    peak = max(peak, t)
  end do
  print *, total, peak, t
  !$omp simd safelen(4)
  do i = 5, NX*NY
    a(i) = a(i - 4) + 1
  end do
  k = 0
  !$omp simd linear(k:2)
  do i = 1, NX
    k = k + 2
    b(i) = a(k)
  end do
  print '(12f5.1)', a(AT(1, NY):), b(:NX)
end program

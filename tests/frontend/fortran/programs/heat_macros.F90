! An implicit heat equation whose kind, size and boundaries are chosen by macros.
#define CELLS 10
#define ORDER 2
#define SQUARE(x) ((x)*(x))
#define LAPLACE(u, i) (u(i - 1) - 2*u(i) + \
                       u(i + 1))
#define CHECK(condition) if (.not. (condition)) print *, 'failed on line', __LINE__
#ifndef WP
#  define WP 8
#endif
program heat_macros
  implicit none
  real(WP) :: u(0:CELLS + 1), rhs(CELLS), ratio
  integer :: i, step
#if ORDER == 1
  real(WP), parameter :: theta = 1
#elif ORDER == 2
  real(WP), parameter :: theta = 0.5
#else
#error "ORDER is 1 or 2"
#endif
  ratio = 0.01d0*SQUARE(CELLS + 1)
  u = [(real(i*(CELLS + 1 - i), WP), i = 0, CELLS + 1)]
  do step = 1, 4
    do i = 1, CELLS
      rhs(i) = u(i) + (1 - theta)*ratio*LAPLACE(u, i)
    end do
    call thomas(-theta*ratio, 1 + 2*theta*ratio, rhs, u(1:CELLS))
#ifdef VERBOSE
    print *, rhs
#endif
    print '(10f8.3)', u(1:CELLS)
    CHECK(minval(u) >= 0)
  end do
  CHECK(maxval(u) < 1)
#undef ORDER
#if !defined(ORDER) && CELLS > 4
  print *, 'CELLS ' // 'is', CELLS, kind(u)
#endif
contains
  subroutine thomas(off, diagonal, b, x)
    real(WP), intent(in) :: off, diagonal, b(:)
    real(WP), intent(out) :: x(:)
    real(WP) :: pivot(size(b))
    integer :: k
    pivot(1) = diagonal
    x(1) = b(1)
    do k = 2, size(b)
      pivot(k) = diagonal - SQUARE(off)/pivot(k - 1)
      x(k) = b(k) - off*x(k - 1)/pivot(k - 1)
    end do
    x(size(b)) = x(size(b))/pivot(size(b))
    do k = size(b) - 1, 1, -1
      x(k) = (x(k) - off*x(k + 1))/pivot(k)
    end do
  end subroutine
end program

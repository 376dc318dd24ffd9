! Conjugate gradients on a compressed-row matrix held in allocatable components.
module sparse
  implicit none
  integer, parameter :: dp = kind(1d0)
  type csr
    integer :: n = 0
    integer, allocatable :: start(:), column(:)
    real(dp), allocatable :: value(:)
  end type csr
contains
  function compressed(dense) result(a)
    real(dp), intent(in) :: dense(:, :)
    type(csr) :: a
    integer :: i, j
    a%n = size(dense, 1)
    allocate (a%start(a%n + 1), a%column(0))
    a%value = pack(transpose(dense), transpose(dense) /= 0)
    a%start(1) = 1
    do i = 1, a%n
      a%column = [a%column, pack([(j, j = 1, a%n)], dense(i, :) /= 0)]
      a%start(i + 1) = size(a%column) + 1
    end do
  end function compressed

  pure function times(a, x) result(y)
    type(csr), intent(in) :: a
    real(dp), intent(in) :: x(:)
    real(dp) :: y(a%n)
    integer :: i, lo, hi
    do i = 1, a%n
      lo = a%start(i)
      hi = a%start(i + 1) - 1
      y(i) = dot_product(a%value(lo:hi), x(a%column(lo:hi)))
    end do
  end function times

  subroutine clear(a)
    type(csr), intent(out) :: a
  end subroutine clear
end module sparse

program sparse_conjugate_gradient
  use sparse
  implicit none
  integer, parameter :: n = 18
  real(dp) :: dense(n, n), rho, previous, alpha
  real(dp), dimension(n) :: x, r, p, q
  type(csr) :: a, saved(2)
  integer :: i, step
  dense = 0
  do i = 1, n
    dense(i, i) = 4 + 0.1_dp*i
    if (i > 1) dense(i, i - 1) = -1
    if (i > 5) dense(i, i - 5) = -1.5_dp
  end do
  a = compressed(dense + transpose(dense))
  saved = a
  saved(2)%value = 2*saved(2)%value
  print '(19i4)', a%start
  x = 0; r = 1; p = r
  rho = sum(r*r)
  do step = 1, 7
    q = times(a, p)
    alpha = rho/dot_product(p, q)
    x = x + alpha*p
    r = r - alpha*q
    previous = rho
    rho = sum(r**2)
    p = r + (rho/previous)*p
    print '(i3,es12.3)', step, sqrt(rho)
  end do
  call clear(a)
  print *, a%n, allocated(a%value), allocated(saved(1)%value)
  print '(6f10.4)', x, times(saved(2), x) - times(saved(1), x)
end program sparse_conjugate_gradient

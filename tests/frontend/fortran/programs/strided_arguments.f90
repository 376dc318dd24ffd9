! Sections with strides go to assumed-shape dummies and, by copy, to old-style ones.
program strided_arguments
  implicit none
  type sample
    integer :: tag
    real(8) :: value
  end type
  real(8) :: a(6, 5), v(12)
  type(sample) :: log(4)
  integer :: i, j
  real(8), external :: total
  a = reshape([((i + 10d0*j, i = 1, 6), j = 1, 5)], [6, 5])
  v = [(i, i = 1, 12)]
  call running(a(2, :))
  call running(a(6:1:-2, 3))
  call old_ramp(5, a(4, :))
  call old_ramp(6, a(1:5:2, 4:5))
  call rotate(a(1, :), a(6, 5:1:-1))
  call border(a(2:6:2, ::2))
  print '(5f9.2)', (a(i, :), i = 1, 6)
  call rotate(v(1::2), v(2::2))
  call old_ramp(4, v(12:1:-3))
  call old_ramp(0, v(5:4))
  print '(6f9.2)', v
  print *, total(3, v(::4)), total(4, 2*v(1:4) + 1), total(2, v([7, 3])), total(3, v(10))
  log = [(sample(i, i*1.5d0), i = 1, 4)]
  call running(log%value)
  call old_ramp(2, log(2:3)%value)
  print '(i3,f8.2)', log
contains
  subroutine running(x)
    real(8), intent(inout) :: x(:)
    integer :: k
    do k = 2, size(x)
      x(k) = x(k) + x(k - 1)
    end do
  end subroutine
  subroutine rotate(x, y)
    real(8), dimension(:), intent(inout) :: x, y
    real(8) :: t(size(x))
    t = x/2 + y
    y = y/2 - x
    x = t
  end subroutine
  subroutine border(b)
    real(8), intent(inout) :: b(:, :)
    b(:, 1) = -b(:, 1)
    call running(b(size(b, 1), size(b, 2):1:-1))
  end subroutine
end program

subroutine old_ramp(n, x)
  integer n, i
  real(8) x(n)
  do i = 1, n
    x(i) = x(i) + 100*i
  end do
end

real(8) function total(n, x)
  integer n
  real(8) x(*)
  total = sum(x(1:n))
end

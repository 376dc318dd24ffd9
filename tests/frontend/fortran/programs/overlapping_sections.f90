! Assignments whose two sides overlap, beside the loops that they do not equal.
program overlapping_sections
  implicit none
  integer, parameter :: n = 10
  integer :: v(n), m(4, 4), i, k
  real(8) :: u(0:5, 0:5)
  call fresh; v(2:) = v(:n - 1); call show('right')
  call fresh; v(:n - 1) = v(2:); call show('left')
  call fresh
  do i = 2, n
    v(i) = v(i - 1)
  end do
  call show('loop')
  call fresh; v = v(n:1:-1); call show('reversed')
  call fresh; v(2:n - 1) = v(:n - 2) + v(3:); call show('both')
  call fresh; v(2::2) = v(:5); call show('spread')
  call fresh; v(:5) = v(2::2); call show('gathered')
  call fresh; v = v*10/v(3); call show('own scale')
  call fresh; v = v - sum(v)/n; call show('centred')
  call fresh; v(v(1):v(2)) = v(v(2):v(1):-1); call show('own bounds')
  do k = -2, 2, 2
    call fresh; v(3 + k:8 + k) = v(3:8) + 100; call show('variable')
  end do
  m = reshape([(i, i = 1, 16)], [4, 4])
  m(2, :) = m(:, 3)
  m(:, 1) = m(4, 4:1:-1)
  print '(4i5)', m
  m = m - 2*transpose(m)
  m(2:, 2:) = m(:3, :3) + m(2:, :3)
  print '(4i5)', m
  m(1:2, :) = matmul(m(3:4, :), m)
  print '(4i7)', m
  u = 0
  u(0, :) = 64
  do k = 1, 3
    u(1:4, 1:4) = (u(0:3, 1:4) + u(2:5, 1:4) &
                 + u(1:4, 0:3) + u(1:4, 2:5))/4  ! Jacobi, not Gauss-Seidel
  end do
  print '(6f8.3)', u
contains
  subroutine fresh
    integer :: j
    v = [(j*(j + 1)/2 + 1, j = 1, n)]
  end subroutine
  subroutine show(title)
    character(*) :: title
    print '(a11,10i5)', title, v
  end subroutine
end program

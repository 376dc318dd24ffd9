! All the roots of a polynomial at once, and the complex intrinsics.
program complex_roots
  implicit none
  integer, parameter :: dp = kind(1d0), n = 4
  complex(dp), parameter :: eye = (0, 1)
  complex(dp) :: c(0:n), z(n), w, pauli(2, 2)
  complex :: s
  integer :: sweep, i, k
  c = [(3d0, 1d0), (-2d0, 0.5d0), (0d0, 4d0), (1d0, -1d0), (1d0, 0d0)]
  z = (0.4_dp, 0.9_dp)**[(k, k = 0, n - 1)]
  do sweep = 1, 40
    do i = 1, n
      z(i) = z(i) - horner(z(i))/product(z(i) - z, mask=[(k /= i, k = 1, n)])
    end do
  end do
  do i = 1, n
    print '(4f10.4,l2)', z(i), abs(z(i)), atan2(aimag(z(i)), real(z(i))), abs(horner(z(i))) < 1d-9
  end do
  print 1, sum(z), product(z), dot_product(z, c(1:)), sum(z*c(1:))
  w = cmplx(0.5_dp, -1.25_dp, dp)
  print 1, sqrt(w), exp(w), log(w), sin(w), cos(w), w**w, w**(-2), 2**w, w**0.5_dp, 1/w
  print 1, sqrt(cmplx(-4, kind=dp)), conjg(w)*eye, -w + 1
  s = w
  print *, s, s*s, kind(s), cmplx(3), cmplx(1, 2) == (1.0, 2.0), s /= w
  print *, int(w*4), real(w), dble(s), kind(real(w)), kind(cmplx(w))
  pauli = reshape([complex(dp) :: 1, 2 + eye, 2 - eye, 3], [2, 2])
  print 1, matmul(pauli, conjg(transpose(pauli)) + eye)
  do k = -2, 2
    print '(9i4)', (escape(cmplx(i/4.0 - 1.25, k/2.0 + 0.125)), i = 0, 8)
  end do
1 format (2(' (', f9.4, ',', f9.4, ')', :))
contains
  complex(dp) function horner(x)
    complex(dp), intent(in) :: x
    integer :: j
    horner = c(n)
    do j = n - 1, 0, -1
      horner = horner*x + c(j)
    end do
  end function
  integer function escape(point)
    complex, intent(in) :: point
    complex :: q
    q = 0
    do escape = 1, 12
      q = q**2 + point
      if (real(q)**2 + aimag(q)**2 > 4) exit
    end do
  end function
end program

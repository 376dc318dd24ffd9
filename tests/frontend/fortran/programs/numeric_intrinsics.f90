! Rounding, remainders and the elementary functions, in both precisions.
program numeric_intrinsics
  implicit none
  real :: x(7) = [-2.5, -1.5, -0.75, 0.25, 0.5, 2.5, 3.0]
  real(8) :: t
  integer :: p(4) = [7, -7, 7, -7], q(4) = [3, 3, -3, -3], i
  print '(a8,7i5)', 'int', int(x), 'nint', nint(x), 'floor', floor(x), 'ceiling', ceiling(x)
  print '(a8,7f6.1)', 'aint', aint(x + 4), 'anint', anint(x), 'abs', abs(2*x)
  print *, p/q, mod(p, q), modulo(p, q)
  print *, sign(p, q), dim(p, q), abs(p)
  print '(7f7.2)', mod(x, 0.875), modulo(x, 0.875), modulo(x, -2.0), sign(1.5, x), dim(x, 0.25)
  print *, max(p, q, 0), min(p(1), q(1), 5, 4)
  print '(7f7.2)', max(x, -1.0), min(x, x(7:1:-1), 1.0)
  print *, nint(3d9, kind=8), floor(-1d10 - 0.5d0, 8), int(-3.99d0), dprod(x(1), x(3))
  print *, real(p(1))/2, dble(x(3)), real(q(1), 8), x(1)**2, x(5)**q(3), p**2
  do i = 1, 4
    t = 0.23d0*i
    print '(7f10.5)', sin(t), cos(t), tan(t), asin(t), acos(t), atan(t), atan2(-t, t - 0.5d0)
    print '(7f10.5)', sinh(t), cosh(t), tanh(t), exp(t), log(t), log10(t), sqrt(t)
    print '(7f10.5)', erf(t), erfc(t), gamma(t), log_gamma(t), hypot(t, 1d0), asinh(t), t**t
  end do
  print '(7f9.3)', sin(x), cos(x), tan(x), atan(x), exp(x), tanh(x)
  print '(7f9.3)', log(abs(x)), log10(abs(x)), sqrt(abs(x)), abs(x)**1.5, atan2(x, -1.0)
  print '(7f9.3)', asin(x/4), acos(x/4), sinh(x), cosh(x)
  t = 1
  do i = 1, 5
    t = t*(-37.5d0)
    print '(es12.4,2i10)', t, nint(t), ceiling(log10(abs(t)))
  end do
  print *, merge(p, q, p > q), merge(1.0, 2.0, t > 0)
end program

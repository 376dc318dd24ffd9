! Kinds, mixed arithmetic and the inquiries about the number models.
program kinds_and_models
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64, output_unit
  implicit none
  integer, parameter :: long = selected_int_kind(15), dp = kind(0d0)
  integer(int8) :: small(4) = [1_int8, -7_int8, 100_int8, 127_int8]
  integer(kind=int16) :: medium = 30000
  integer(long) :: factorial
  real(real32) :: x = 0.1
  real(real64) :: y
  logical(1) :: flag
  integer :: i
  print *, selected_int_kind(2), selected_int_kind(4), selected_int_kind(9), long, int64
  print *, selected_real_kind(6), selected_real_kind(p=10), selected_real_kind(r=100)
  print *, kind(small + medium), kind(medium*2), kind(x*1_long), kind(x + 1d0), kind('a')
  print *, huge(small), huge(medium), huge(i), huge(factorial)
  print *, digits(i), digits(x), digits(y), radix(x), bit_size(medium)
  print *, precision(x), precision(y), range(i), range(x), range(y)
  print *, minexponent(x), maxexponent(x), minexponent(y), maxexponent(y)
  print '(3es14.5)', epsilon(x), tiny(x), huge(x)
  print '(3es14.5e3)', epsilon(y), tiny(y), huge(y)
  factorial = 1
  do i = 1, 20
    factorial = factorial*i
    if (mod(i, 5) == 0) write (output_unit, *) i, factorial, int(mod(factorial, 1009_long), int16)
  end do
  print *, small/2_int8, sum(int(small)), medium + 30000, 2_long**40
  y = x
  print '(3f20.15)', y, 0.1_dp, real(0.1_dp, real32)
  print *, y == 0.1_dp, y == 0.1, 7/2*2.0, 2.0*7/2, 2**(-1), 2.0**(-1), -2**2, 2**3**2
  y = -52.375_dp
  print *, exponent(y), fraction(y), scale(y, 3), set_exponent(y, 2)
  print '(2es14.5)', spacing(y), spacing(x), rrspacing(y), rrspacing(x)
  print *, nearest(1.0, 1.0) - 1 == epsilon(x), nearest(y, -1.0_dp) < y
  i = y
  flag = i < y
  print *, i, flag, kind(flag), logical(flag, 4) .neqv. .true., real(16777217), dble(16777217)
end program kinds_and_models

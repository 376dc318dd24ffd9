! Formatted and list-directed output of every type, with reversion and overflowing fields.
program edit_descriptors
  implicit none
  character(*), parameter :: row = '(1x,a,t10,3(i3,:,","))'
  real(8) :: x(6) = [0d0, 0.0625d0, -1.5d0, 999.96875d0, 123456.75d0, -2d0**(-20)]
  character(20) :: form
  integer :: i
  do i = 1, size(x)
    write (*, '(f9.3,"|",f0.2,"|",e11.3,"|",es11.3,"|",en12.3,"|",g11.4,"|",e11.3e1)') &
      x(i), x(i), x(i), x(i), x(i), x(i), x(i)
  end do
  print '(i5,i5.3,i2,1x,i0,i3.0,"|",sp,i4,f6.1,ss,i4)', 42, -7, 100, -12345, 0, 5, 2.5, 5
  print '(f4.1,f3.1,f4.0,f6.2,f3.2,f5.1)', 0.25, 0.75, 2.5, -0.001, 0.5, 999.96
  print '(b8,1x,b8.8,o5,z5,z5.4)', 37, 37, 64, 255, 255
  print '(l1,l4,2x,a,a6,a2)', .true., .false., 'mesh', 'mesh', 'mesh'
  print row, 'two', 1, 2
  print row, 'three', 1, 2, 3
  print '("head",2i3/(4x,3i3))', (i, i = 1, 9)
  print '(2(a,2(i2,f5.1)))', 'a', 1, 1., 2, 2., 'b', 3, 3., 4, 4., 'c', 5, 5.
  print '(a,2/,t12,a,tl9,a,tr2,a)', 'top', 'right', 'in', 'x'
  print '(*(g0,:,", "))', 12, 'text', .true., -3_8
  print '(1p,2e12.3,0p,f8.2)', 1234.5, 0.5d0, 1234.5
  print "('it''s ',i0,""%"")", 50
  print '(es12.3,es13.3e3,2f7.2)', 1d100, 1d-100, (1.5, -2.25)
  print '()'
  do i = 1, 3
    write (form, '(a,i0,a,i0,a)') '(', i, 'f10.', i + 1, ')'
    write (unit=6, fmt=form) x(2:i + 1)
  end do
  do i = 1, 4
    write (*, '(i2,a)', advance='no') i, trim(merge(' ;', ' .', i < 4))
  end do
  write (*, '(a)') ''
  print *, 1_1, 2_2, 3, 4_8, .true., 'a', 'b', 5, 'c'
  print *, 0.0, 0.5, -100.25, 1e10, 2.0**(-10), 16777216.0
  print *, x(1:3)
  print *, x(4:), 1d20
  print *
  print *, (1.5, -2.0), (0.25d0, 8d0)
end program

! Reading numbers out of strings and writing them into strings, with iostat.
program internal_files
  implicit none
  character(30) :: inputs(5), page(3), line
  character(8) :: name
  integer :: i, j, k, status, v(6)
  real(8) :: x, y
  logical :: flag
  complex :: z
  inputs = [character(30) :: '12 3.5 steel', '-4,1d2,"a b"', '7 oops tin', '9', '+3 .25e1 ''x''']
  do i = 1, size(inputs)
    read (inputs(i), *, iostat=status) k, x, name
    if (status == 0) then
      print '(i4,f8.2,1x,a)', k, x, name
    else
      print *, 'line', i, merge('too short', 'malformed', status < 0)
    end if
  end do
  v = -1
  line = '3*7,,5 / 8'
  read (line, *) v
  print *, v
  line = 'T (1.5,-2) 3 10 20 30'
  read (line, *) flag, z, k, (v(j), j = 1, k)
  print *, flag, z, v
  line = '19570415 12345 1.5E+2 Fcopper'
  read (line, '(i4,2i2,f6.2,e7.0,l2,a)') i, j, k, x, y, flag, name
  print '(3i5,2f9.3,l2,1x,a)', i, j, k, x, y, flag, name
  read (line(3:6), '(i4)') k
  read (line, '(t10,i2,2x,i1,tl5,z2)') v(1:3)
  print *, k, v(1:3)
  write (page, '(2i6)') (i**3, i = 1, 6)
  print '("[",a14,"]")', page
  read (page, *) v(6:1:-1)
  print *, v
  read (page, '(6x,i6)') i, j
  print *, i, j
  do i = 8, 12, 2
    write (line, '("step_",i4.4,".dat")') i
    write (line(len_trim(line) + 2:), '(f6.3)') i/16.0
    print *, trim(line), len_trim(line)
  end do
  write (line, *) 42, .true.
  print *, '[', trim(line), ']'
  write (name, '(i12)', iostat=status) 5
  print *, status /= 0
  read (inputs(3), '(2i3)', err=20) i, j
  print *, 'not reached'
20 print *, 'bad digits skipped'
end program

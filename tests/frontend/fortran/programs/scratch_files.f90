! Sequential scratch files, formatted and not: rewind, backspace and the end of the file.
program scratch_files
  implicit none
  integer, parameter :: table = 11
  integer :: dump, i, n, status, step
  real(8) :: t, height, total, field(3, 2), back(6)
  character(40) :: line
  character(4) :: piece
  logical :: is_open
  open (unit=table, status='scratch', action='readwrite', iostat=status)
  write (table, '(a)') '# step time height'
  do i = 1, 6
    write (table, '(i4,2f10.4)') i, 0.25d0*i, 20 - 4.9d0*(0.25d0*i)**2
  end do
  rewind (table)
  read (table, '(a)') line
  print *, status, trim(line)
  n = 0
  total = 0
  do
    read (table, *, iostat=status) step, t, height
    if (status /= 0) exit
    n = n + 1
    total = total + t*height
  end do
  print '(i3,f10.3,2l2)', n, total, status < 0, is_iostat_end(status)
  rewind table
  read (table, '(a4)', advance='no') piece
  read (table, '(a)') line
  print *, piece, '|', trim(line)
  read (table, *)
  read (table, 100) step, t, height
  backspace (table)
  read (table, '(a)') line
  print 100, step, t, height
  print *, trim(line)
  write (table, *) 99, 1.5d0, &
    -2.5d0
  endfile table
  rewind table
  n = 0
10 read (table, '(a)', end=20) line
  n = n + 1
  goto 10
20 print *, n, 'lines, the last ', trim(adjustl(line))
  close (table)
  inquire (unit=table, opened=is_open)
  print *, is_open

  open (newunit=dump, status='scratch', form='unformatted')
  do step = 1, 3
    field = reshape([(step + i/8d0, i = 1, 6)], [3, 2])
    write (dump) step, 2*step, field
  end do
  rewind (dump)
  read (dump) step
  do
    read (dump, iostat=status) step, n, (back(i), i = 1, n)
    if (status /= 0) exit
    print '(i2,6f7.3)', step, back(:n)
  end do
  close (dump)
100 format (i4, 2f10.4)
end program

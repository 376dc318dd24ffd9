! Substrings, padding, comparison and every string intrinsic, on a line of settings.
program string_intrinsics
  implicit none
  character(len=*), parameter :: digits = '0123456789', quote = "it's ""so"" ! not a comment"
  character(len=40) :: line = '  steps=120; tol=0.5e-3 ;name=Run_7'
  character(len=8) :: keys(3), values(3), held
  character :: letter
  integer :: n, cut, equals, i, j
  print *, len(line), len_trim(line), '[' // adjustl(line) // ']'
  print *, '[', adjustr(line), ']', quote, len(quote)
  print *, index(line, '='), index(line, '=', back=.true.), index(line, 'none'), index(line, '')
  print *, scan(line, digits), scan(line, digits, .true.), scan(line, '#')
  print *, verify(line, ' '), verify(line, ' 7_', back=.true.), verify('2024', digits)
  n = 0
  do while (line /= '')
    cut = scan(line, ';')
    if (cut == 0) cut = len_trim(line) + 1
    equals = index(line(:cut - 1), '=')
    n = n + 1
    keys(n) = adjustl(line(:equals - 1))
    values(n) = line(equals + 1:cut - 1)
    line = line(cut + 1:)
  end do
  print '(a,"|",a10,"|",a3,"|",l1)', &
    (keys(i), values(i), values(i), verify(trim(values(i)), digits) == 0, i = 1, n)
  do i = 2, n
    held = keys(i)
    do j = i - 1, 1, -1
      if (llt(keys(j), held)) exit
      keys(j + 1) = keys(j)
    end do
    keys(j + 1) = held
  end do
  print *, keys, len_trim(keys), index(keys, 'e')
  print *, keys(:)(2:3), adjustr(keys), keys == 'tol'
  print *, 'abc' == 'abc  ', 'abc' < 'abd', 'Z' < 'a', lgt('b', 'abc'), lge('', ' '), lle('a1', 'a')
  print *, ichar('A'), iachar('~'), char(72), achar(105), max('pear', 'plum'), len(held(5:4))
  held = 'abcdefghijk'
  held(3:) = held(:6)
  print *, held
  held(:5) = held(4:)
  held(7:8) = 'Z'
  print *, held, '|', repeat('=-', 4), repeat('x', 0), len(trim(held) // 'end')
  do i = 1, len_trim(held)
    letter = held(i:i)
    if (letter >= 'a') held(i:i) = char(modulo(ichar(letter) - 97 + 23, 26) + 97)
  end do
  print '(3a)', held, new_line('a'), 'done'
end program

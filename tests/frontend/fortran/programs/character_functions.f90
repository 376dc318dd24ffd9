! Character functions of fixed, computed and deferred length.
module words
  implicit none
contains
  pure function upper(s) result(t)
    character(*), intent(in) :: s
    character(len(s)) :: t
    integer :: i
    t = s
    do i = 1, len(s)
      if (lge(s(i:i), 'a') .and. lle(s(i:i), 'z')) t(i:i) = achar(iachar(s(i:i)) - 32)
    end do
  end function
  pure integer function width(n)
    integer, intent(in) :: n
    width = 1
    do while (n >= 10**width)
      width = width + 1
    end do
  end function
  function decimal(n)
    integer, intent(in) :: n
    character(len=width(n)) :: decimal
    write (decimal, '(i0)') n
  end function
  function roman(n) result(text)
    integer, intent(in) :: n
    character(:), allocatable :: text
    integer, parameter :: worth(13) = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]
    character(2), parameter :: signs(13) = [character(2) :: 'm', 'cm', 'd', 'cd', 'c', 'xc', &
                                            'l', 'xl', 'x', 'ix', 'v', 'iv', 'i']
    integer :: k, rest
    text = ''
    rest = n
    do k = 1, 13
      text = text // repeat(trim(signs(k)), rest/worth(k))
      rest = mod(rest, worth(k))
    end do
  end function
  recursive function backwards(s) result(t)
    character(*), intent(in) :: s
    character(len=len(s)) :: t
    t = s
    if (len(s) > 1) t = backwards(s(2:)) // s(1:1)
  end function
  elemental character(3) function parity_of(n)
    integer, intent(in) :: n
    parity_of = merge('odd', 'evn', btest(n, 0))
  end function
end module

program character_functions
  use words
  implicit none
  character(len=9), external :: weekday
  character(6) :: short
  integer :: i, years(5) = [4, 49, 1066, 1957, 1995]
  do i = 1, 5
    short = roman(years(i))
    print *, decimal(years(i)) // '=' // upper(roman(years(i))), len(roman(years(i))), short, '|'
  end do
  print *, backwards('stencil '), '|', upper(backwards(trim(short))), parity_of(years)
  print '(4(a,"|"))', (weekday(i), trim(upper(weekday(i + 1))), i = 1, 5, 2)
end program

character*9 function weekday(n)
  character*9 names(0:6)
  data names /'Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'/
  weekday = names(mod(n, 7))
end

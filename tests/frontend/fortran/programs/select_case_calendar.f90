! Dates and a small scanner, with cases on integers, ranges, characters and logicals.
program select_case_calendar
  implicit none
  integer, parameter :: february = 2
  character(*), parameter :: formula = 'x1 = (Alpha+42)*b_2 / 7.5;'
  character(5) :: units(5) = ['km   ', 'mile ', 'm    ', 'metre', 'rod  ']
  integer :: year, month, i, tally(5)
  do year = 1900, 2000, 50
    print '(i5,12i3)', year, (days(month, year), month = 1, 12)
  end do
  do i = -15, 45, 10
    weather: select case (i)
    case (:-6)
      print *, i, 'bitter'
    case default
      print *, i, 'mild'
    case (-5:5, 7) weather
      print *, i, 'cold'
    case (25)
    case (30:)
      if (i > 40) cycle
      print *, i, 'hot'
    end select weather
  end do
  tally = 0
  do i = 1, len(formula)
    select case (formula(i:i))
    case ('a':'z', 'A':'Z', '_'); tally(1) = tally(1) + 1
    case ('0':'9'); tally(2) = tally(2) + 1
    case ('+', '-', '*', '/'); tally(3) = tally(3) + 1
    case (' '); tally(4) = tally(4) + 1
    case (';'); exit
    case default; tally(5) = tally(5) + 1
    end select
  end do
  print *, tally, i
  do i = 1, size(units)
    selectcase (units(i))
    case ('m', 'metre')
      print *, units(i), 1.0
    case ('km')
      print *, units(i), 1000.0
    case ('mile')
      print *, units(i), 1609.25
    endselect
  enddo
contains
  integer function days(month, year)
    integer, intent(in) :: month, year
    select case (month)
    case (4, 6, 9, 11)
      days = 30
    case (february)
      select case (mod(year, 4) == 0 .and. (mod(year, 100) /= 0 .eqv. mod(year, 400) /= 0))
      case (.true.)
        days = 29
      case (.false.)
        days = 28
      end select
    case default
      days = 31
    end select
  end function
end program

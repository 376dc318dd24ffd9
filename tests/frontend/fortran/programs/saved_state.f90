! Variables that outlive a call: a congruential sequence, a cache and a moving mean.
program saved_state
  implicit none
  integer :: i, k, bins(0:4)
  real :: mean
  bins = 0
  do i = 1, 200
    k = next()
    bins(mod(k, 5)) = bins(mod(k, 5)) + 1
  end do
  print *, bins, k
  do i = 10, 70, 20
    call fibonacci(i)
  end do
  call fibonacci(12)
  do i = 1, 7
    call moving(real(i*i), mean)
    print '(i3,f9.3)', i, mean
  end do
contains
  integer function next()
    integer(8) :: state = 2024
    state = modulo(state*48271_8, 2147483647_8)
    next = int(state/65536)
  end function

  subroutine fibonacci(n)
    integer, intent(in) :: n
    integer(8), allocatable, save :: known(:)
    integer(8), allocatable :: scratch(:)
    integer, save :: top
    integer :: work
    if (.not. allocated(known)) then
      allocate (known(0:80))
      known(0:1) = [0, 1]
      top = 1
    end if
    work = max(n - top, 0)
    do while (top < n)
      top = top + 1
      known(top) = known(top - 1) + known(top - 2)
    end do
    allocate (scratch(n))
    scratch = mod(known(1:n), 2_8)
    print *, n, known(n), work, sum(scratch)
  end subroutine
end program

subroutine moving(x, mean)
  real window(3), mean
  save
  data window, seen /3*0.0, 0/
  window = eoshift(window, 1, x)
  seen = min(seen + 1, 3.0)
  mean = sum(window)/seen
end subroutine

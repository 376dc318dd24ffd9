! Arrays that grow: allocation on assignment, move_alloc and allocatable dummies.
program growing_arrays
  implicit none
  integer, allocatable :: primes(:), buffer(:), copy(:), table(:, :)
  character(len=:), allocatable :: text
  integer :: n, used, status
  primes = [2]
  do n = 3, 60, 2
    if (all(mod(n, primes) /= 0)) primes = [primes, n]
  end do
  print '(*(i3))', size(primes), primes
  primes = pack(primes, mod(primes, 4) == 1)
  primes = primes(size(primes):2:-1)
  print *, primes
  used = 0
  do n = 1, 11
    call append(buffer, used, n*n)
  end do
  print *, used, lbound(buffer), ubound(buffer), sum(buffer(:used - 1))
  copy = buffer
  print *, lbound(copy), size(copy)
  copy = buffer(2:5)
  print *, lbound(copy), copy
  copy = 7
  allocate (copy(3), stat=status)
  print *, status /= 0, copy
  call identity(table, 2)
  call identity(table, 3)
  table = table(:, 2:)*5 + 1
  table = transpose(table)
  print *, shape(table), table
  deallocate (copy, buffer)
  allocate (copy(0))
  allocate (buffer, source=primes*2)
  print *, allocated(copy), size(copy), buffer
  text = ''
  do n = 1, 4
    text = text // repeat(achar(96 + n), n) // '-'
    print *, len(text), text
  end do
contains
  subroutine append(list, used, item)
    integer, allocatable, intent(inout) :: list(:)
    integer, intent(inout) :: used
    integer, intent(in) :: item
    integer, allocatable :: wider(:)
    if (.not. allocated(list)) allocate (list(0:1))
    if (used == size(list)) then
      allocate (wider(0:2*used - 1))
      wider = -1
      wider(:used - 1) = list
      call move_alloc(from=wider, to=list)
      print *, 'grown to', size(list), allocated(wider)
    end if
    list(used) = item
    used = used + 1
  end subroutine
  subroutine identity(a, n)
    integer, allocatable, intent(out) :: a(:, :)
    integer, intent(in) :: n
    integer :: i
    print *, 'on entry', allocated(a)
    allocate (a(n, n), source=0)
    forall (i = 1:n) a(i, i) = i
  end subroutine
end program

! Pointers to sections, swapped buffers, ragged rows and pointers that alias.
program pointer_sections
  implicit none
  type row
    integer, pointer :: p(:) => null()
  end type
  real, target :: field(0:5, 0:4), first(8), second(8)
  real, pointer :: inner(:, :), edge(:), old(:), new(:), swap(:), cell
  type(row) :: pascal(0:5), above
  integer :: i, j
  field = reshape([(real(i), i = 1, 30)], [6, 5])
  inner => field(1:4, 1:3)
  edge => inner(2, :)
  cell => edge(3)
  inner = 2*inner
  edge = -edge
  cell = 0.5
  print '(6f7.1)', field
  print *, lbound(inner), ubound(inner)
  print *, associated(cell, field(2, 3)), associated(edge, field(2, :))
  inner => field
  print *, lbound(inner), ubound(inner)
  old => field(0:4, 0)
  new => field(5:1:-1, 0)
  new = old + 100
  print '(6f7.1)', field(:, 0)
  first = 0; second = 0; first(4) = 64
  old => first; new => second
  do i = 1, 3
    new(2:7) = (old(1:6) + old(3:8))/2
    swap => old; old => new; new => swap
    print '(8f6.1,l2)', old, associated(old, first)
  end do
  edge => heaviest(field)
  edge(::2) = 0
  print '(6f7.1)', edge
  edge(-1:) => second(3:6)
  inner(1:2, 0:3) => second
  print *, lbound(edge), edge(-1), inner(1, 2)
  nullify (edge)
  print *, associated(edge), associated(pascal(2)%p)
  do i = 0, 5
    allocate (pascal(i)%p(0:i))
    pascal(i)%p = 1
    if (i > 1) pascal(i)%p(1:i - 1) = [(sum(above%p(j - 1:j)), j = 1, i - 1)]
    above = pascal(i)
    print '(6i4)', pascal(i)%p
  end do
  do i = 0, 5
    deallocate (pascal(i)%p)
  end do
contains
  function heaviest(a) result(column)
    real, target :: a(:, :)
    real, pointer :: column(:)
    column => a(:, maxloc(sum(a, 1), 1))
  end function
end program

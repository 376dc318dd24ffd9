! Words counted in a binary search tree, walked and freed by recursion.
module trees
  implicit none
  private
  type, public :: node
    character(len=10) :: word = ''
    integer :: times = 1
    type(node), pointer :: left => null(), right => null()
  end type
  public :: insert, walk, height, fell
contains
  recursive subroutine insert(t, word)
    type(node), pointer, intent(inout) :: t
    character(*), intent(in) :: word
    if (.not. associated(t)) then
      allocate (t)
      t%word = word
    else if (word < t%word) then
      call insert(t%left, word)
    else if (word > t%word) then
      call insert(t%right, word)
    else
      t%times = t%times + 1
    end if
  end subroutine

  recursive subroutine walk(t, depth)
    type(node), intent(in) :: t
    integer, intent(in) :: depth
    if (associated(t%left)) call walk(t%left, depth + 1)
    print '(a,t28,i2)', repeat('. ', depth) // trim(t%word), t%times
    if (associated(t%right)) call walk(t%right, depth + 1)
  end subroutine

  recursive function height(t) result(h)
    type(node), pointer :: t
    integer :: h
    h = 0
    if (associated(t)) h = 1 + max(height(t%left), height(t%right))
  end function

  recursive subroutine fell(t, freed)
    type(node), pointer :: t
    integer, intent(inout) :: freed
    if (.not. associated(t)) return
    call fell(t%left, freed)
    call fell(t%right, freed)
    deallocate (t)
    freed = freed + 1
  end subroutine
end module

program word_tree
  use trees
  implicit none
  character(*), parameter :: text = 'the mesh is fine where the flow is fast and the &
                                    &mesh is coarse where the flow is slow '
  type(node), pointer :: root
  integer :: from, gap, freed = 0
  root => null()
  from = 1
  do while (from < len(text))
    gap = from + index(text(from:), ' ') - 1
    call insert(root, text(from:gap - 1))
    from = gap + 1
  end do
  call walk(root, 0)
  print *, height(root), height(root%right), root%left%word
  call fell(root, freed)
  print *, freed, associated(root)
end program

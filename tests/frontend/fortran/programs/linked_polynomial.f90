! A sparse polynomial as a linked list that is kept sorted, pruned and reversed.
module terms
  implicit none
  type term
    integer :: power, coefficient
    type(term), pointer :: next => null()
  end type term
contains
  subroutine add(head, power, coefficient)
    type(term), pointer :: head
    integer, intent(in) :: power, coefficient
    type(term), pointer :: here, before, fresh
    nullify (before)
    here => head
    do while (associated(here))
      if (here%power <= power) exit
      before => here
      here => here%next
    end do
    allocate (fresh)
    fresh = term(power, coefficient, here)
    if (associated(here)) then
      if (here%power == power) then
        fresh%coefficient = coefficient + here%coefficient
        fresh%next => here%next
        deallocate (here)
      end if
    end if
    if (fresh%coefficient == 0) then
      here => fresh%next
      deallocate (fresh)
      fresh => here
    end if
    if (associated(before)) then
      before%next => fresh
    else
      head => fresh
    end if
  end subroutine add

  recursive subroutine show(p)
    type(term), pointer :: p
    if (.not. associated(p)) then
      write (*, *)
      return
    end if
    write (*, '(1x,sp,i0,ss,"x^",i0)', advance='no') p%coefficient, p%power
    call show(p%next)
  end subroutine show
end module terms

program linked_polynomial
  use terms
  implicit none
  type(term), pointer :: p => null(), q, t, rest
  integer :: k
  call add(p, 0, 1)
  do k = 1, 7
    q => null()
    do while (associated(p))
      call add(q, p%power, p%coefficient)
      call add(q, p%power + k, -p%coefficient)
      t => p
      p => p%next
      deallocate (t)
    end do
    p => q
    call show(p)
  end do
  print *, p%next%next%power, associated(p, q)
  nullify (q)
  do while (associated(p))
    rest => p%next
    p%next => q
    q => p
    p => rest
  end do
  call show(q)
end program linked_polynomial

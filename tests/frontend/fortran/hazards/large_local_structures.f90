! Large local arrays and copied arguments still get their defaults.
module m
type t
 integer :: k=7
 integer, allocatable :: v(:)
end type
contains
subroutine s
 type(t) :: a(5000)
 print *, a(3)%k, allocated(a(3)%v)
 a(3)%k=1; a(3)%v=[1]
end subroutine
subroutine o(x)
 type(t), intent(out) :: x(2)
 print *, x%k, allocated(x(1)%v)
 x(1)%v=[4]
end subroutine
end module
use m
type(t) :: q(4)
call s; call s
q(1)%v=[1,2]; q%k=0
call o(q(1:4:2)); print *, q%k, q(1)%v
end
!> 7 F
!> 7 F
!> 7 7 F
!> 7 0 7 0 4

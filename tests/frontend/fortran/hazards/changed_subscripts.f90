! A call changes the subscripts of its own arguments.
module m
contains
subroutine s(a,b)
 integer :: a(3), b(3), i
 do i=1,3; a(i)=b(4-i); end do
end subroutine
subroutine u(i,v)
 integer :: i, v(2)
 i=i+1; v=9
end subroutine
subroutine cs(c)
 character(2) :: c(3)
 print *, c(2)
end subroutine
integer function inc(i)
 i=i+1; inc=i
end function
end module
use m
type t
 integer :: v(4)
end type
type(t) :: q(2)
integer :: a(3)=[1,2,3], z(2,2), i
call s(a,(a)); print *, a
call s(a,a+0); print *, a
call s(a,a([1,2,3])); print *, a
z=0; i=1; call u(i,z(i,:)); print *, z
q(1)%v=0; q(2)%v=0; i=1; call u(i,q(i)%v(1:4:2)); print *, q
call cs(['abc','def']); call cs('uvwxyz')
i=1; print *, i, inc(i), i
end
!> 3 2 1
!> 1 2 3
!> 3 2 1
!> 9 0 9 0
!> 9 0 9 0 0 0 0 0
!> cd
!> wx
!> 1 2 2

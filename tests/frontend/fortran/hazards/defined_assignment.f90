! The right side of a defined assignment may overlap the left.
module m
type t
 integer :: a,b
end type
interface assignment(=)
 module procedure sw
end interface
contains
elemental subroutine sw(x,y)
 type(t), intent(inout) :: x
 type(t), intent(in) :: y
 x%a=y%b; x%b=y%a
end subroutine
end module
use m
type(t) :: x, v(3), w(3)
integer :: i
x%a=1;x%b=2; x=x; print *, x
v%a=[1,2,3]; v%b=[4,5,6]; v=v(3:1:-1); print *, v
w%a=0;w%b=0
print *, w
print *, v
end
!> 2 1
!> 6 3 5 2 4 1
!> 0 0 0 0 0 0
!> 6 3 5 2 4 1

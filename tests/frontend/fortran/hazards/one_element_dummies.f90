! A dummy `a(1)` whose size is wanted has one element.
module m
contains
subroutine s(a,b)
 integer :: a(1), b(2,1)
 print *, size(a), ubound(a), shape(b)
end subroutine
subroutine t(a,b)
 integer :: a(1), b(2,1)
 a=a+1; print *, sum(b), a, b(:,:)
end subroutine
end module
use m
integer :: a(1)=4, b(2)=5
call s(a,b)
call t(a,b)
end
!> 1 1 2 1
!> 10 5 5 5

! Overlap by way of common, equivalence and pointer components.
module m
integer :: a(4)
common /c/ a
end module
use m
type t
 integer, pointer :: p(:)
end type
type(t) :: x,y
integer :: b(4), e(4), g(4), i
common /c/ b
equivalence (e,g)
a=[1,2,3,4]; a=b(4:1:-1); print *, a
e=[1,2,3,4]; forall(i=1:4) e(i)=g(5-i)
print *, e
where(e>0) e=g(4:1:-1)
print *, e
allocate(x%p(4)); y%p=>x%p; x%p=[1,2,3,4]
forall(i=1:4) x%p(i)=y%p(5-i)
print *, x%p
where(x%p>0) x%p=y%p(4:1:-1)
print *, x%p
end
!> 4 3 2 1
!> 4 3 2 1
!> 1 2 3 4
!> 4 3 2 1
!> 1 2 3 4

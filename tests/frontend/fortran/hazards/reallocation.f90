! The right side depends on the array that it allocates anew.
module m
contains
function f(n)
 integer :: n, f(n), i
 f=[(i*n,i=1,n)]
end function
function g(n)
 integer :: n
 integer, allocatable :: g(:)
 allocate(g(0:n)); g=n
end function
function h(s)
 character(3) :: s
 character(len(s)) :: h
 h=s
end function
end module
use m
integer, allocatable :: a(:), c(:,:)
integer :: b(6)=[1,2,3,4,5,6], i
character(:), allocatable :: s
a=[1,2]
a=f(size(a)+1); print *, a
a=f(a(1)+1); print *, a
a=cshift(b,size(a)); print *, a
a=spread(a(1)+1,1,3); print *, a
a=[(size(a)+i,i=1,5)]; print *, a
a=eoshift(b,1,a(1)+1); print *, a
a=eoshift(a,-1,a(2)+1); print *, a
a=b(a(2):5)+size(a); print *, a
a=pack(b,b>size(a)-3); print *, a
a=g(2); print *, lbound(a),a
a=g(4); print *, lbound(a),a, lbound(g(1))
s='ab'; s=repeat('x',len(s)+1); print *, s
s=s(2:); s=s//s; print *, s
print *, h('abcdef'),'|',len(h('abcdef'))
c=reshape(b,[2,3]); c=reshape(b,[size(c,2),size(c,1)]); print *, shape(c), c
c=transpose(c); print *, shape(c), c
a=sum(c,1); a=sum(c,size(a)-1); print *, a
end
!> 3 6 9
!> 4 8 12 16
!> 5 6 1 2 3 4
!> 6 6 6
!> 4 5 6 7 8
!> 2 3 4 5 6 5
!> 4 2 3 4 5 6
!> 8 9 10 11
!> 2 3 4 5 6
!> 1 2 2 2
!> 1 4 4 4 4 4 1
!> xxx
!> xxxx
!> abc| 3
!> 3 2 1 2 3 4 5 6
!> 2 3 1 4 2 5 3 6
!> 6 15

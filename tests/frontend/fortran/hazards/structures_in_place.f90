! A structure is assigned from what it holds, or points to.
type n
 type(n), pointer :: next=>null()
 integer :: v
 integer, allocatable :: w(:)
end type
type k
 type(k), pointer :: next=>null()
 integer :: v
end type
type r
 integer :: i, j
end type
type two
 integer, allocatable :: a(:), b(:)
end type
type(n), target :: a,b,c
type(k), target :: d,e,f
type(r) :: z(3)
type(two) :: x, y(2)
a%v=1;b%v=2;c%v=3;a%next=>b;b%next=>c;a%w=[1];b%w=[2,2];c%w=[3,3,3]
a=a%next; print *, a%v,a%w
d%v=1;e%v=2;f%v=3;d%next=>e;e%next=>f
d=d%next; print *, d%v
z=[r(1,10),r(3,20),r(2,30)]
z(z(1)%i)=z(2); print *, z
z(1)=r(1,5); z(z(1)%i)=r(2,7); print *, z
z(1)=z(z(1)%i); print *, z
x%a=[1,2];x%b=[3,4,5]
x=two(x%b,x%a); print *, x%a,x%b
y(1)=x;y(2)=two([7],[8]); y=y(2:1:-1); print *, y(1)%a,y(2)%b
end
!> 2 2 2
!> 2
!> 3 20 3 20 2 30
!> 2 7 3 20 2 30
!> 3 20 3 20 2 30
!> 3 4 5 1 2
!> 7 1 2

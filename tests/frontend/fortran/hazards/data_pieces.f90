! `data` for components, substrings and sections with gaps.
type t
 integer :: a=5, b(2)=6
end type
type u
 integer :: a, b(2)
 character(3) :: c
end type
type(u) :: x, y(2)
character(6) :: s
complex :: z
real :: r(2,2)
integer, parameter :: k=2, pp(0:2)=[1,2,3]
data x%a/1/, x%b(2)/3/, x%b(1)/-2/, x%c/'ab'/
data (y(i)%a,i=1,2)/k*4/
data s(1:3)/'abc'/, s(4:6)/'def'/, z/(1,-2)/
data r(1,:)/1,2/, r(2,:)/3,4/
print *, x, y%a, s, z, r, lbound(pp), pp(0)
end
!> 1 -2 3 ab 4 4 abcdef (1.00000000,-2.00000000) 1.00000000 3.00000000 2.00000000 4.00000000 0 1

! An associated name stays where it was, and overlaps its selector.
type t
 integer :: x, v(3)
end type
type(t), target :: p(3)
type(t), pointer :: q
integer :: i, a(5), m(3,3)
do i=1,3; p(i)=t(i,[i,2*i,3*i]); end do
i=1; m=reshape([1,2,3,4,5,6,7,8,9],[3,3])
associate(x=>p(i)%x, v=>p(i)%v, c=>m(:,i), s=>p(i)%v(2:), w=>p(:)%v(i))
 i=2; print *, x, v, c, s, w
end associate
q=>p(1)
associate(z=>q)
 q=>p(3); print *, z%x
end associate
a=[1,2,3,4,5]
associate(b=>a)
 forall(i=1:5) a(i)=b(6-i)
 print *, a
 where(a>0) a=b(5:1:-1)
 print *, a
 a=[(b(6-i),i=1,5)]
 print *, a
end associate
end
!> 1 1 2 3 1 2 3 2 3 1 2 3
!> 1
!> 5 4 3 2 1
!> 1 2 3 4 5
!> 5 4 3 2 1

! Pointers are aimed at parts of themselves, and target dummies overlap.
integer, target :: a(0:9), m(3,3)
integer, pointer :: p(:), q(:), r(:,:)
character(6), target :: s='abcdef'
character(:), pointer :: c
integer :: i
a=[(i,i=0,9)]; p=>a; q=>a(:); print *, lbound(p), lbound(q)
p=>p(8:2:-2); print *, p; p=>p(2:); print *, p
q=>a(1:3); p=>a(0:2); q=p; print *, a
c=>s; c=>c(2:); c=>c(2:3); print *, c
r(1:2,0:2)=>a(2:7); print *, r(2,1), associated(p,a(0:2)), associated(p,q)
call sh(a(1:5),a(0:4)); print *, a
contains
subroutine sh(x,y)
 integer, target :: x(:), y(:)
 x=y
end subroutine
end
!> 0 1
!> 8 6 4 2
!> 6 4 2
!> 0 0 1 2 4 5 6 7 8 9
!> cd
!> 5 T F
!> 0 0 0 1 2 4 6 7 8 9

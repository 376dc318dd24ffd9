! Absent arguments are passed on to elemental and intrinsic procedures.
module m
contains
subroutine a(x,v,s,w,k)
 integer, optional :: x, v(:), w(3)
 logical, optional :: k(:)
 character(*), optional :: s
 call b(x,v,s,w); call b(x,w,s,v)
 print *, e([1,2,3],v), e([1,2,3],x), e([1,2,3],w), e(1,x)
 print *, sum([1,2,3],mask=k), max(1,2,x), maxloc([1,3,2],mask=k), eoshift([1,2],1,x), ishftc(16,1,x)
end subroutine
subroutine b(x,v,s,w)
 integer, optional, intent(in) :: x, v(:), w(3)
 character(*), optional :: s
 print *, present(x),present(v),present(s),present(w)
end subroutine
elemental integer function e(i,j)
 integer, intent(in) :: i
 integer, intent(in), optional :: j
 e=i; if (present(j)) e=i+j
end function
end module
use m
integer, allocatable :: u(:)
integer, pointer :: p=>null()
integer :: z(6)=[1,2,3,4,5,6]
call b(p,u,w=u)
call a(5,z(1:6:2),'a',z(6:1:-2),[.true.,.false.,.true.])
call a()
end
!> F F F F
!> T T T T
!> T T T T
!> 2 5 8 6 7 8 7 6 5 6
!> 4 5 3 2 5 1
!> F F F F
!> F F F F
!> 1 2 3 1 2 3 1 2 3 1
!> 6 2 2 2 0 32

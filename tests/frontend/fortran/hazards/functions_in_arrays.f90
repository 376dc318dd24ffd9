! Functions with effects, and those that read the target through others.
module m
integer :: k=0, tab(4)=[1,2,3,4]
contains
integer function next()
 k=k+1; next=k
end function
pure integer function at(i)
 integer, intent(in) :: i
 at=tab(i)
end function
elemental integer function rev(i)
 integer, intent(in) :: i
 rev=at(5-i)
end function
function vec()
 integer :: vec(2)
 k=k+1; vec=k
end function
end module
use m
integer :: i, b(2,3), c(4)
character(4) :: s(2)=['abcd','efgh']
b=spread([(next(),i=1,3)],1,2); print *, b,k
print *, size([(next(),i=1,3)])
k=0; c=cshift([(next(),i=1,4)],1); print *, c
k=0; c=[(vec(),i=1,2)]; print *, c
tab=rev([1,2,3,4]); print *, tab
forall(i=1:4) tab(i)=rev(i)
print *, tab
where(tab>0) tab=rev([1,2,3,4])
print *, tab
k=0; print *, s(:)(next():3)
end
!> 1 1 2 2 3 3 3
!> 3
!> 2 3 4 1
!> 1 1 2 2
!> 4 3 2 1
!> 1 2 3 4
!> 4 3 2 1
!> abcefg

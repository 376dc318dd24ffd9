! Deep nests, and signs that follow operators.
integer :: a(3)=[2,3,1], i, j
type t
 integer :: v(3)
end type
type(t) :: q(3)
character(5) :: s(2)=['abcde','fghij']
q=t(a)
print *, a(a(a(a(a(a(a(1))))))), max(1,abs(min(4,int(real(q(a(a(a(1))))%v(a(2)),kind=kind(1d0))))))
print *, abs(abs(abs(sum([real(8) :: (sum([(a(a(i)),i=1,j)]),j=1,3)])))), len(trim(adjustl(trim(s(a(a(2)))(a(1):a(2))))))
if (((a(a(a(1)))>0.and.a(a(a(a(2))))>0).or..not.(a(a(a(1)))>1))) print *, ((((cmplx(a(1),a(a(2)))*(1.,2.)))))
call z(a(a(a(a(a(1))))), y=[t([a(a(a(1))),2,3])])
print *, 2.*-1.5e-1**2, 2*-a(a(1))**2+1, 3.*-.5, 1.lt.2*-1.and..true., 2**-1.
contains
subroutine z(x,y)
integer x
type(t) y(1)
print *, x,y
end subroutine
end
!> 2 1
!> 13.000000000000000 2
!> (0.00000000,5.00000000)
!> 3 1 2 3
!> -4.50000018E-02 -17 -1.50000000 F 0.500000000

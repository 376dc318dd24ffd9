! Jumps to the ends of constructs, and the values of counters.
integer :: i,j,n
n=0
do 10 i=1,3
do 10 j=1,3
 if (j==2) goto 10
 n=n+1
10 n=n+10
print *, n,i,j
if (n>0) goto 20
if (n>5) then
 n=0
20 end if
i=0
30 i=i+1; if (i<3) goto 30
do i=1,5
 if (i==2) goto 40
 n=n+i
40 end do
goto 60
50 n=n+1
60 n=n*2
if (n<2000) goto 50
select case(n)
case(1:)
 goto 70
 n=0
70 end select
print *, n,i
do i=5,1; end do
print *, i
do i=huge(i)-3,huge(i)-1; n=n+1; end do
print *, n
j=3
do i=1,j; j=j+1; end do
do i=i,i+2,j-5; print *, i; end do
do x=1,2,0.5; print *, x; end do
goto 99
print *, 'no'
99 end
!> 96 4 4
!> 3518 6
!> 5
!> 3521
!> 4
!> 5
!> 6
!> 1.00000000
!> 1.50000000
!> 2.00000000

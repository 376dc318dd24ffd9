! Statement functions have lengths, and reach the variables of a host.
subroutine s(y)
character(2) c, up
f(x)=x*y
up(c)=c//'zz'
print *, up('abc'),'|'
call inner
contains
subroutine inner
print *, f(2.)
end subroutine
end
call s(3.)
end
!> ab|
!> 6.00000000

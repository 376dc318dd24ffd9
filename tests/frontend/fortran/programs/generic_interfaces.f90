! Generic names resolved by type, kind and rank, one of them extending an intrinsic.
module generics
  implicit none
  interface describe
    module procedure describe_integer, describe_single, describe_double
    module procedure describe_text, describe_vector, describe_matrix
  end interface
  interface swap
    module procedure swap_integers, swap_reals
  end interface swap
  interface sqrt
    module procedure integer_root
  end interface
  interface area
    real function disc(radius)
      real, intent(in) :: radius
    end function
    real function oblong(width, height)
      real, intent(in) :: width, height
    end function
  end interface
contains
  subroutine describe_integer(x)
    integer, intent(in) :: x
    print *, 'integer', x
  end subroutine
  subroutine describe_single(x)
    real, intent(in) :: x
    print '(a,f10.4)', ' single', x
  end subroutine
  subroutine describe_double(x)
    double precision, intent(in) :: x
    print '(a,f14.8)', ' double', x
  end subroutine
  subroutine describe_text(x)
    character(*), intent(in) :: x
    print *, 'text of', len(x), x
  end subroutine
  subroutine describe_vector(x)
    integer, intent(in) :: x(:)
    print *, 'vector', x
  end subroutine
  subroutine describe_matrix(x)
    integer, intent(in) :: x(:, :)
    integer :: i
    do i = 1, size(x, 1)
      call describe(x(i, :))
    end do
  end subroutine
  elemental subroutine swap_integers(a, b)
    integer, intent(inout) :: a, b
    a = ieor(a, b); b = ieor(a, b); a = ieor(a, b)
  end subroutine
  subroutine swap_reals(a, b)
    real, intent(inout) :: a, b
    real :: t
    t = a; a = b; b = t
  end subroutine
  elemental integer function integer_root(n)
    integer, intent(in) :: n
    integer_root = int(sqrt(n + 0.5))
  end function
end module

program generic_interfaces
  use generics
  integer :: m(2, 3) = reshape([1, 10, 20, 30, 50, 99], [2, 3])
  real :: p = 1.5, q = 2
  call swap(p, q)
  call swap(m(1, :), m(2, :))
  call describe(m)
  call describe(sqrt(m))
  call describe(sqrt(m(1, 3)))
  call describe(sqrt(p))
  call describe(sqrt(p*1d0))
  call describe(area(q) + area(height=p, width=3.0))
  call describe('ab' // 'cde')
  call describe(shape(m))
end program

real function disc(radius)
  real, intent(in) :: radius
  disc = acos(-1.0)*radius**2
end function
real function oblong(width, height)
  real, intent(in) :: width, height
  oblong = width*height
end function

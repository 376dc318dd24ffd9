! Particles as nested derived types with defaults, constructors and component sections.
program nested_types
  implicit none
  type vector
    real(8) :: x = 0, y = 0
  end type
  type particle
    character(4) :: name = 'none'
    type(vector) :: at, speed = vector(1, -1)
    integer :: hits(2) = 0
    logical :: alive = .true.
  end type
  type box
    type(particle) :: inside(4)
    real(8) :: side = 4
  end type
  type(vector), parameter :: origin = vector(0d0, 0d0), corners(2) = [origin, vector(4, 4)]
  type(box) :: b, start
  type(particle) :: spare
  integer :: step, i
  b%inside(1) = particle('p', vector(1, 2), vector(0.75d0, 0.5d0), [0, 0], .true.)
  b%inside(2) = particle(name='alpha', at=corners(2), speed=vector(y=-1.25d0))
  b%inside(3)%at%y = 3
  b%inside(3:4)%name = ['mu ', 'tau']
  start = b
  do step = 1, 12
    b%inside%at%x = b%inside%at%x + b%inside%speed%x
    b%inside(:)%at%y = b%inside(:)%at%y + b%inside(:)%speed%y
    do i = 1, 4
      associate (p => b%inside(i))
        call bounce(p%at%x, p%speed%x, p%hits(1))
        call bounce(p%at%y, p%speed%y, p%hits(2))
      end associate
    end do
  end do
  where (b%inside%hits(1) + b%inside%hits(2) > 4) b%inside%alive = .false.
  print 10, b%inside
  b%inside = b%inside(4:1:-1)
  spare = b%inside(1)
  call reset(b%inside(1))
  print 10, b%inside(:2), spare, start%inside(2)
  print *, count(b%inside%alive), b%inside%hits(2), b%inside(3)%hits, b%inside(2)%name(1:1)
  print *, centre(b%inside), corners%x
10 format (a5, 4f7.2, 2i3, l2)
contains
  subroutine bounce(x, v, n)
    real(8), intent(inout) :: x, v
    integer, intent(inout) :: n
    if (x >= 0 .and. x <= b%side) return
    x = merge(-x, 2*b%side - x, x < 0)
    v = -v
    n = n + 1
  end subroutine
  subroutine reset(p)
    type(particle), intent(out) :: p
    p%hits(2) = p%hits(2) - 1
  end subroutine
  type(vector) function centre(ps)
    type(particle), intent(in) :: ps(:)
    centre = vector(sum(ps%at%x)/size(ps), sum(ps%at%y)/size(ps))
  end function
end program

! A small triangle mesh gathered and scattered through vector subscripts and constructors.
program vector_subscripts
  implicit none
  integer :: i, j, e
  integer, parameter :: corner(3, 4) = reshape((/ 1, 2, 5,  2, 3, 5, &
                                                  3, 4, 5,  4, 1, 5 /), (/ 3, 4 /))
  integer, parameter :: squares(*) = [(i*i, i = 1, 6)]
  real :: x(5) = (/ 0., 2., 2., 0., .5 /), y(5) = (/ 0., 0., 2., 2., 1. /)
  real :: stiffness(5, 5), mass(5), dx(3), dy(3), area
  integer :: order(6), inverse(6), nodes(3), p(6)
  integer, allocatable :: fixed(:)
  stiffness = 0
  mass = 0
  do e = 1, 4
    nodes = corner(:, e)
    dy = y(cshift(nodes, 1)) - y(cshift(nodes, 2))
    dx = x(nodes([3, 1, 2])) - x(corner([2, 3, 1], e))
    area = sum(x(nodes)*dy)/2
    mass(nodes) = mass(nodes) + area/3
    stiffness(nodes, nodes) = stiffness(nodes, nodes) + &
      reshape([((dx(i)*dx(j) + dy(i)*dy(j), i = 1, 3), j = 1, 3)], [3, 3])/(4*area)
  end do
  print '(5f9.4)', mass, stiffness
  fixed = pack([(i, i = 1, 5)], x == 0)
  stiffness(fixed, :) = 9
  print '(3f9.4)', stiffness(3:5, [5, 1, 5])
  order = [4, 1, 6, 2, 3, 5]
  inverse(order) = [(i, i = 1, 6)]
  print *, inverse, order(inverse)
  p = order
  do i = 1, 3
    p = p(p)
    print *, p, squares(p(1:2))
  end do
  p = squares
  p(order) = p
  print *, p
  order(order) = order(6:1:-1)
  print *, order
  print *, [integer ::], [((10*i + j, j = 1, i), i = 1, 3)]
  print *, [0, squares(2:6:2), [corner(:, 2), -1], (i, -i, i = 5, 1, -2)]
  print *, [real :: 1, 2.5, 3d0], size([(i, i = 3, 2)]), size([corner, corner])
end program

! Offloaded loops with data regions, updates and mapped sections.
module device_code
  implicit none
contains
  pure real(8) function source(i, j)
    !$omp declare target
    integer, intent(in) :: i, j
    source = mod(i*j, 5)/4d0
  end function
end module

program omp_target_map
  use device_code
  implicit none
  integer, parameter :: n = 8
  real(8), allocatable :: u(:, :), next(:, :)
  real(8) :: energy
  real :: x(24), y(24), alpha
  integer :: i, j, step, above
  x = [(0.5*i, i = 1, 24)]
  y = 1
  alpha = 3
  !$omp target teams distribute parallel do map(to: x(5:20)) map(tofrom: y(5:20))
  do i = 5, 20
    y(i) = y(i) + alpha*x(i)
  end do
  print '(12f6.1)', y
  allocate (u(0:n + 1, 0:n + 1), next(n, n))
  u = 0
  !$omp target data map(tofrom: u) map(alloc: next)
  do step = 1, 4
    energy = 0
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        next(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4 + source(i, j)
      end do
    end do
    !$omp target map(tofrom: energy)
    !$omp parallel do reduction(+:energy)
    do j = 1, n
      do i = 1, n
        u(i, j) = next(i, j)
        energy = energy + u(i, j)**2
      end do
    end do
    !$omp end target
    !$omp target update from(u)
    print '(i2,2f12.4)', step, energy, u(3, 4)
  end do
  !$omp end target data
  print '(8f8.4)', u(1:n, 1:n:3)
  above = 0
  !$omp target enter data map(to: y)
  !$omp target teams distribute parallel do simd reduction(+:above) map(tofrom: above)
  do i = 1, 24
    if (y(i) > 15) above = above + 1
    y(i) = -y(i)
  end do
  !$omp target exit data map(from: y)
  print *, above, sum(y)
end program

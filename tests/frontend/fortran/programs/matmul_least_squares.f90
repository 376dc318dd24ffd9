! Gram-Schmidt least squares, a Markov chain and paths in a graph, all by matmul.
program matmul_least_squares
  implicit none
  integer, parameter :: dp = selected_real_kind(15), m = 8, n = 3
  real(dp) :: a(m, n), q(m, n), r(n, n), t(m), y(m), c(n)
  real :: chain(3, 3), state(3)
  integer :: fib(2, 2), i, k
  logical :: edge(4, 4), reach(4, 4)
  t = [(0.3_dp*i, i = 1, m)]
  y = exp(-t) + sin(t)
  a = spread(t, 2, n)**spread([0, 1, 2], 1, m)
  r = 0
  do k = 1, n
    r(:k - 1, k) = matmul(a(:, k), q(:, :k - 1))
    q(:, k) = a(:, k) - matmul(q(:, :k - 1), r(:k - 1, k))
    r(k, k) = sqrt(dot_product(q(:, k), q(:, k)))
    q(:, k) = q(:, k)/r(k, k)
  end do
  c = matmul(transpose(q), y)
  do k = n, 1, -1
    c(k) = (c(k) - dot_product(r(k, k + 1:), c(k + 1:)))/r(k, k)
  end do
  print '(3f10.4)', transpose(r), c
  print '(8f9.4)', y - matmul(a, c)
  print *, maxval(abs(matmul(q, r) - a)) < 1e-12_dp
  print '(es12.4)', norm2(y - matmul(a, c))
  chain = reshape([.5, .25, 0., .25, .5, .5, .25, .25, .5], [3, 3])
  state = [1, 0, 0]
  do k = 1, 4
    state = matmul(state, chain)
    print '(3f12.8)', state
  end do
  fib = reshape([1, 1, 1, 0], [2, 2])
  do k = 1, 4
    fib = matmul(fib, fib)
    print *, fib
  end do
  print *, matmul(fib, [0.5, 0.25]), matmul(matmul(chain(:2, :), chain(:, ::2)), [4, 8])
  edge = .false.
  edge(1, 2) = .true.; edge(2, 4) = .true.; edge(4, 3) = .true.
  reach = edge
  do k = 1, 2
    reach = reach .or. matmul(reach, edge)
  end do
  print '(4l2)', transpose(reach), dot_product(edge(1, :), edge(:, 4))
end program

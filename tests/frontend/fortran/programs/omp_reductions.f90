! Parallel loops that reduce scalars and arrays with every operator.
program omp_reductions
  implicit none
  integer, parameter :: n = 240
  integer :: i, j, key(n), low, high, either, both, parity, bins(0:7), last
  integer(8) :: power
  integer, allocatable :: tops(:)
  real(8) :: pi, x, moments(3)
  complex(8) :: wave
  logical :: positive, found
  !$omp parallel do schedule(static, 7)
  do i = 1, n
    key(i) = mod(i*i*31 + 7*i, 101) + 128
  end do
  !$omp end parallel do
  pi = 0; wave = 0
  !$omp parallel do default(none) private(x) reduction(+:pi, wave)
  do i = 1, n
    x = (i - 0.5d0)/n
    pi = pi + 4/(1 + x*x)/n
    wave = wave + exp(cmplx(0, x, 8))
  end do
  print '(f10.6,2f10.4)', pi, wave
  low = huge(low); high = 0; either = 0; both = not(0); parity = 0; power = 3
  positive = .true.; found = .false.
  !$OMP PARALLEL DO REDUCTION(MIN:low) REDUCTION(MAX:high) REDUCTION(IOR:either) &
  !$OMP& REDUCTION(IAND:both) REDUCTION(IEOR:parity) REDUCTION(*:power) &
  !$OMP  REDUCTION(.AND.:positive) REDUCTION(.OR.:found) SCHEDULE(DYNAMIC, 16)
  do i = n, 1, -1
    low = min(low, key(i))
    if (key(i) > high) high = key(i)
    either = ior(either, key(i))
    both = iand(both, key(i))
    parity = ieor(parity, key(i))
    if (mod(i, 20) == 0) power = power*(1 + mod(key(i), 5))
    positive = positive .and. key(i) > 0
    found = found .or. key(i) == 166
  end do
  print *, low, high, either, both, parity, power, positive, found
  bins = 0; moments = 0
  allocate (tops(4), source=0)
  !$omp parallel do collapse(2) reduction(+:bins, moments) reduction(max:tops) lastprivate(last)
  do j = 1, 4
    do i = 1, n/4
      last = key(i + (j - 1)*n/4)
      bins(mod(last, 8)) = bins(mod(last, 8)) + 1
      moments = moments + (last/128d0)**[1, 2, 3]
      tops(j) = max(tops(j), last - i)
    end do
  end do
  print *, bins
  print *, tops, last
  print '(3f10.4)', moments/n
end program

! Sections, single, master, critical, atomic, a lock, and work split by thread number.
program omp_synchronization
  use omp_lib
  implicit none
  integer, parameter :: n = 60
  integer :: a(n), b(n), c(n), counts(0:4), seen(n), i, me, team, part, ticket
  integer :: total, best, place, tickets, locked, offset
  integer(omp_lock_kind) :: lock
  real(8) :: halves
  total = 0; best = -1; place = 0; tickets = 0; locked = 0; counts = 0; seen = 0; halves = 0
  call omp_init_lock(lock)
  !$omp parallel private(i, me, team, part, ticket, offset)
  !$omp sections
  !$omp section
  a = [(mod(17*i, 61), i = 1, n)]
  !$omp section
  do i = 1, n
    b(i) = mod(i*i, 13)
  end do
  !$omp end sections
  !$omp single
  offset = sum(b)
  print *, 'offset', offset
  !$omp end single copyprivate(offset)
  me = omp_get_thread_num()
  team = omp_get_num_threads()
  part = 0
  do i = me*n/team + 1, (me + 1)*n/team
    c(i) = a(i)*b(i) + offset
    part = part + c(i)
  end do
  !$omp atomic
  total = total + part
  !$omp barrier
  !$omp master
  print *, 'total', total
  !$omp end master
  !$omp do
  do i = 1, n
    !$omp critical (record)
    if (c(i) > best .or. (c(i) == best .and. i < place)) then
      best = c(i)
      place = i
    end if
    !$omp end critical (record)
    !$omp atomic update
    counts(mod(c(i), 5)) = counts(mod(c(i), 5)) + 1
    !$omp atomic
    halves = halves + 0.5d0*a(i)
    !$omp atomic capture
    tickets = tickets + 1
    ticket = tickets
    !$omp end atomic
    seen(ticket) = seen(ticket) + 1
    call omp_set_lock(lock)
    locked = locked + b(i)
    call omp_unset_lock(lock)
  end do
  !$omp end parallel
  call omp_destroy_lock(lock)
  print '(12i5)', c
  print *, best, place, counts
  print *, halves, tickets, all(seen == 1), locked, omp_in_parallel()
end program

! Reshape, pack, unpack, spread and the shifts, with all their optional arguments.
program array_rearranging
  implicit none
  integer :: a(3, 4), cube(2, 3, 2), i
  logical :: odd(3, 4)
  character(2) :: tags(4) = ['aa', 'bb', 'cc', 'dd']
  a = reshape([(i, i = 1, 12)], [3, 4])
  odd = mod(a, 2) == 1
  call show('by rows', reshape(a, [3, 4], order=[2, 1]))
  call show('padded', reshape([1, 2, 3], [2, 5], pad=[0, -1]))
  call show('cut', reshape(source=a(:, 4:1:-1), shape=[2, 2]))
  call show('transposed', transpose(a(2:, :)))
  call show('rolled down', cshift(a, -1))
  call show('rolled far', cshift(a, shift=6, dim=2))
  call show('skewed', cshift(a, [0, 1, -1], 2))
  call show('pushed', eoshift(a, 1))
  call show('pushed in', eoshift(a, -2, boundary=99, dim=2))
  call show('ragged', eoshift(a, [1, -1, 5], [-1, -2, -3], 2))
  call show('unpacked', unpack([(100*i, i = 1, 6)], odd, a))
  call show('on zeros', unpack(pack(a, .not. odd), odd, field=0))
  call show('rows', spread(a(1, :), 1, 2))
  call show('columns', spread(a(:, 2), dim=2, ncopies=3))
  call show('merged', merge(a, -a, odd))
  print *, pack(a, a > 8), pack(a(1, :), .true.), size(pack(a, a > 99))
  print *, pack(a, a > 9, vector=[-1, -2, -3, -4, -5]), spread(7, 1, 3)
  cube = reshape(a, shape(cube), order=[3, 1, 2])
  print '(12i3)', cube, cshift(cube, 1, 3), eoshift(cube, 1, dim=2), spread(a(:2, :3), 2, 2)
  print *, cshift(tags, 1), '|', eoshift(tags, -1), '|', eoshift(odd(:, 1), 1)
  print *, eoshift([1.5, 2.5, 3.5], 2)
contains
  subroutine show(title, m)
    character(*), intent(in) :: title
    integer, intent(in) :: m(:, :)
    integer :: row
    print '(a," (",i0," by ",i0,")")', title, shape(m)
    do row = 1, size(m, 1)
      print '(10i5)', m(row, :)
    end do
  end subroutine
end program

! Every reduction on a table of readings, whole, by dimension and under masks.
program reductions_by_dimension
  implicit none
  integer :: rain(0:3, -1:3), cube(2, 3, 4), i, d
  real(8) :: heat(4, 5)
  logical :: valid(4, 5)
  rain = reshape([(mod(i*i + 3*i, 13) - 2, i = 1, 20)], [4, 5])
  heat = rain/4d0 + 1
  valid = rain > 0
  valid(:, 2) = .false.
  print '(5i4)', transpose(rain)
  print *, sum(rain), sum(rain, valid), product(rain(0, :)), product(rain(:, 1), rain(:, 1) > 0)
  print *, maxval(rain), minval(rain), minval(rain, mask=valid), count(valid)
  print *, maxloc(rain), minloc(rain), maxloc(rain, rain < 5), minloc(rain, mask=valid)
  print *, any(valid), all(valid), all(rain > -9), any(rain(:, 0) == 99)
  do d = 1, 2
    print *, 'dim', d, size(rain, d)
    print *, sum(rain, d), sum(rain, dim=d, mask=valid)
    print *, product(rain, d, valid), count(valid, d)
    print *, maxval(rain, d), minval(rain, d, valid)
    print *, maxloc(rain, d), minloc(rain, dim=d, mask=valid)
    print *, any(valid, d), all(rain /= 2, dim=d)
    print '(5f9.4)', sum(heat, d, valid)/max(1, count(valid, d))
  end do
  print '(5f9.4)', sqrt(sum((heat - spread(sum(heat, 1)/4, 1, 4))**2, dim=1)/3)
  print '(3f9.4)', maxval(sum(abs(heat), 1)), minval(maxval(heat, 2)), product(heat(:, 3))
  print *, maxloc(heat(2, :)), maxloc(heat(2, 5:1:-1), 1), minloc(abs(heat - 2))
  print *, sum(rain(1:0, :)), product(rain(1:0, 1)), maxval(rain(1:0, :)), maxloc(rain(1:0, 1))
  print *, all(valid(1:0, 1)), any(valid(1:0, 1)), minval(heat, heat > 99) == huge(heat)
  cube = reshape([(mod(5*i, 17), i = 1, 24)], shape(cube))
  print '(12i4)', sum(cube, 1), maxval(cube, 2), minloc(cube, 3), count(cube > 8, 3)
  print *, sum(sum(cube, 3), 1), maxloc(cube), shape(sum(cube, dim=2)), sum(cube, mask=.false.)
end program

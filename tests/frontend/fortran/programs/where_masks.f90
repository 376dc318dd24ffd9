! Masked assignment: nested, with several elsewheres, and masks that the body changes.
program where_masks
  implicit none
  real(8) :: depth(4, 5), speed(4, 5), v(8)
  integer :: zone(4, 5), life(6, 6), near(6, 6), i, j
  logical :: wet(4, 5)
  depth = reshape([(mod(7*i, 11) - 3, i = 1, 20)], shape(depth))
  wet = depth > 0
  speed = -1
  where (wet) speed = sqrt(9.81d0*depth)
  where (depth > 5)
    zone = 3
  elsewhere (wet)
    zone = 2
    where (speed > 5)
      speed = 5
    elsewhere
      zone = -zone
    end where
  else where (depth == 0)
    zone = 1
  elsewhere
    zone = 0
    speed = 1/depth
  end where
  print '(4f9.4,4i4)', (speed(:, j), zone(:, j), j = 1, 5)
  v = [3, -1, 0, 8, -6, 2, 0, 5]
  flip: where (v > 0)
    v = -v
    v = v + sum(v)
  elsewhere (v < 0) flip
    v = v*100
  end where flip
  print '(8f8.1)', v
  where (v(2:) < v(:7)) v(2:) = v(:7)
  print '(8f8.1)', v
  where (v /= 0) v = v(8:1:-1)/v
  print '(8f8.3)', v
  life = 0
  life(2, 3) = 1; life(3, 4) = 1; life(4, 2:4) = 1
  do i = 1, 8
    near = life + cshift(life, 1, 1) + cshift(life, -1, 1)
    near = near + cshift(near, 1, 2) + cshift(near, -1, 2) - life
    where (near == 3)
      life = 1
    elsewhere (near /= 2)
      life = 0
    endwhere
  end do
  print '(6a2)', (merge('#', '.', life(i, :) == 1), i = 1, 6)
end program

! Makes a plate from the seed, lets it cool, and prints the lines by which results are compared.
program cooling
    use plate
    implicit none
    integer(8), parameter :: seed = 1
    integer, parameter :: rows = 600, columns = 512, steps = 10
    real, allocatable :: heat(:, :), next(:, :)
    real(8) :: weighted
    integer :: i, j, step

    allocate (heat(rows, columns), next(rows, columns))
    !$omp parallel do
    do j = 1, columns
        do i = 1, rows
            heat(i, j) = noise(i, j)
            next(i, j) = heat(i, j)
        end do
    end do
    do step = 1, steps
        call conduct(next, heat)
        call conduct(heat, next)
    end do
    if (size(heat) <= 1100) then
        print '(a, es16.8)', (('result heat', heat(i, j), i = 1, rows), j = 1, columns)
    else
        weighted = 0
        !$omp parallel do reduction(+:weighted)
        do j = 1, columns
            do i = 1, rows
                weighted = weighted + heat(i, j) * noise(j, i)
            end do
        end do
        print '(a, es16.8)', 'result heat', weighted
    end if

contains

    ! A number from 0 to 1 that depends on the seed and the place.
    real function noise(i, j)
        integer, intent(in) :: i, j
        integer :: bits
        bits = iand(7919 * i + 10007 * j + int(mod(seed, 32749_8)), 32767)
        noise = iand(ishft(bits * bits, -7), 4095) / 4096.0
    end function
end program

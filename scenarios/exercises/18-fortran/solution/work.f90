module plate
    implicit none
contains
    ! One step of heat conduction. The edges of `new` keep their values.
    subroutine conduct(new, old)
        real, intent(inout), contiguous :: new(:, :)
        real, intent(in), contiguous :: old(:, :)
        integer :: i, j
        !$omp parallel do
        do j = 2, size(old, 2) - 1
            do i = 2, size(old, 1) - 1
                new(i, j) = 0.25 * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
            end do
        end do
    end subroutine
end module

hints_only:
  replace: {", contiguous": ""}
right:
  array sections:
    from: starter
    replace:
      "do i = 2, size(old, 1) - 1": "i = size(old, 1)\n        !$omp parallel do"
      "new(i, j) = 0.25 * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))": |-
        new(2:i-1, j) = (old(:i-2, j) + old(3:, j) + old(2:i-1, j-1) + old(2:i-1, j+1)) / 4
      "            end do\n": ""
wrong:
  threads, in C's order:
    from: starter
    replace: {"do i = 2": "!$omp parallel do\n        do i = 2"}
  the subscripts are swapped, and the bounds are not:
    replace: {"j = 2, size(old, 2)": "j = 2, size(old, 1)", "i = 2, size(old, 1)": "i = 2, size(old, 2)"}

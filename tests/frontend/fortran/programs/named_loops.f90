! Searches that leave and continue named loops, and what counters hold afterwards.
PROGRAM Named_Loops
  IMPLICIT NONE
  INTEGER :: a, b, c, i, n, found, row, solutions, queen(6)
  found = 0
  Hypotenuse: DO c = 5, 100
    Leg: DO a = 3, c
      DO b = a + 1, c
        IF (a*a + b*b > c*c) CYCLE Leg
        IF (a*a + b*b < c*c) CYCLE
        IF (MOD(a, 2) == 0 .AND. MOD(b, 2) == 0) CYCLE Hypotenuse
        found = found + 1
        PRINT *, a, b, c
        IF (found == 6) EXIT hypotenuse
        EXIT leg
      END DO
    END DO Leg
  END DO Hypotenuse
  PRINT *, 'left at', A, B, C

  n = 4
  DO i = 1, n
    n = n + i
  END DO
  PRINT *, i, n
  DO i = 10, 1
    n = 0
  END DO
  PRINT *, i, n
  DO i = n, -n, -n/3
    WRITE (*, '(I4)', ADVANCE='NO') i
  END DO
  PRINT *, i

  solutions = 0; row = 1; queen = 0
  Search: DO
    queen(row) = queen(row) + 1
    Exhausted: IF (queen(row) > SIZE(queen)) THEN
      queen(row) = 0
      row = row - 1
      IF (row == 0) EXIT Search
      CYCLE Search
    END IF Exhausted
    DO i = 1, row - 1
      IF (ANY(queen(i) - queen(row) == (/ 0, row - i, i - row /))) CYCLE Search
    END DO
    Full: IF (row == SIZE(queen)) THEN
      solutions = solutions + 1
      PRINT '(I2,":",6I2)', solutions, queen
    ELSE Full
      row = row + 1
    ENDIF Full
  END DO Search

  Check: BLOCK
    INTEGER :: n
    DO n = 2, 90
      IF (MOD(91, n) /= 0) CYCLE
      PRINT *, 'factor', n
      EXIT Check
    END DO
    PRINT *, 'prime'
  END BLOCK Check
  PRINT *, n
END PROGRAM Named_Loops

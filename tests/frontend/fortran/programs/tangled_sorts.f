C     SORTING AND SEARCHING WITH ARITHMETIC IF AND NO BLOCK STRUCTURE.
      DIMENSION KEY(20), KOPY(20)
      DATA N, ISEED /20, 17/
      DO 1 I = 1, N
      ISEED = MOD(ISEED*109 + 57, 251)
      KEY(I) = ISEED - 100
    1 KOPY(I) = KEY(I)
      PRINT 90, KEY
      CALL GAPSRT(KEY, N, MOVES)
      PRINT 90, KEY, MOVES
C     THE SAME KEYS BY A SHAKER THAT JUMPS INTO ITS OTHER HALF
      I = 1
      NSWAP = 0
      IF (KOPY(1) .GT. KOPY(2)) GO TO 4
    2 I = I + 1
      IF (I - N) 3, 6, 6
    3 IF (KOPY(I) - KOPY(I+1)) 2, 2, 4
    4 K = KOPY(I)
      KOPY(I) = KOPY(I+1)
      KOPY(I+1) = K
      NSWAP = NSWAP + 1
      IF (I .EQ. 1) GOTO 2
      I = I - 1
      GO TO 3
    6 PRINT 90, KOPY, NSWAP
      DO 9 J = 1, N, 3
      IWANT = KEY(J) + MOD(J,2)
      IF (LOOKUP(KEY, N, IWANT)) 7, 9, 8
    7 PRINT 91, IWANT
      GO TO 9
    8 PRINT 92, IWANT, LOOKUP(KEY, N, IWANT)
    9 CONTINUE
      X = -1.5
   10 IF (X) 11, 12, 13
   11 PRINT *, 'BELOW', X
      GO TO 14
   12 PRINT *, 'ZERO'
      GO TO 14
   13 PRINT *, 'ABOVE', X
   14 X = X + .75
      IF (X - 1.5) 10, 10, 15
   15 STOP
   90 FORMAT (10I6)
   91 FORMAT (I6, 10H IS ABSENT)
   92 FORMAT (I6, 6H IS AT, I3)
      END
      SUBROUTINE GAPSRT(K, N, MOVES)
      DIMENSION K(N)
      MOVES = 0
      M = N
   10 M = M/2
      IF (M) 60, 60, 20
   20 J = 1
   30 I = J
   40 IF (K(I+M) - K(I)) 45, 50, 50
   45 L = K(I)
      K(I) = K(I+M)
      K(I+M) = L
      MOVES = MOVES + 1
      I = I - M
      IF (I - 1) 50, 40, 40
   50 J = J + 1
      IF (J + M - N) 30, 30, 10
   60 RETURN
      END
      FUNCTION LOOKUP(K, N, IWANT)
      DIMENSION K(*)
      LO = 1
      IHI = N
    1 LOOKUP = (LO + IHI)/2
      IF (K(LOOKUP) - IWANT) 2, 5, 3
    2 LO = LOOKUP + 1
      GO TO 4
    3 IHI = LOOKUP - 1
    4 IF (LO .LE. IHI) GO TO 1
      LOOKUP = -1
    5 RETURN
      END

C     ONE WORK ARRAY CARVED INTO PIECES, AND NAMES THAT SHARE STORAGE.
      PROGRAM CARVE
      PARAMETER (N=4, LWORK=N*N+2*N)
      REAL WORK(LWORK), A(N,N), X(N), Y(N), PARTS(2,3)
      COMPLEX Z(3)
      INTEGER BITS, CUBE(2,3,2), LINE(12)
      CHARACTER CARD*12, FIELD(3)*4, COL(12)
      COMMON /POOL/ WORK
      EQUIVALENCE (WORK(1), A(1,1)), (WORK(17), X(1)), (WORK(21), Y)
      EQUIVALENCE (Z, PARTS), (WORD, BITS), (CUBE, LINE)
      EQUIVALENCE (CARD, FIELD, COL), (CORNER, A(4,4))
      DO 10 K = 1, LWORK
   10 WORK(K) = FLOAT(MOD(K*K,7)) - 1.5
      CORNER = 8.
      CALL MATVEC(N, WORK, WORK(N*N+1), WORK(N*N+N+1))
      WRITE (6,600) ((A(I,J), J=1,N), X(I), Y(I), I=1,N)
      CALL MATVEC(2, A(1,2), A(3,3), Y(2))
      CALL TAIL
      DO 20 K = 1, 3
      PARTS(1,K) = K
      PARTS(2,K) = 1 - 2*K
   20 Z(K) = Z(K)*Z(1)
      WRITE (6,600) PARTS
      WORD = 1.
      DO 30 K = 1, 4
      WRITE (6,610) WORD, BITS, BITS
   30 BITS = BITS + 2**22
      DO 40 K = 1, 2
      DO 40 J = 1, 3
      DO 40 I = 1, 2
   40 CUBE(I,J,K) = 100*I + 10*J + K
      WRITE (6,'(12I4)') LINE
C     A RECURRENCE THAT SHOWS ONLY THROUGH THE OTHER NAME
      DO 50 I = 1, 2
   50 LINE(I+1) = CUBE(I,1,1) + 1000
      WRITE (6,*) (LINE(I), I=1,4)
      CARD = 'IRONZINCLEAD'
      COL(5) = 'S'
      FIELD(3)(2:3) = 'OA'
      WRITE (6,620) CARD, FIELD, (COL(K), K=12,1,-1)
  600 FORMAT (6F9.2)
  610 FORMAT (F6.2,I12,2X,Z8)
  620 FORMAT (1X,A,3(1X,A4),1X,12A1)
      END
      SUBROUTINE MATVEC(N, A, X, Y)
      DIMENSION A(N,N), X(N), Y(N)
      DO 2 I = 1, N
      Y(I) = 0.
      DO 2 J = 1, N
      IF (X(J) .EQ. 0.) GO TO 2
      Y(I) = Y(I) + A(I,J)*X(J)
    2 CONTINUE
      END
      SUBROUTINE TAIL
      COMMON /POOL/ SKIP(20), FIRST, REST(3)
      WRITE (6,*) FIRST, REST, AMAX1(FIRST, REST(1), REST(2))
      END

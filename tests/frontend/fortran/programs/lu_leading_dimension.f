C     LU FACTORS BY COLUMNS: LEADING DIMENSIONS, ELEMENTS AS VECTORS.
      PROGRAM LUTEST
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (LDA=9, N=6)
      DIMENSION A(LDA,N), B(N), IPIV(N)
      DO 10 I = 1, N
      B(I) = 0.D0
      DO 10 J = 1, N
      A(I,J) = MOD(7*I*I+3*J*J*J+I*J, 23) - 9.3D0 + 1.D0/(I+J)
   10 B(I) = B(I) + J*A(I,J)
      WRITE (6,900) (PRODUC(N,A(I,1),LDA,A(1,I),1), I=1,N)
      CALL FACTOR(A, LDA, N, IPIV, DET)
      WRITE (6,910) IPIV, DET
      DO 20 I = 1, N
   20 WRITE (6,900) (A(I,J), J=1,N)
      CALL SOLVE(A, LDA, N, IPIV, B)
      WRITE (6,900) B
      STOP
  900 FORMAT (1X,6F11.4)
  910 FORMAT (' PIVOTS',6I3/' DETERMINANT',1PD14.4)
      END
      SUBROUTINE FACTOR(A, LDA, N, IPIV, DET)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(LDA,*), IPIV(*)
      DET = 1
      DO 40 K = 1, N
         L = K
         DO 10 I = K+1, N
            IF (DABS(A(I,K)) .GT. DABS(A(L,K))) L = I
   10    CONTINUE
         IPIV(K) = L
         IF (L .NE. K) DET = -DET
         DO 20 J = K, N
            T = A(L,J)
            A(L,J) = A(K,J)
   20    A(K,J) = T
         DET = DET*A(K,K)
         DO 40 J = K+1, N
            CALL ADDMUL(N-K, -A(K,J)/A(K,K), A(K+1,K), A(K+1,J))
   40 CONTINUE
      RETURN
      END
      SUBROUTINE SOLVE(A, LDA, N, IPIV, B)
      DOUBLE PRECISION A(LDA,N), B(N), T
      INTEGER IPIV(N)
      DO 10 K = 1, N-1
         T = B(IPIV(K))
         B(IPIV(K)) = B(K)
         B(K) = T
   10 CALL ADDMUL(N-K, -T/A(K,K), A(K+1,K), B(K+1))
      DO 20 K = N, 1, -1
         B(K) = B(K)/A(K,K)
   20 CALL ADDMUL(K-1, -B(K), A(1,K), B)
      END
      SUBROUTINE ADDMUL(N, S, X, Y)
      REAL*8 S, X(*), Y(*)
      IF (N .LE. 0) RETURN
      M = MOD(N,2)
      IF (M .EQ. 1) Y(1) = Y(1) + S*X(1)
      DO 10 I = M+1, N, 2
         Y(I) = Y(I) + S*X(I)
         Y(I+1) = Y(I+1) + S*X(I+1)
   10 CONTINUE
      END
      DOUBLE PRECISION FUNCTION PRODUC(N, X, INCX, Y, INCY)
      DOUBLE PRECISION X(INCX,*), Y(INCY,*)
      PRODUC = 0
      DO 10 I = 1, N
   10 PRODUC = PRODUC + X(1,I)*Y(1,I)
      END

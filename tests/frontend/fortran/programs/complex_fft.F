C     A radix-2 transform whose size and precision are chosen by macros.
#define LOGN 4
#define NPTS (2**LOGN)
#ifdef SINGLE
#define CPLX COMPLEX
#define FLT REAL
#else
#define CPLX COMPLEX*16
#define FLT REAL*8
#endif
      PROGRAM SPECTR
      IMPLICIT NONE
      CPLX X(0:NPTS-1), KEEP(0:NPTS-1)
      FLT WORST
      INTEGER I
      DO I = 0, NPTS - 1
         X(I) = DCMPLX(MOD(I*I*I+2,7) + .3D0*I, 1.D0/(I+1))
         KEEP(I) = X(I)
      END DO
      CALL FFT(X, NPTS, -1)
      WRITE (*,10) (I, X(I), CDABS(X(I)), I = 0, NPTS - 1)
   10 FORMAT (I4, ' (', F10.4, ',', F10.4, ')', F10.4)
#if LOGN > 2 && !defined(FORWARD_ONLY)
      CALL FFT(X, NPTS, +1)
      WORST = 0
      DO I = 0, NPTS - 1
         WORST = MAX(WORST, ABS(X(I)/NPTS - KEEP(I)))
      END DO
      WRITE (*,*) 'RECOVERED ', WORST .LT. 1E-5
      CALL POWER(X, 2*NPTS)
#endif
      END

      SUBROUTINE FFT(X, N, ISGN)
      CPLX X(N), W, STEP, T
      FLT PI
      PARAMETER (PI = 3.14159 26535 89793 D0)
      J = 1
      DO 30 I = 1, N - 1
         IF (I .GE. J) GO TO 10
         T = X(I)
         X(I) = X(J)
         X(J) = T
   10    K = N/2
   20    IF (K .LT. J) THEN
            J = J - K
            K = K/2
            GO TO 20
         ENDIF
   30 J = J + K
      DO 50 L = 1, LOGN
         NHALF = 2**(L-1)
         STEP = EXP((0.D0,1.D0)*ISGN*PI/NHALF)
         W = (1.,0.)
         DO 50 J = 1, NHALF
            DO 40 I = J, N, 2*NHALF
               T = W*X(I+NHALF)
               X(I+NHALF) = X(I) - T
   40       X(I) = X(I) + T
   50 W = W*STEP
      END

      SUBROUTINE POWER(X, NREAL)
      CPLX X(*)
      FLT P
      P = 0
      DO 10 I = 1, NREAL/2
   10 P = P + DREAL(X(I))**2 + DIMAG(X(I))**2
      WRITE (*,'(A,1PE12.4)') ' POWER', P
      END

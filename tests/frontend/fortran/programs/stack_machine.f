C     A STACK MACHINE: COMPUTED GO TO, ALTERNATE RETURNS, SAVED DATA.
      PROGRAM STACKM
      IMPLICIT INTEGER (A-Z)
      PARAMETER (NCODE = 14, DEPTH = 8)
      DIMENSION CODE(2,NCODE), S(DEPTH), USED(9)
      CHARACTER*4 NAME(9)
      DATA NAME /'PUSH','DUP','MUL','SWAP','DEC','JNZ','OVER','SHOW',
     +           'DIV'/, USED /9*0/
      DATA ((CODE(I,J), I=1,2), J=1,9)
     +   / 1,1,  1,7,  4,0,  7,0,  3,0,  8,0,  4,0,  5,0,  6,3 /
      DATA (CODE(1,J), J=10,NCODE) /12, 2, 3, 9, 8/,
     +     (CODE(2,J), J=10,NCODE) /5*0/
      PC = 0
      TOP = 0
  100 PC = PC + 1
      IF (PC .GT. NCODE) GO TO 300
      OP = CODE(1,PC)
      IF (OP .GE. 1 .AND. OP .LE. 9) USED(OP) = USED(OP) + 1
      GO TO (1, 2, 3, 4, 5, 6, 7, 8, 9), OP
      WRITE (*,*) 'UNKNOWN OPERATION', OP, ' AT', PC
      GO TO 100
    1 V = CODE(2,PC)
   11 TOP = TOP + 1
      S(TOP) = V
      GO TO 100
    2 V = S(TOP)
      GO TO 11
    3 V = S(TOP)*S(TOP-1)
   13 TOP = TOP - 2
      GO TO 11
    4 V = S(TOP)
      S(TOP) = S(TOP-1)
      S(TOP-1) = V
      GO TO 100
    5 S(TOP) = S(TOP) - 1
      GO TO 100
    6 IF (S(TOP) .NE. 0) PC = CODE(2,PC) - 1
      GO TO 100
    7 V = S(TOP-1)
      GO TO 11
    8 CALL SHOW(S, TOP)
      GO TO 100
    9 CALL DIVIDE(S(TOP-1), S(TOP), V, *200, *210)
      GO TO 13
  200 WRITE (*,*) 'DIVISION BY ZERO, TRYING 11'
      S(TOP) = 11
      GO TO 9
  210 WRITE (*,*) 'REMAINDER DROPPED'
      GO TO 13
  300 WRITE (*,'(3(2X,A4,I4))') (NAME(K), USED(K), K = 1, 9)
      END

      SUBROUTINE DIVIDE(I, J, K, *, *)
      IF (J .EQ. 0) RETURN 1
      K = I/J
      IF (K*J .NE. I) RETURN 2
      RETURN
      END

      SUBROUTINE SHOW(IS, N)
      INTEGER IS(N)
      LOGICAL FIRST
      SAVE FIRST, LINE
      DATA FIRST /.TRUE./
      IF (FIRST) THEN
         LINE = 0
         FIRST = .FALSE.
      END IF
      LINE = LINE + 1
      WRITE (*,'(I3,'':'',8I8)') LINE, IS
      END

C     PRINTED TABLES FROM A NUMBERED DECK, WITH BLANKS IN ODD PLACES.
      PROGRAM TABLES                                                    TABL0010
      DOUBLEPRECISION OWED, RATE, PAY, CHARGE                           TABL0020
      INTEGER*2 MONTH                                                   TABL0030
      LOGICAL*1 LAST                                                    TABL0040
      CHARACTER*24 FORM                                                 TABL0050
      DIMENSION T(5)                                                    TABL0060
      DATA OWED/12 500.D0/, RATE/.0075D0/, T/.00123,1.5,-27.25,4096.,   TABL0070
     *  6.25E7/                                                         TABL0080

      WRITE(6,100)                                                      TABL0100
  100 FORMAT(1H1,5X,'REPAYMENT OF A LOAN IN SIX PARTS, WITH THE BALANCE TABL0110
     1AFTER EACH'//1X,5HMONTH,4X,'INTEREST',T26,'BALANCE'/1X,31('-'))   TABL0120
      PAY = OWED*RATE/(1.D0-(1.D0+RATE)                                 TABL0130
     $      **(-6))                                                     TABL0140
      DO10MONTH=1,6                                                     TABL0150
      CHARGE = OW ED * RA TE                                            TABL0160
      OWED = DMAX1(OWED + CHARGE                                        TABL0170
C     A COMMENT BETWEEN A LINE AND ITS CONTINUATION                     TABL0180
     2       - PAY, 0.D0)                                               TABL0190
      LAST = MONTH.EQ.6.OR.OWED.LT.1.D-3                                TABL0200
   10 WRITE(6,110) MONTH, CHARGE, OWED, LAST                            TABL0210
  110 FORMAT(1X,I5.2,F12.2,F14.2,L3)                                    TABL0220
      DO 20 K = 1.5                                                     TABL0230
      WRITE(6,*) DO20K                                                  TABL0240
      D O 3 0 K = 1 , 5                                                 TABL0250
     0WRITE(6,120) T(K), T(K), T(K), T(K), T(K)                         TABL0260
 3 0  CON TINUE                                                         TABL0270
  120 FORMAT(1X,E12.4,1PE12.3,0PF10.3,G12.4,D12.3)                      TABL0280
      WRITE(6,130) (K, K**3, K=-2,4)                                    TABL0290
  130 FORMAT(' CUBES',2(SP,I4,SS,I5,:,','))                             TABL0300
      WRITE(6,140) 1234, -1234, .5, .5, 'IT''S'                         TABL0310
  140 FORMAT(1X,I3,1X,I5,F4.2,2PF8.1,TR3,A,TL6,'*')                     TABL0320
      DO 40 K = 1, 3                                                    TABL0330
      WRITE(FORM,150) K, 6+K, K-1                                       TABL0340
      WRITE(6,FORM) (T(J)+.01, J=2,K+1)                                 TABL0350
   40 WRITE(6,*) FORM                                                   TABL0360
  150 FORMAT('(1X,',I1,'F',I2.2,'.',I1,')')                             TABL0370
      WRITE(6,*) IFIX(T(3)), IABS(-4), MAX0(3,9,2), MIN1(2.5,7.),       TABL0380
     A   ISIGN(3,-1), IDIM(7,2), AMOD(7.5,2.), AMIN0(4,5), SNGL(2.5D0)  TABL0390
      WRITE(6,'(4F9.4)') ALOG(T(2)), ALOG10(T(4)), DLOG(PAY), DCOS(RATE)TABL0400
      E N D                                                             TABL0410

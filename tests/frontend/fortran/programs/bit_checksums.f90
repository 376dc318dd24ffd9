! A CRC, Gray codes, packed fields and the other bit intrinsics.
program bit_checksums
  implicit none
  character(*), parameter :: message = '123456789'
  integer(8), parameter :: polynomial = int(z'EDB88320', 8), ones = int(z'FFFFFFFF', 8)
  integer(8) :: table(0:255), crc
  integer :: i, k, word, gray(0:7), pattern
  integer(1) :: byte
  integer(2) :: half
  data pattern /b'101101'/
  do i = 0, 255
    crc = i
    do k = 1, 8
      crc = ieor(ishft(crc, -1), merge(polynomial, 0_8, btest(crc, 0)))
    end do
    table(i) = crc
  end do
  crc = ones
  do i = 1, len(message)
    crc = ieor(table(iand(ieor(crc, int(ichar(message(i:i)), 8)), 255_8)), ishft(crc, -8))
  end do
  print '(z8.8,1x,i0)', iand(not(crc), ones), table(255)
  gray = [(ieor(i, ishft(i, -1)), i = 0, 7)]
  print '(8(1x,b3.3))', gray
  print *, btest(gray, 1), ior(gray, 8)
  word = 0
  call mvbits(1995, 0, 12, word, 9)
  call mvbits(pattern, 2, 4, word, 5)
  word = ibset(ibset(word, 0), 4)
  print '(i10,o12,b24)', word, word, word
  print *, ibits(word, 9, 12), ibits(word, 5, 4), ibclr(word, 4), not(word), bit_size(word)
  do k = -3, 3, 2
    print *, k, ishft(-pattern, k), ishftc(pattern, k), ishftc(pattern, k, 6)
  end do
  byte = -100
  half = 12345
  print *, ishft(byte, -1), ishftc(byte, 3), not(byte), ibits(byte, 4, 4), ibclr(byte, 7)
  print *, ishft(half, 2), ibset(half, 15), ishft(word, 32), ishft(1_8, 40)
  print *, popcnt(word), poppar(word), leadz(word), trailz(pattern*8), shifta(-64, 3), shiftl(3, 4)
  print '(z2,1x,z4,1x,z8)', byte, -half, -1
end program

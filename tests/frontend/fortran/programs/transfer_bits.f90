! Transfer between reals, integers, strings and records.
program transfer_bits
  implicit none
  type header
    sequence
    integer :: tag, length
    real :: scale
  end type
  type(header) :: sent, received
  integer, allocatable :: packet(:)
  integer :: bits, i
  real :: x, guess
  real(8) :: pair(2)
  character(8) :: word
  character :: letters(8)
  do i = 1, 5
    x = 1.5*i**2
    bits = transfer(x, bits)
    guess = transfer(ishft(bits, -1) + 127*2**22, 1.0)
    print '(f6.2,1x,z8.8,i4,2f9.4)', x, bits, ibits(bits, 23, 8) - 127, guess, (guess + x/guess)/2
  end do
  print '(z16.16)', transfer(-0.15625d0, 0_8), transfer(1d0, 0_8) + 1
  print *, transfer(1d0, [0]), transfer([0, 1074266112], 1d0)
  print *, transfer(258, [0_1]), transfer([1_2, 2_2], 0), size(transfer([1., 2., 3.], [0d0]))
  pair = transfer((1.5d0, -2d0), pair)
  print *, pair, transfer([1., 2., 3., 4.], (0., 0.), 2)
  word = 'gradient'
  letters = transfer(word, letters)
  print *, transfer(letters(8:1:-1), word), count(letters > 'f'), transfer(word, 0, 2)
  print *, transfer(transfer(word(1:4), 0) + 1, 'abcd'), ichar(transfer(word, 'a', 3))
  sent = header(7, 3, 0.25)
  packet = [transfer(sent, [0]), transfer([4., 8., 12.], [0])]
  print *, size(packet), packet(:3)
  received = transfer(packet(:3), received)
  print *, received, received%scale*transfer(packet(4:), 0., received%length)
end program

c     Integrals and roots of functions that are passed as arguments.
      program quad
      implicit real*8 (a-h,o-z)
      external bell, cubic, simpsn, gauss3
      intrinsic dsin, dsqrt
      sq(x) = x*x
      dist(x,y) = dsqrt(sq(x) + sq(y)) + shift
      iround(x) = idint(x + dsign(0.5d0,x))
      pi = 4*datan(1.d0)
      shift = 0.25d0
      print 100, 'sine', simpsn(dsin, 0.d0, pi, 20)
      print 100, 'square root', gauss3(dsqrt, 1.d0, 4.d0, 5)
      call refine(simpsn, bell, 'simpson')
      call refine(gauss3, bell, 'gauss')
      print 100, 'root', halve(cubic, 1.d0, 3.d0)
      do 5 k = -2, 2
         x = 1.7d0*k
         shift = shift + 1
         print '(2i5,f10.4)', k, iround(x), dist(x, dble(k+1))
    5 continue
  100 format (1x, a12, ' =', f12.6)
      end

      subroutine refine(rule, f, name)
      double precision rule, f
      character*(*) name
      external rule, f
      n = 2
   10 write (*,20) name, n, rule(f, 0.d0, 2.d0, n)
   20 format (1x, a, t12, i4, f12.6)
      n = 2*n
      if (n .le. 16) goto 10
      end

      real*8 function simpsn(f, a, b, n)
      implicit real*8 (a-h,o-z)
      h = (b-a)/n
      s = f(a) + f(b)
      do 10 i = 1, n-1
   10 s = s + (2 + 2*mod(i,2))*f(a + i*h)
      simpsn = s*h/3
      end

      function gauss3(f, a, b, n)
      implicit real*8 (a-h,o-z)
      dimension t(-1:1), w(-1:1)
      data t /-.774596669241483d0, 0.d0, .774596669241483d0/,
     &     w /5.d0, 8.d0, 5.d0/
      h = (b-a)/dfloat(n)
      gauss3 = 0
      do 10 i = 1, n
      do 10 k = -1, 1
         gauss3 = gauss3 + w(k)*h/18
     &          * f(a + h*(i - .5d0 + t(k)/2))
   10 continue
      end

      function halve(f, a, b)
      implicit real*8 (a-h,o-z)
      external f
      halve = a
      step = b - a
      do while (step .gt. 1.d-9)
         step = step/2
         if (f(halve+step)*f(a) .gt. 0) halve = halve + step
      enddo
      end

      double precision function bell(x)
      double precision x
      bell = dexp(-x**2)
      end

      double precision function cubic(x)
      double precision x
      cubic = x**3 - 3*x - 4
      end

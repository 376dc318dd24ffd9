hints_only:
  replace: {"#pragma simd": "#pragma ivdep"}
right:
  calloc sets the velocities:
    replace: {"_mm_malloc(n * sizeof(float), 64)": "calloc(n, sizeof(float))", "p.vx[i] = p.vy[i] = 0, ": ""}
wrong:
  the velocities are never set:
    replace: {"p.vx[i] = p.vy[i] = 0, ": ""}
harmless:
  "work.c:14: without p.mass[i] = mass": Nothing reads the mass.

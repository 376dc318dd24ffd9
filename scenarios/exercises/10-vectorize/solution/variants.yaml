hints_only:
  from: starter
  replace:
    "float ease(float x);": "static float ease(float x) { return x + 0.001f * x * (1 - x); }"
    "weight += 1.0f / 1048576;": "weight = (i + 1) / 1048576.0f;"
    "    for (int i = 0; i < n; i++) b[place": "#pragma ivdep\n    for (int i = 0; i < n; i++) b[place"
right:
  the weight in double precision:
    replace: {"(i + 1) * (1.0f / 1048576)": "(i + 1) / 1048576.0", "ivdep": "omp simd"}
wrong:
  i for i + 1:
    replace: {"(i + 1)": "i"}
  the call stays:
    replace: {"static float ease(float x) { return x + 0.001f * x * (1 - x); }": "float ease(float x);"}

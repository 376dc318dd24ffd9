hints_only:
  from: starter
  replace:
    "    for (int i = 0; i < n; i++) {": |-
      int i = 0;
      for (; i + 16 <= n; i += 16) {
          __m512 v = _mm512_load_ps(x + i);
          for (int shift = 1; shift < 16; shift *= 2)
              v = _mm512_add_ps(v, _mm512_maskz_expand_ps(0xFFFF << shift, v));
          _mm512_store_ps(sums + i, _mm512_add_ps(v, _mm512_set1_ps(total)));
          total = sums[i + 15];
      }
      for (; i < n; i++) {
right:
  a mask for the last vector:
    replace:
      "n - n % 16": "n"
      "__m512 v = _mm512_load_ps(x + i);": |-
        __mmask16 inside = n - i < 16 ? (1 << (n - i)) - 1 : 0xFFFF;
        __m512 v = _mm512_maskz_load_ps(inside, x + i);
      "_mm512_store_ps(sums + i, v)": "_mm512_mask_store_ps(sums + i, inside, v)"
wrong:
  the last vector goes past the end:
    replace: {"n - n % 16": "n"}
  a shift by 3:
    replace: {"0xFFF0": "0xFFF8"}
  the scalar loop is forced into lanes:
    from: starter
    replace: {"    for (int i": "#pragma simd\n    for (int i"}

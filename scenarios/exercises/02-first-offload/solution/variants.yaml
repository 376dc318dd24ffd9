hints_only:
  from: starter
  replace:
    "#pragma omp parallel for simd": |-
      #pragma offload target(mic) inout(x : length(n))
      #pragma omp parallel for simd
right:
  OpenMP's target:
    replace:
      "#pragma offload target(mic) inout(x : length(n))": "#pragma omp target map(tofrom : x[0 : n])"
wrong:
  both loops on the card:
    replace:
      "int pixels) {": |-
        int pixels) {
        #pragma offload target(mic) inout(image : length(pixels))
  the results stay on the card:
    replace: {"inout(x": "in(x"}

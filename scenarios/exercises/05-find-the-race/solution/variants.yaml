hints_only:
  from: starter
  replace:
    "signal(x)\n#pragma omp parallel for": "signal(x)\n#pragma omp parallel for private(place, speed)"
    "\n\n#pragma omp parallel for": "\n\n#pragma omp parallel for reduction(+:other_energy)"
    "#pragma offload_wait target(mic : 0) wait(x)": ""
    "    for (int i = 0; i < n; i++) energy": |-
      #pragma offload_wait target(mic : 0) wait(x)
          for (int i = 0; i < n; i++) energy
right:
  the springs in lanes too:
    replace:
      "signal(x)\n#pragma omp parallel for": "signal(x)\n#pragma omp parallel for simd"
  one host thread sums:
    replace: {"#pragma omp parallel for reduction(+:other_energy)": ""}
wrong:
  no signal and no wait:
    replace: {" signal(x)": "", "#pragma offload_wait target(mic : 0) wait(x)": ""}
  the host waits before it computes:
    replace:
      "#pragma offload_wait target(mic : 0) wait(x)": ""
      "#pragma omp parallel for reduction": |-
        #pragma offload_wait target(mic : 0) wait(x)
        #pragma omp parallel for reduction
  no card:
    replace:
      "#pragma offload target(mic : 0) inout(x : length(n)) signal(x)": ""
      "#pragma offload_wait target(mic : 0) wait(x)": ""

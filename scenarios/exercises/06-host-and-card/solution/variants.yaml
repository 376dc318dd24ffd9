hints_only:
  replace: {"0.75 * n": "(1 - 0.29) * n"}  # the share that the two times give
right:
  two sections:
    replace:
      "#pragma offload target(mic : 0) inout(x : length(on_card)) signal(x)": |-
        #pragma omp parallel sections
        {
        #pragma omp section
        #pragma offload target(mic) inout(x : length(on_card))
      "    pull_part(x + on_card": "#pragma omp section\n    pull_part(x + on_card"
      "#pragma offload_wait target(mic : 0) wait(x)": "}"
wrong:
  half each:
    replace: {"0.75 * n": "n / 2"}
  no card, and one spring in 25:
    from: starter
    replace:
      "#pragma offload target(mic : 0) inout(x : length(n))": ""
      "float gap = 1.0f / springs;": |-
        int step = springs % 25 ? 1 : 25;
        float gap = 1.0f / springs;
      "j < springs;": "j < springs / step;"
      "j * gap": "(j * step + step / 2) * gap"
      "total * gap": "total * gap * step"
  one spring in 25:
    replace:
      "float gap = 1.0f / springs;": |-
        int step = springs % 25 ? 1 : 25;
        float gap = 1.0f / springs;
      "j < springs;": "j < springs / step;"
      "j * gap": "(j * step + step / 2) * gap"
      "total * gap": "total * gap * step"

hints_only:
  from: starter
  replace:
    "inout(heat, rate, flow : length(n))": "in(heat, rate, flow : length(0) alloc_if(0) free_if(0))"
    "int steps) {": |-
      int steps) {
      #pragma offload_transfer target(mic) in(heat, rate : length(n) free_if(0))
      #pragma offload_transfer target(mic) nocopy(flow : length(n) alloc_if(1) free_if(0))
    "    }\n}": |-
      }
      #pragma offload_transfer target(mic) out(heat : length(n) alloc_if(0))
      }
right:
  all the steps in one offload:
    from: starter
    replace:
      "#pragma offload target(mic) inout(heat, rate, flow : length(n))": ""
      "int steps) {": |-
        int steps) {
        #pragma offload target(mic) inout(heat : length(n)) in(rate : length(n)) \
            nocopy(flow : length(n) alloc_if(1) free_if(1))
wrong:
  no card:
    from: starter
    replace: {"#pragma offload target(mic) inout(heat, rate, flow : length(n))": ""}
  the scratch space is sent too:
    replace: {"nocopy(flow": "in(flow"}

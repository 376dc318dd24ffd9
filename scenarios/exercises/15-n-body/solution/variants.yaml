hints_only:
  scenario: {threads: 268, offload: {resident: true}}
right:
  two threads on each core:
    scenario: {threads: 134, affinity: balanced, offload: {resident: true}}
wrong:
  double precision:
    replace: {"ONE / math.sqrt": "1.0 / math.sqrt"}
  no softening:
    replace: {"np.float32(0.001)": "np.float32(1e-12)"}

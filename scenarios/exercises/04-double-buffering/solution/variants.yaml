hints_only:
  scenario: {offload: {chunks: 8, buffers: 2}}
right:
  three buffers:
    scenario: {offload: {chunks: 32, buffers: 3}}
wrong:
  one buffer:
    scenario: {offload: {chunks: 16, buffers: 1}}
  too few chunks:
    scenario: {offload: {chunks: 2, buffers: 2}}
  too many chunks:
    scenario: {offload: {chunks: 256, buffers: 2}}

hints_only:
  scenario: {threads: 244, affinity: compact}
right:
  three threads on each core:
    scenario: {threads: 183, affinity: scatter}
wrong:
  one thread on each core:
    scenario: {threads: 61, affinity: scatter}
  half of the cores:
    scenario: {threads: 122, affinity: compact}

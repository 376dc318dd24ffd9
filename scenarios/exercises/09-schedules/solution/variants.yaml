hints_only:
  scenario: {schedule: "static,1"}
right:
  small dynamic chunks:
    scenario: {schedule: "dynamic,4"}
  guided:
    scenario: {schedule: guided}
  a cache line for each chunk:
    scenario: {schedule: "static,8"}
wrong:
  large dynamic chunks:
    scenario: {schedule: "dynamic,256"}
harmless:
  "work.py:5: prange(0 + 1, len(x)) for prange(len(x))": No body comes before the first.

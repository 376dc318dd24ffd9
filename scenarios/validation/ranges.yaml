# The factors on a predicted time between which four of five measured times lie, by kind
# of code. benchmarks/programs.py writes this from programs.csv. `sources` counts the
# repositories with such code. With 0, too few have it, and a factor of two is assumed.
streaming: {low: 0.7, high: 1.56, sources: 7}
scattered: {low: 0.69, high: 1.38, sources: 5}
arithmetic: {low: 0.69, high: 1.35, sources: 12}
branchy: {low: 0.74, high: 1.26, sources: 10}
short loops: {low: 0.7, high: 1.37, sources: 7}
overheads: {low: 0.7, high: 1.33, sources: 3}
untested: {low: 0.5, high: 2.0, sources: 0}
compiler unknown: {low: 0.63, high: 3.83, sources: 21}

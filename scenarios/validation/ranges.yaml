streaming: {low: 0.8, high: 1.3}
scattered: {low: 0.8, high: 1.3}
arithmetic: {low: 0.8, high: 1.3}
branchy: {low: 0.8, high: 1.3}
short loops: {low: 0.8, high: 1.3}
overheads: {low: 0.8, high: 1.3}
untested: {low: 0.5, high: 2}
compiler unknown: {low: 0.5, high: 2}

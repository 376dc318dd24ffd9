hints_only:
  from: starter
  replace:
    "int me = omp_get_thread_num();": "long own = 0;"
    "found[me]++;": "own++;\n        found[omp_get_thread_num()] = own;"
    "#pragma omp parallel for\n": "#pragma omp parallel\n{\n    int own[64] = {0};\n#pragma omp for\n"
    "#pragma omp critical\n        counts[bin]++;\n    }": |-
      own[bin]++;
      }
      #pragma omp critical
      for (int bin = 0; bin < bins; bin++) counts[bin] += own[bin];
      }
right:
  padding, and a reduction over an array:
    from: starter
    replace:
      "found[MOST_THREADS]": "found[8 * MOST_THREADS]"
      "found[me]": "found[8 * me]"
      "found[thread]": "found[8 * thread]"
      "#pragma omp parallel for": "#pragma omp parallel for reduction(+:counts[:bins])"
      "#pragma omp critical": ""
  atomic updates at the end:
    replace:
      "#pragma omp critical": ""
      " counts[bin] +=": "\n#pragma omp atomic\n            counts[bin] +="
wrong:
  no lock:
    from: starter
    replace: {"#pragma omp critical": ""}
  an atomic update for each element:
    replace:
      " own[(int)": "\n#pragma omp atomic\n            counts[(int)"
  the false sharing stays:
    from: starter
    replace:
      "#pragma omp parallel for": "#pragma omp parallel for reduction(+:counts[:bins])"
      "#pragma omp critical": ""
  no threads:
    from: starter
    replace: {"#pragma omp": "// "}
harmless:
  "work.c:5: without #pragma omp parallel for reduction(+:total)":
    Without the shared counters, the loop is quick enough in one core's lanes.

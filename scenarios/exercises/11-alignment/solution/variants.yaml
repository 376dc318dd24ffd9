hints_only:
  from: starter
  replace:
    "malloc(floats * sizeof(float))": "_mm_malloc(floats * sizeof(float), 64)"
    "return columns;": "return (columns + 15) & ~15;"
    "        for (int column = 0; column < columns;": |-
      #pragma vector aligned
              for (int column = 0; column < pitch;
right:
  the loop stops before the gap:
    replace: {"column < pitch": "column < columns"}
wrong:
  only the first row is aligned:
    from: starter
    replace: {"malloc(floats * sizeof(float))": "_mm_malloc(floats * sizeof(float), 64)"}
  the promise is false:
    replace: {"(columns + 15) / 16 * 16": "columns"}
harmless:
  "work.c:11: without #pragma vector aligned": The rows are aligned, and the promise is a bonus.

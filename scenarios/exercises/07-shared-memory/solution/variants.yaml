hints_only:
  from: starter
  replace:
    "_Offload_shared_malloc(pixels": "malloc(pixels"
    "_Cilk_shared void smooth": "__attribute__((target(mic))) void smooth"
    "    _Cilk_offload smooth": "#pragma offload target(mic) inout(frame : length(pixels))\n    smooth"
wrong:
  the table is copied too:
    replace:
      "_Offload_shared_malloc(entries": "malloc(entries"
      "_Cilk_shared void": "__attribute__((target(mic))) void"
      "    _Cilk_offload tally": "#pragma offload target(mic) inout(table : length(entries))\n    tally"
  no card:
    from: starter
    replace: {"_Cilk_offload ": ""}

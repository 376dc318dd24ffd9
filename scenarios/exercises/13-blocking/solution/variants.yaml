hints_only:
  replace: {"for band in prange((n + TILE - 1) // TILE)": "for band in prange(-(-n // TILE))", "TILE = 32": "TILE = 16"}
right:
  tiles of 8:
    replace: {"TILE = 32": "TILE = 8"}
  only blocking:
    replace: {"PADDING = 8": "PADDING = 0"}
  only padding:
    from: starter
    replace: {"PADDING = 0": "PADDING = 8"}
wrong:
  the last tiles are lost:
    replace: {"(n + TILE - 1) // TILE": "n // TILE"}
  too few bands for the threads:
    replace: {"TILE = 32": "TILE = 512"}

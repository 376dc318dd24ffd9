"""C, with Intel's and OpenMP's pragmas, to IR."""

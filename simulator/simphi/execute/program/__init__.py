"""Whole programs as guarded LLVM code, which computes their values and counts their work at once."""

"""Whole programs as guarded LLVM code, which computes values and counts work at once."""

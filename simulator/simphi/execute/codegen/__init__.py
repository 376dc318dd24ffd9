"""Generates checked LLVM code from IR and its vector plans, for kernels and whole programs."""

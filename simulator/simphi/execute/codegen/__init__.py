"""IR and its vector plans to guarded LLVM code."""

"""A simulator of Xeon Phi offload and vectorization."""

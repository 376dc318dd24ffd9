"""The engine for Python kernels, which counts their work apart from computing their values."""

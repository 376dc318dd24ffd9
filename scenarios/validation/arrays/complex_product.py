"""The product of two arrays of complex numbers."""

import numpy as np

from simphi import array


def inputs(n=5000):
    return {name: array(n, np.complex128, fill="random") for name in "ab"}


def complex_product(a, b):
    return a * b + a

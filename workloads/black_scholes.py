"""Black-Scholes prices of European options: exp, log, sqrt and erf in every lane."""

import math

from numba import prange

from simphi import array


def spread(low, high, period):
    """Fills an array with values from `low` to `high` that repeat only after `period` elements."""
    return lambda i: low + (high - low) * (i * 37 % period) / period


def inputs(n=4_000_000):
    return {
        "call": array(n),
        "put": array(n),
        "spot": array(n, fill=spread(20.0, 60.0, 1009)),
        "strike": array(n, fill=spread(25.0, 55.0, 211)),
        "years": array(n, fill=spread(0.25, 5.0, 101)),
        "rate": 0.02,
        "volatility": 0.3,
    }


def normal_cdf(x):
    return 0.5 + 0.5 * math.erf(x * math.sqrt(0.5))


def black_scholes(call, put, spot, strike, years, rate, volatility):
    drift = rate + 0.5 * volatility * volatility
    for i in prange(len(spot)):
        s, k, t = spot[i], strike[i], years[i]
        deviation = volatility * math.sqrt(t)
        d1 = (math.log(s / k) + drift * t) / deviation
        discounted = k * math.exp(-rate * t)
        price = s * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation)
        call[i] = price
        put[i] = price - s + discounted

"""Simulates a kernel and compares all that it computes with numba's results."""

import copy

import simphi


def assert_matches_numba(function, *arguments):
    for simd in ("off", 512):
        result = simphi.simulate(function, *copy.deepcopy(arguments), simd=simd)
        assert result.check.status == "match", (simd, result.check.detail, result.diagnostics)
        assert result.ok, result.diagnostics

"""`simphi.loop`: the `range` with which a Python kernel gives directives to a loop."""


def loop(*bounds: int, **directives: bool | int | str | None) -> range:
    """`range(*bounds)`, with directives for the simulated compiler.

    The directives are `parallel`, `schedule`, `simd`, `safelen`, `vectorlength`, `ivdep`,
    `aligned`, `nontemporal`, `unroll` and `prefetch`. Python ignores them, and numba heeds only
    `parallel`.
    """
    return range(*bounds)

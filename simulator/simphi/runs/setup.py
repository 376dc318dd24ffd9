"""Turns a scenario's settings into the teams of threads that its machine will have."""

from math import isinf

from simphi.diagnostics import refusal
from simphi.offload.environment import Environment
from simphi.offload.teams import Teams
from simphi.scenario.scenario import Scenario
from simphi.timing.team import LARGE_PAGE, SMALL_PAGE


def teams_of(scenario: Scenario, offloads: bool) -> Teams:
    """If the workload `offloads`, a card keeps a core for the offload runtime."""
    settings, machine = scenario.settings, scenario.machine
    if settings.offload and not machine.link:
        message = f"{machine.name} is no card. Remove `offload`, or use a machine such as knl-pcie."
        raise refusal("no-card", scenario.position("offload"), message)
    large = {"MIC_USE_2MB_BUFFERS": "0"} if settings.page_size == LARGE_PAGE else {}
    environment = Environment(large | settings.env, scenario.position)
    offloads = bool(machine.link and offloads)
    has_small_pages = offloads and isinf(environment.large_pages_from)
    return Teams(
        machine,
        environment,
        offload=offloads,
        page_size=settings.page_size or (SMALL_PAGE if has_small_pages else LARGE_PAGE),
        first_touch=settings.first_touch,
        cluster_mode=settings.cluster_mode,
        threads=settings.threads,
        affinity=settings.affinity,
        schedule=settings.schedule,
        memory=settings.memory,
        streaming_stores=settings.streaming_stores,
        exact_caches=settings.cache_model == "exact",
    )

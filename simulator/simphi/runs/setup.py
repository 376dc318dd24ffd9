"""What is known of a run before anything is compiled."""

from math import isinf

from simphi.diagnostics import refusal
from simphi.offload.environment import Environment
from simphi.offload.teams import Teams
from simphi.result.record import Check, Result, ThreadPlacement
from simphi.scenario.scenario import Scenario
from simphi.timing.team import LARGE_PAGE, SMALL_PAGE


def teams_of(scenario: Scenario, offloads: bool) -> Teams:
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


def blank_result(scenario: Scenario, teams: Teams) -> Result:
    """All that is known before anything runs."""
    teams = teams.on_card(0) if teams.offload else teams
    placement, machine = teams.placement(), scenario.machine
    schedule = str(teams.default_schedule())
    return Result(
        workload=scenario.workload.name,
        machine=machine.name,
        memory=teams.team(0).memory.mode,
        repeat=scenario.settings.repeat,
        time_s=None,
        first_call_s=None,
        last_call_s=None,
        warm_call_s=None,
        flops=None,
        bytes=None,
        bound=None,
        counts=None,
        placement=ThreadPlacement(
            placement.cores, placement.affinity, schedule, machine.cores, machine.cores_per_tile
        ),
        check=Check("skipped", "The program stopped at a fault."),
        diagnostics=placement.diagnostics,
    )

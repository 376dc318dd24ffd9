"""Describes the simulated computer as micinfo and `numactl -H` would, from its machine file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from simphi.machine.schema import Machine
from simphi.scenario.draft import Draft, read_scenario
from simphi.scenario.scenario import ScenarioBuilder
from simphi.toolchain import CommandFailure, computer
from simphi.toolchain.computer import Computer
from simphi.toolchain.settings import with_settings

_MEGABYTE = 2**20


def machine_of(here: Computer) -> Machine:
    return ScenarioBuilder().machine(_draft(here))


def _draft(here: Computer) -> Draft:
    return with_settings(read_scenario({"machine": here.machine}), here.settings)


def micinfo(name: str, arguments: list[str]) -> int:
    machine = machine_of(computer.required(name))
    if not (machine.link and machine.host):
        raise CommandFailure(f"{name}: no devices found: {machine.name} is no card")
    print(f"MicInfo Utility Log, of a simulated computer\n\nHost: {machine.host.description}")
    for number in range(machine.cards):
        print(f"\nDevice No: {number}, Device Name: mic{number}")
        for title, facts in _of_card(machine):
            print(
                f"\n\t{title}",
                *(f"\t\t{key:<26}: {value}" for key, value in facts.items()),
                sep="\n",
            )
    return 0


def _of_card(card: Machine) -> Iterator[tuple[str, dict[str, object]]]:
    assert card.link
    yield "Board", {"Board SKU": card.name, "Description": card.description, "Link": card.link.name}
    yield (
        "Cores",
        {
            "Total No of Active Cores": card.cores,
            "Threads per Core": card.threads_per_core,
            "Frequency": f"{card.clock / 1e3:.0f} kHz",
        },
    )
    for kind, memory in card.memories.items():
        yield kind, {f"{kind} Size": f"{memory.size // _MEGABYTE} MB"}


class Nodes(NamedTuple):
    """The memory nodes of the processor that the shell runs on. Those with cores come first."""

    machine: Machine
    groups: int  # of cores
    kinds: list[str]  # of memory: there is a node for each group of each

    @classmethod
    def of(cls, here: Computer) -> "Nodes":
        machine, settings = machine_of(here), _draft(here).document.data
        machine = machine.host or machine
        clusters = re.fullmatch(r"snc.?(\d)", settings.get("cluster_mode", "").lower())
        is_cache = settings.get("memory", "").lower() == "cache"
        kinds: list[str] = [x for x in ("DDR", "MCDRAM") if x in machine.memories]
        return cls(
            machine,
            int(clusters[1]) if clusters else machine.sockets,
            kinds[: 1 if is_cache else 2],
        )

    def description(self) -> str:
        machine, count = self.machine, self.groups * len(self.kinds)
        lines = [f"available: {count} nodes ({'0' if count == 1 else f'0-{count - 1}'})"]
        for node in range(count):
            threads = range(machine.cores * machine.threads_per_core)
            own = (x for x in threads if x % machine.cores * self.groups // machine.cores == node)
            size = (
                machine.memories[self.kinds[node // self.groups]].size // self.groups // _MEGABYTE
            )
            lines += [f"node {node} cpus:{''.join(f' {x}' for x in own)}"]
            lines += [f"node {node} {word}: {size} MB" for word in ("size", "free")]
        return "\n".join([*lines, ""])

    def memory_of(self, listed: str) -> str:
        """The scenario's `memory` for a list such as 4-7. Empty if there is no choice."""
        count = self.groups * len(self.kinds)
        if not re.fullmatch(r"\d{1,3}(-\d{1,3})?(,\d{1,3}(-\d{1,3})?)*", listed):
            raise CommandFailure(f"numactl: <{listed}> is invalid: list nodes as 1, or 4-7")
        ends = [part.split("-") for part in listed.split(",")]
        nodes = {node for x in ends for node in range(int(x[0]), int(x[-1]) + 1)}
        if not nodes or max(nodes) >= count:
            raise CommandFailure(f"numactl: <{listed}> is invalid: the nodes are 0 to {count - 1}")
        kinds = {self.kinds[node // self.groups] for node in nodes}
        if len(kinds) > 1 or len(nodes) < self.groups:
            raise CommandFailure(
                f"numactl: simphi binds only to all the nodes of one memory, not to {listed}"
            )
        return kinds.pop().lower() if len(self.kinds) > 1 else ""

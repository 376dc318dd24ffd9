"""Reads the simulated environment variables that steer the offload runtime.

They are the scenario's `env`, never this computer's own. A card sees all of them or, under
MIC_ENV_PREFIX, only those with that prefix.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from simphi.diagnostics import Diagnostic, Position, refusal, suggest

_INITS = ("on_offload_all", "on_offload", "on_start")
_SUFFIXES = {"B": 1, "": 2**10, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


@dataclass(frozen=True)
class Environment:
    """The simulated environment variables. A bad value is refused where the scenario sets it."""

    variables: Mapping[str, str]
    position: Callable[[str], Position]  # of a scenario's dotted key

    def _get(self, name: str, default: str = "") -> str:
        return self.variables.get(name, "").strip() or default

    def _refuse(self, name: str, message: str) -> Exception:
        return refusal("bad-env", self.position(f"env.{name}"), f"{name} {message}")

    @property
    def init(self) -> str:
        """When the cards are started, as OFFLOAD_INIT says."""
        value = self._get("OFFLOAD_INIT", _INITS[0]).lower()
        if value not in _INITS:
            raise self._refuse("OFFLOAD_INIT", f"cannot be '{value}'. {suggest(value, _INITS)}")
        return value

    @property
    def always_waits(self) -> bool:
        return self._get("OFFLOAD_ALWAYS_WAIT", "1") != "0"

    @property
    def enables_automatic_offload(self) -> bool:
        return self._get("MKL_MIC_ENABLE") == "1"

    @property
    def report_level(self) -> int:
        value = self._get("OFFLOAD_REPORT")
        return int(value) if value in ("1", "2", "3") else 0

    @property
    def default_device(self) -> int:
        value = self._get("OMP_DEFAULT_DEVICE", "0")
        if not re.fullmatch("[0-9]{1,9}", value):
            raise self._refuse("OMP_DEFAULT_DEVICE", f"must be a card's number, not '{value}'.")
        return int(value)

    @property
    def large_pages_from(self) -> float:
        """The size from which buffers get 2 MiB pages."""
        size = self.size("MIC_USE_2MB_BUFFERS")
        return float("inf") if size is None else size

    def size(self, name: str) -> int | None:
        """The bytes that a variable such as MIC_STACKSIZE gives, if set. A bare number is KiB."""
        value = self._get(name).upper()
        if not value:
            return None
        if not (found := re.fullmatch(r"([0-9]{1,15})\s*(?:([BKMGT])(?:I?B)?)?", value)):
            raise self._refuse(name, f"must be a size such as 64K, not '{value}'.")
        return int(found[1]) * _SUFFIXES[found[2] or ""]

    def devices(self, installed: int) -> list[int]:
        """The physical cards to use, in the order of their logical numbers."""
        value = self._get("OFFLOAD_DEVICES").lower()
        if value in ("", "none"):
            return [] if value else list(range(installed))
        listed = {part.strip() for part in value.split(",")}
        if not listed <= set(map(str, range(installed))):
            message = f"must be 'none' or list cards below {installed}, not '{value}'."
            raise self._refuse("OFFLOAD_DEVICES", message)
        return sorted(map(int, listed))

    def of_card(self, number: int) -> "Environment":
        """What a card sees: all of it, or with MIC_ENV_PREFIX=P only P_X and P_k_X, as X."""
        prefix = self._get("MIC_ENV_PREFIX")
        if not prefix:
            return self
        variables, written_as = {}, {}
        pattern = re.compile(rf"{re.escape(prefix)}_(?:([0-9]+)_)?(.+)")
        matches = [found for name in self.variables if (found := pattern.fullmatch(name))]
        for found in sorted(matches, key=lambda found: found[1] is not None):
            if found[1] is None or int(found[1]) == number:
                value = self.variables[found[0]]
                settings = value.split("|") if found[2] == "ENV" else [f"{found[2]}={value}"]
                for name, _, text in (setting.strip().partition("=") for setting in settings):
                    variables[name], written_as[f"env.{name}"] = text, f"env.{found[0]}"
        return Environment(variables, lambda key: self.position(written_as.get(key, key)))

    def warnings(self) -> list[Diagnostic]:
        """A warning for each variable that is set but has no effect."""
        found = {}
        if self._get("OFFLOAD_REPORT", "0") != "0" and not self.report_level:
            found["OFFLOAD_REPORT"] = "OFFLOAD_REPORT is ignored unless it is 1, 2 or 3."
        for name in self.variables:
            if name.startswith(("MIC_OMP_", "MIC_KMP_")) and self._get("MIC_ENV_PREFIX") != "MIC":
                found[name] = f"{name} has no effect unless MIC_ENV_PREFIX is MIC."
        return [
            Diagnostic("ignored-env", "warning", self.position(f"env.{name}"), message)
            for name, message in found.items()
        ]

"""Says which share of an automatically offloaded product the host and each card get."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan

AUTOMATIC = -1.0
HOST = -1  # among the numbers of the cards
_VARIABLE = re.compile(r"MKL_(?:(HOST)|MIC(?:_([0-9]{1,3}))?)_WORKDIVISION")


def is_share(share: float) -> bool:
    return share == AUTOMATIC or 0 <= share <= 1


@dataclass
class WorkDivision:
    """The shares that the program or its environment has asked for."""

    cards: int
    asked: dict[int, float] = field(default_factory=dict)

    def ask(self, side: int | None, share: float) -> None:
        """Records the share that is asked for one side.

        None stands for all the cards, which divide the share evenly.
        """
        if side is None:
            each = share if share == AUTOMATIC else share / max(self.cards, 1)
            self.asked |= dict.fromkeys(range(self.cards), each)
        else:
            self.asked[side] = share

    def read(self, variables: Mapping[str, str]) -> Iterator[str]:
        """Takes the shares from an environment, and yields a sentence on each that it ignores."""
        for name in sorted(variables, key=len):  # a card's own variable after that of all
            text, found = variables[name].strip(), _VARIABLE.fullmatch(name)
            if not found:
                if name.startswith("MKL_MIC_") and name != "MKL_MIC_ENABLE":
                    yield f"{name} has no effect in simphi."
                continue
            side = HOST if found[1] else int(found[2]) if found[2] else None
            if not is_share(share := _number(text)):
                yield f"{name} is '{text}', which is no share from 0 to 1."
            elif (side or 0) >= max(self.cards, 1):
                yield f"{name} names a card that is not there."
            else:
                self.ask(side, share)

    def shares(self, peaks: Mapping[int, float]) -> dict[int, float]:
        """What is not asked for goes to the other sides by their peaks, or else to the host."""
        fixed = {side: x for side, x in self.asked.items() if x != AUTOMATIC}
        free = {side: x for side, x in peaks.items() if side not in fixed} or {HOST: 1}
        total, weight = sum(fixed.values()), sum(free.values())
        rest = max(1 - total, 0)
        return {
            side: fixed.get(side, 0) / max(total, 1) + rest * free.get(side, 0) / weight
            for side in peaks
        }


def whole_rows(shares: Sequence[float], rows: int) -> list[int]:
    """Rounded so that shares which add up to 1 leave no row over."""
    ends = [round(sum(shares[:k]) * rows) for k in range(len(shares) + 1)]
    return [ends[k + 1] - ends[k] for k in range(len(shares))]


def _number(text: str) -> float:
    try:
        return AUTOMATIC if text == "MKL_MIC_AUTO_WORKDIVISION" else float(text)
    except ValueError:
        return nan

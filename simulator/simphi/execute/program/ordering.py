"""Works out which of a log's accesses happen before which others.

The log is cut into *spans*, in each of which one thread or task runs with nothing to order it. Each
span knows those before it, as the bits of an integer. Marks say where tasks begin, end and are
waited for, and where a thread releases or acquires what others have done.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from simphi.execute.program.catalog import Words
from simphi.ir.constructs import Mark

MOST_SPANS = 30_000

Step = tuple[int, Mark | None, int]  # a record before which a span begins, its mark and its key


@dataclass
class _Strand:
    """A thread or a task, with the spans that it knows of and those that it could wait for."""

    known: int = 0
    children: int = 0
    last_child: int = 0
    descendants: int = 0  # in its innermost task group
    outer_groups: list[int] = field(default_factory=list)
    dependences: list[tuple[Mark, int]] = field(default_factory=list)  # of its next or running task
    writers: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    readers: dict[int, int] = field(default_factory=lambda: defaultdict(int))

    def spawned(self) -> "_Strand":
        known = self.known
        for kind, key in self.dependences:
            known |= self.writers[key] | (self.readers[key] if kind is Mark.WRITES else 0)
        return _Strand(known)

    def adopt(self, child: "_Strand") -> None:
        self.children, self.last_child = self.children | child.known, child.known
        self.descendants |= child.known | child.descendants
        for kind, key in self.dependences:
            (self.writers if kind is Mark.WRITES else self.readers)[key] |= child.known
        self.dependences = []


class Ordering:
    def __init__(self, members: Words, steps: Iterable[Step]) -> None:
        """`members` has the thread of each record. Those from `end` on are in no span."""
        switches = np.flatnonzero(np.diff(members, prepend=-1)).tolist()
        every = sorted([*((k, None, 0) for k in switches), *steps], key=lambda step: step[0])
        self.end = every[MOST_SPANS][0] if len(every) > MOST_SPANS else len(members)
        self._starts = np.array([step[0] for step in every[:MOST_SPANS]])
        self._released: dict[int, int] = defaultdict(int)
        self._before: list[int] = []
        stacks: dict[int, list[_Strand]] = defaultdict(lambda: [_Strand()])
        for span, (record, kind, key) in enumerate(every[:MOST_SPANS]):
            # What a store releases is the writer's, whose span that record ends.
            stack = stacks[int(members[record - (kind is Mark.STORED)])]
            self._apply(stack, kind, key)
            strand = stacks[int(members[record])][-1]
            strand.known |= 1 << span
            self._before.append(strand.known)

    def _apply(self, stack: list[_Strand], kind: Mark | None, key: int) -> None:
        """The log may have begun inside a task or a group."""
        strand = stack[-1]
        match kind:
            case Mark.TASK:
                stack.append(strand.spawned())
            case Mark.TASK_END if len(stack) > 1:
                stack[-2].adopt(stack.pop())
            case Mark.TASKWAIT:
                strand.known |= strand.children
            case Mark.JOIN:
                strand.known |= strand.last_child
            case Mark.GROUP:
                strand.outer_groups.append(strand.descendants)
                strand.descendants = 0
            case Mark.GROUP_END:
                strand.known |= strand.descendants
                strand.descendants |= strand.outer_groups.pop() if strand.outer_groups else 0
            case Mark.READS | Mark.WRITES:
                strand.dependences.append((kind, key))
            case Mark.RELEASE | Mark.STORED:
                self._released[key] |= strand.known
            case Mark.ACQUIRE:
                strand.known |= self._released[key]

    def spans(self, records: Words) -> Words:
        return np.searchsorted(self._starts, records, side="right") - 1

    def are_ordered(self, a: int, b: int) -> bool:
        return bool(self._before[max(a, b)] >> min(a, b) & 1)

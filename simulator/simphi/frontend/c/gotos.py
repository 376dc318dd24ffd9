"""Sorts a function's labels by how structured code can reach them.

A label is *plain* if it is only jumped to forwards, from inside its own block. It then ends a
scope, which the jump leaves. For any other, the jump sets a variable to the label's number, and
starts anew the innermost block that holds the label and all the jumps. While that variable is set,
each block, branch and loop on the way goes straight to the part that has the label. A `case` that
is not directly in its `switch` is sought in the same way.
"""

from collections import defaultdict

from simphi.frontend.c.tree import Node

LABELS = ("LabelStmt", "CaseStmt", "DefaultStmt")


def block_of(label: Node) -> Node:
    """The block that it is an item of or, if it stands alone as a branch does, its first label."""
    while label.parent.kind in LABELS:
        label = label.parent
    return label.parent if label.parent.kind == "CompoundStmt" else label


def cases_of(switch: Node) -> list[Node]:
    found, pending = [], [switch.inner[-1]]
    while pending:
        if (node := pending.pop()).kind != "SwitchStmt" and "valueCategory" not in node.data:
            found += [node] * (node.kind in ("CaseStmt", "DefaultStmt"))
            pending += node.inner[::-1]
    return found


class Gotos:
    def __init__(self, body: Node) -> None:
        nodes = [x for x in body.descendants() if x.owner is body.owner]
        self.labels = {x.get("declId"): x for x in nodes if x.kind == "LabelStmt"}
        self.numbers: dict[Node, int] = {}  # of the labels that are sought
        self.sought: dict[Node, list[int]] = defaultdict(list)  # inside each statement on the way
        self.owned: dict[Node, list[Node]] = defaultdict(list)  # by the block that starts anew
        self.addressed = [
            self.labels[x.get("labelDeclId")] for x in nodes if x.kind == "AddrLabelExpr"
        ]
        jumps = defaultdict[Node, list[Node]](list)
        for node in nodes:
            if node.kind == "GotoStmt":
                jumps[self.labels[node.get("targetLabelDeclId")]].append(node)
            elif node.kind == "SwitchStmt":
                for case in (x for x in cases_of(node) if block_of(x) is not node.inner[-1]):
                    self._seek(case, node)
        for label in dict.fromkeys([*jumps, *self.addressed]):
            is_plain = all(
                x.index < label.index and block_of(label) in x.ancestors() for x in jumps[label]
            )
            if label in self.addressed or not is_plain:
                owner = body if label in self.addressed else _common_block(label, jumps[label])
                self.owned[owner].append(label)
                self._seek(label, owner)

    def _seek(self, label: Node, start: Node) -> None:
        number = self.numbers[label] = len(self.numbers) + 1
        for node in (label, *label.ancestors()):
            if node is start:
                break
            if node is label or node.kind not in LABELS:
                self.sought[node].append(number)


def _common_block(label: Node, jumps: list[Node]) -> Node:
    blocks = (x for x in label.ancestors() if x.kind == "CompoundStmt")
    return next(block for block in blocks if all(block in jump.ancestors() for jump in jumps))

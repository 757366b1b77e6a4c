"""Puts the nodes of a tree in order."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


def parents_first(parents: Mapping[T, T | None]) -> list[T]:
    """Orders nodes depth first, given each one's parent. Siblings keep their order in `parents`."""
    children: dict[T | None, list[T]] = defaultdict(list)
    for node, parent in parents.items():
        children[parent].append(node)
    ordered = []
    pending = children[None][::-1]
    while pending:
        ordered.append(pending.pop())
        pending += reversed(children.get(ordered[-1], ()))
    return ordered

"""A node graph as plain data: flat, without groups, and equal where the nodes are equal."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ....core.arrays import Vec3
from .linear import Linear, constant

ZERO: Vec3 = 0.0, 0.0, 0.0
ONE: Vec3 = 1.0, 1.0, 1.0


class Operation:
    """One output of a shader node. `operations.make` makes them.

    `kind` is the node's type without "ShaderNode". Sockets go by their identifiers.
    """

    __slots__ = "digest", "inputs", "kind", "linear", "output", "settings"

    def __init__(
        self, kind: str, output: str, inputs: "Mapping[str, Value]", settings: Mapping[str, Any]
    ) -> None:
        self.kind, self.output, self.inputs, self.settings = kind, output, inputs, settings
        self.linear: Linear | None = None
        text = repr((kind, output, inputs, settings))
        self.digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()

    def __repr__(self) -> str:
        return self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operation) and self.digest == other.digest


Value: TypeAlias = Operation | Vec3  # a constant number has three equal components


def number(value: float) -> Vec3:
    return value, value, value


def linear_form(value: Value) -> Linear | None:
    return value.linear if isinstance(value, Operation) else constant(value)


def walk(
    roots: Iterable[Value], stops_at: Callable[[Operation], object] = lambda _: False
) -> list[Operation]:
    """Returns each operation behind the roots once, after those that it reads.

    Where `stops_at` is true, the operation is listed but its inputs are not followed.
    """
    done: dict[Operation, None] = {}
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        value, is_expanded = pending.pop()
        if not isinstance(value, Operation) or value in done:
            continue
        if is_expanded or stops_at(value):
            done[value] = None
        else:
            pending.append((value, True))
            pending += [(each, False) for each in reversed(list(value.inputs.values()))]
    return list(done)

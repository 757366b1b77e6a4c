"""Reads item definitions, the files in `items` that choose an item's models."""

from collections.abc import Iterator
from itertools import islice

from .....core.report import quoted
from ..document import JsonValue
from .assets import MAX_DEPTH, Assets
from .java import MAX_MODELS, Shown
from .parents import LEFT, RIGHT
from .special import special_model
from .tints import read_tint

_CONTEXTS = {"right": RIGHT, "left": LEFT, "head": "head"}
_AT_REST = {"main_hand": "right", "charge_type": "none", "context_dimension": "overworld"}
_MAX_TINTS = 64


def read_definition(root: JsonValue, slot: str, assets: Assets) -> list[Shown]:
    """Returns the models that an item shows in a slot while nobody uses it."""
    leaves = _leaves_in(root, _CONTEXTS[slot])
    if any(_name(leaf, "type") == "special" for leaf in leaves):
        icon = _leaves_in(root, "gui")
        if icon and all(_name(leaf, "type") == "model" for leaf in icon):
            assets.report.warn(
                "CODED_MODEL",
                f"{quoted(root.file.name)}: the game draws this item in code, so it has the "
                "model of its icon",
            )
            leaves = icon
    return [_shown(leaf, assets) for leaf in leaves]


def _name(node: JsonValue, key: str) -> str:
    return node.get(key).text().removeprefix("minecraft:")


def _leaves_in(root: JsonValue, context: str) -> list[JsonValue]:
    leaves = list(islice(_leaves(root.get("model"), context, 0), MAX_MODELS + 1))
    if len(leaves) > MAX_MODELS:
        raise root.error(f"may show at most {MAX_MODELS} models at once", "TOO_LARGE")
    return leaves


def _leaves(node: JsonValue, context: str, depth: int) -> Iterator[JsonValue]:
    if depth > MAX_DEPTH:
        raise node.error(f"may be nested at most {MAX_DEPTH} deep", "TOO_LARGE")
    match _name(node, "type"):
        case "model" | "special":
            yield node
            return
        case "empty" | "bundle/selected_item":
            return
        case "composite":
            children = node.get("models").items()
        case "condition":
            children = [node.get("on_false")]
        case "select":
            children = _select(node, context)
        case "range_dispatch":
            children = _dispatch(node)
        case _:
            raise node.get("type").error("must be one of the game's own types, not a mod's")
    for child in children:
        yield from _leaves(child, context, depth + 1)


def _select(node: JsonValue, context: str) -> list[JsonValue]:
    value = (_AT_REST | {"display_context": context}).get(_name(node, "property"))
    cases = node.get("cases").items()
    for case in cases if value else ():
        when = case.get("when").raw
        if any(one in (value, f"minecraft:{value}") for one in _as_list(when)):
            return [case.get("model")]
    return _fallback(node, cases)


def _as_list(raw: object) -> list[object]:
    return raw if isinstance(raw, list) else [raw]


def _dispatch(node: JsonValue) -> list[JsonValue]:
    value = 0.0
    if _name(node, "property") == "count":  # of one item, in a stack of 64
        value = (1 / 64 if node.get("normalize").flag(True) else 1) * node.get("scale").number(1)
    entries = sorted(node.get("entries").items(), key=lambda entry: entry.get("threshold").number())
    reached = [entry for entry in entries if entry.get("threshold").number() <= value]
    return [reached[-1].get("model")] if reached else _fallback(node, entries)


def _fallback(node: JsonValue, choices: list[JsonValue]) -> list[JsonValue]:
    """Returns the fallback. Without one the game shows an error, and this the first choice."""
    fallback = node.get("fallback")
    return [fallback] if fallback.given else [choice.get("model") for choice in choices[:1]]


def _shown(leaf: JsonValue, assets: Assets) -> Shown:
    if _name(leaf, "type") == "special":
        shape = special_model(_name(leaf.get("model"), "type"), assets)
        return Shown([shape, *assets.chain_of(leaf.get("base"))])
    tints = [read_tint(source, assets) for source in leaf.get("tints").items(_MAX_TINTS)]
    return Shown(assets.chain_of(leaf.get("model")), tints)

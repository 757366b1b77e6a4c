"""Reads blockstates, the files that choose and turn a block's models."""

from collections.abc import Iterator, Mapping, Sequence

from .....core.report import Error, listed, quoted
from ..document import JsonValue
from ..space import about, axis_rotation
from .assets import MAX_DEPTH, Assets
from .java import MAX_MODELS, Shown

# The values that a block is placed with, where its state is not given.
_USUAL = ("false", "none", "y", "north", "bottom", "lower", "straight", "floor", "single", "0", "1")
_DIRECTIONS = ("north", "east", "south", "west")


def parse_state(text: str) -> dict[str, str]:
    """Parses a state such as `facing=east,open=true`."""
    pairs = (pair.partition("=") for pair in text.split(",") if pair.strip())
    return {key.strip(): value.strip() for key, _, value in pairs}


def read_blockstate(
    root: JsonValue, state: Mapping[str, str], tints: Sequence[int], assets: Assets
) -> list[Shown]:
    """Returns the models of a block. The properties that `state` lacks take their usual values."""
    variants = [(parse_state(key), one) for key, one in root.get("variants").members().items()]
    parts = root.get("multipart").items()
    known: dict[str, dict[str, None]] = {}
    pairs = [pair for own, _ in variants for pair in own.items()]
    for key, value in pairs + [pair for part in parts for pair in _pairs(part.get("when"))]:
        known.setdefault(key, {})[value] = None
    for key in known if parts else ():  # conditions name only the values that add a model
        if known[key].keys() & {"true", "false"}:
            known[key] |= dict.fromkeys(("true", "false"))
        elif key in _DIRECTIONS:
            known[key]["none"] = None
    _check(state, known, root)
    usual = {key: _usual(key, list(values), known) for key, values in known.items()} | dict(state)

    def fit(own: Mapping[str, str]) -> tuple[int, int]:
        agreed = [key for key, value in own.items() if usual[key] == value]
        return -sum(key in state for key in own.keys() - agreed), len(agreed) - len(own)

    chosen = [max(variants, key=lambda variant: fit(variant[0]))[1]] if variants else []
    chosen += [part.get("apply") for part in parts if _holds(part.get("when"), usual)]
    if len(chosen) > MAX_MODELS:
        raise root.error(f"may show at most {MAX_MODELS} models at once", "TOO_LARGE")
    return [_shown(one, tints, assets) for one in chosen]


def _usual(key: str, values: list[str], known: Mapping[str, object]) -> str:
    if key == "up" and "true" in values and "down" not in known:  # a wall's post
        return "true"
    return next((value for value in _USUAL if value in values), values[0])


def _check(
    state: Mapping[str, str], known: Mapping[str, Mapping[str, None]], root: JsonValue
) -> None:
    start = f"The block {quoted(root.file.stem)} has no"
    for key, value in state.items():
        if key not in known:
            cure = f"it has {listed(known, 12)}" if known else "leave out the brackets"
            raise Error("UNKNOWN_ID", f"{start} property {quoted(key)}; {cure}")
        # A multipart block may have a number that adds no model, such as a level of 0.
        if value not in known[key] and not (root.get("multipart").given and value.isdigit()):
            cure = f"it can be {listed(known[key], 12)}"
            raise Error("UNKNOWN_ID", f"{start} {quoted(f'{key}={value}')}; {cure}")


def _terms(value: JsonValue) -> tuple[bool, list[str]]:
    """Reads `a|b` or `!a|b`. Returns whether it is negated, and the values."""
    text = str(value.raw).lower() if isinstance(value.raw, int) else value.text()
    return text.startswith("!"), text.removeprefix("!").split("|")


def _pairs(when: JsonValue, depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_DEPTH:
        raise when.error(f"may be nested at most {MAX_DEPTH} deep", "TOO_LARGE")
    for key, value in when.members().items():
        if key in ("OR", "AND"):
            yield from (pair for one in value.items() for pair in _pairs(one, depth + 1))
        else:
            yield from ((key, term) for term in _terms(value)[1])


def _holds(when: JsonValue, state: Mapping[str, str]) -> bool:
    def holds(key: str, value: JsonValue) -> bool:
        if key in ("OR", "AND"):
            return (any if key == "OR" else all)(_holds(one, state) for one in value.items())
        negated, terms = _terms(value)
        return (state[key] in terms) != negated

    return all(holds(key, value) for key, value in when.members().items())


def _shown(choice: JsonValue, tints: Sequence[int], assets: Assets) -> Shown:
    if isinstance(choice.raw, list) and choice.raw:  # the game picks one at random
        choice = choice.items()[0]
    x, y, z = (axis_rotation(i, -choice.get(axis).number(0)) for i, axis in enumerate("xyz"))
    turn = about((8, 8, 8), z @ y @ x)
    return Shown(assets.chain_of(choice.get("model")), tints, turn, choice.get("uvlock").flag())

"""The motion of ../format/shaders/wind.shader as nodes, in metres and Blender's axes."""

import math
from typing import Any, NamedTuple

from ....core.arrays import Vec3
from ..format.wind import CONSTANTS
from ..wind_options import KINDS
from .node_builder import NodeBuilder, Socket

_UP = (0, 0, 1)


class Part(NamedTuple):
    pivot: Socket
    axis: Socket
    parent: Socket
    span: Socket
    bend: Socket
    flutter: Socket
    kind: Socket


def input_name(parameter: str) -> str:
    return parameter.replace("_", " ").title()


class Motion:
    """Gives the turns of a vertex that rests at `rest`: axes whose lengths are the angles."""

    def __init__(self, nodes: NodeBuilder, inputs: Any, rest: Socket, unit: float) -> None:
        self._nodes, self._inputs, self._rest = nodes, inputs, rest
        info = nodes.node("GeometryNodeObjectInfo", nodes.call("GeometryNodeSelfObject")).outputs
        model, origin = info["Transform"], nodes.scaled(info["Location"], unit)
        transposed = nodes.call("FunctionNodeTransposeMatrix", model)
        heading = nodes.vector("NORMALIZE", *self._get("wind_direction"))
        wind, up, ahead, offset = (
            nodes.call("FunctionNodeTransformDirection", *pair)
            for pair in ((heading, transposed), (_UP, model), ((1, 0, 0), model), (rest, model))
        )
        self._wind, self._scale = nodes.vector("NORMALIZE", wind), nodes.vector("LENGTH", up)
        seconds = nodes.call("GeometryNodeInputSceneTime")
        self._time = nodes.call(
            "ShaderNodeCombineXYZ", seconds, *self._get("time_scale", "time_offset")
        )
        settings = self._get("gust_strength", "gust_size", "gust_speed")
        gust = nodes.function(_gust, nodes.added(origin, offset), heading, self._time, *settings)
        blowing = nodes.vector("LENGTH", self._wind)  # 0 without a direction, or else 1
        self._strength = nodes.product(gust, blowing, *self._get("wind_strength"))
        self._phase = nodes.function(_plant_phase, origin, ahead, *self._get("phase_spread"))

    def bend(self, part: Part) -> Socket:
        """Returns the turn about a part's pivot: its sway, twist and flutter."""
        nodes = self._nodes
        size = self._size(part.span)
        phase = nodes.sum(
            self._phase,
            nodes.math("DIVIDE", _dot(nodes, part.pivot, CONSTANTS.part_phase), part.span),
            _dot(nodes, part.axis, CONSTANTS.axis_phase),
        )
        bend, speed = (
            nodes.function(_of_kind, part.kind, *self._get(*(f"{k}_{setting}" for k in KINDS)))
            for setting in ("bend", "speed")
        )
        turn = nodes.scaled(self._bending(part.axis, size, speed, phase), part.bend, bend)
        wave = nodes.function(_waves, size, *self._get("flutter_frequency"), phase, self._time)
        flap = nodes.function(_flapping, part.axis, self._wind, wave)
        turn = nodes.added(turn, nodes.scaled(flap, part.flutter, *self._get("flutter")))
        return self._at_vertex(turn, part.pivot, part.axis, part.span)

    def lean(self, foot: Socket, height: Socket, share: Socket) -> Socket:
        """Returns the whole plant's turn about the pivot of a stem."""
        nodes = self._nodes
        bend, speed = self._get("trunk_bend", "trunk_speed")
        phase = nodes.math("DIVIDE", _dot(nodes, foot, CONSTANTS.plant_phase), height)
        turn = self._bending(_UP, self._size(height), speed, nodes.sum(self._phase, phase))
        return self._at_vertex(nodes.scaled(turn, share, bend), foot, _UP, height)

    def _get(self, *parameters: str) -> list[Socket]:
        return [self._inputs[input_name(parameter)] for parameter in parameters]

    def _size(self, span: Socket) -> Socket:
        in_world = self._nodes.product(span, self._scale)
        return self._nodes.call("ShaderNodeClamp", in_world, CONSTANTS.smallest, CONSTANTS.largest)

    def _bending(self, axis: Socket, size: Socket, speed: Socket, phase: Socket) -> Socket:
        nodes = self._nodes
        hertz = nodes.product(speed, *self._get("frequency"))
        wave = nodes.function(_waves, size, hertz, phase, self._time)
        settings = self._get("sway", "side_sway", "twist")
        return nodes.function(_bending, axis, self._wind, wave, size, *settings)

    def _at_vertex(self, turn: Socket, pivot: Socket, axis: Socket, span: Socket) -> Socket:
        nodes = self._nodes
        along = nodes.vector("DOT_PRODUCT", nodes.vector("SUBTRACT", self._rest, pivot), axis)
        return nodes.scaled(turn, self._strength, nodes.math("DIVIDE", along, span, clamp=True))


def _dot(nodes: NodeBuilder, vector: Socket, in_godot: Vec3) -> Socket:
    x, y, z = in_godot
    return nodes.vector("DOT_PRODUCT", vector, (x, -z, y))


def _of_kind(
    nodes: NodeBuilder, kind: Socket, trunk: Socket, branch: Socket, twig: Socket, leaf: Socket
) -> Socket:
    values = enumerate((trunk, branch, twig, leaf))
    return nodes.sum(*(nodes.product(nodes.math("COMPARE", kind, k, 0.5), v) for k, v in values))


def _gust(
    nodes: NodeBuilder,
    place: Socket,
    heading: Socket,
    time: Socket,
    strength: Socket,
    size: Socket,
    speed: Socket,
) -> Socket:
    per_metre = nodes.math("DIVIDE", 1, size)
    along, across = (
        nodes.vector("DOT_PRODUCT", place, way)
        for way in (heading, nodes.vector("CROSS_PRODUCT", _UP, heading))
    )
    fronts = nodes.added(
        nodes.scaled(CONSTANTS.gust_rates, along), nodes.scaled(CONSTANTS.gust_slants, across)
    )
    angles = nodes.function(_angles, nodes.scaled(CONSTANTS.gust_rates, speed, per_metre), time)
    angles = nodes.vector("SUBTRACT", nodes.scaled(fronts, per_metre, math.tau), angles)
    gust = nodes.vector("DOT_PRODUCT", nodes.vector("SINE", angles), CONSTANTS.gust_shares)
    return nodes.math("MAXIMUM", nodes.math("MULTIPLY_ADD", gust, strength, 1), 0)


def _plant_phase(nodes: NodeBuilder, origin: Socket, ahead: Socket, spread: Socket) -> Socket:
    origin = nodes.scaled(origin, spread)
    row = nodes.math("SINE", _dot(nodes, origin, CONSTANTS.row_phase))
    return nodes.sum(
        _dot(nodes, origin, CONSTANTS.plant_phase),
        nodes.product(row, CONSTANTS.row_bend),
        _dot(nodes, nodes.vector("NORMALIZE", ahead), CONSTANTS.heading_phase),
    )


def _angles(nodes: NodeBuilder, hertz: Socket, time: Socket) -> Socket:
    """Returns the angles of three waves. `time` holds the clock, its scale and its offset."""

    def whole(counts: Socket, factor: Socket) -> Socket:
        raised = nodes.vector("MULTIPLY_ADD", counts, factor, (CONSTANTS.round_up,) * 3)
        return nodes.vector("FLOOR", raised)

    rollover = (CONSTANTS.rollover,) * 3
    clock, _, offset = nodes.split(nodes.vector("FRACTION", nodes.vector("DIVIDE", time, rollover)))
    count = whole(hertz, rollover)
    running = nodes.scaled(whole(count, nodes.split(time)[1]), clock)
    turns = (nodes.vector("FRACTION", each) for each in (running, nodes.scaled(count, offset)))
    return nodes.scaled(nodes.added(*turns), math.tau)


def _waves(nodes: NodeBuilder, size: Socket, hertz: Socket, phase: Socket, time: Socket) -> Socket:
    octaves = nodes.math("LOGARITHM", size, 2)
    rung = nodes.product(octaves, CONSTANTS.rate_power * CONSTANTS.rate_steps)
    below, blend = nodes.math("FLOOR", rung), nodes.math("FRACT", rung)
    start = nodes.vector("MULTIPLY_ADD", CONSTANTS.phases, phase, CONSTANTS.starts)
    waves = []
    for step, share in (below, nodes.math("SUBTRACT", 1, blend)), (nodes.sum(below, 1), blend):
        rate = nodes.math("POWER", 2, nodes.math("DIVIDE", step, CONSTANTS.rate_steps))
        angles = nodes.function(_angles, nodes.scaled(CONSTANTS.rates, hertz, rate), time)
        waves.append(nodes.scaled(nodes.vector("SINE", nodes.added(angles, start)), share))
    return nodes.added(*waves)


def _bending(
    nodes: NodeBuilder,
    axis: Socket,
    wind: Socket,
    wave: Socket,
    size: Socket,
    sway: Socket,
    side_sway: Socket,
    twist: Socket,
) -> Socket:
    along, across, roll = nodes.split(nodes.scaled(wave, sway))
    aside = nodes.added(
        nodes.scaled(nodes.vector("CROSS_PRODUCT", _UP, wind), across),
        nodes.scaled((0, 0, CONSTANTS.bob), roll),
    )
    push = nodes.added(nodes.scaled(wind, nodes.sum(along, 1)), nodes.scaled(aside, side_sway))
    turn = nodes.added(nodes.vector("CROSS_PRODUCT", axis, push), nodes.scaled(axis, roll, twist))
    return nodes.scaled(turn, nodes.math("POWER", size, CONSTANTS.bend_power))


def _flapping(nodes: NodeBuilder, axis: Socket, wind: Socket, wave: Socket) -> Socket:
    along, upward, roll = nodes.split(wave)
    push = nodes.added(nodes.scaled(wind, along), nodes.scaled(_UP, upward))
    return nodes.added(nodes.vector("CROSS_PRODUCT", axis, push), nodes.scaled(axis, roll))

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


def _from_godot(vector: Vec3) -> Vec3:
    return vector[0], -vector[2], vector[1]


class Motion:
    """Gives the turns of a vertex that rests at `rest`: axes whose lengths are the angles."""

    def __init__(self, nodes: NodeBuilder, inputs: Any, rest: Socket, unit: float) -> None:
        self._nodes, self._inputs, self._rest = nodes, inputs, rest
        info = nodes.node("GeometryNodeObjectInfo", nodes.call("GeometryNodeSelfObject")).outputs
        model, origin = info["Transform"], nodes.scaled(info["Location"], unit)
        transposed = nodes.call("FunctionNodeTransposeMatrix", model)
        heading = nodes.vector("NORMALIZE", self._input("wind_direction"))
        wind, up, ahead, offset = (
            nodes.call("FunctionNodeTransformDirection", *pair)
            for pair in ((heading, transposed), (_UP, model), ((1, 0, 0), model), (rest, model))
        )
        self._wind = nodes.vector("NORMALIZE", wind)
        self._blowing = nodes.vector("LENGTH", self._wind)  # 0 without a direction, or else 1
        self._scale = nodes.vector("LENGTH", up)
        self._clock, self._offset = (
            nodes.math("FRACT", nodes.math("DIVIDE", seconds, CONSTANTS.rollover))
            for seconds in (nodes.call("GeometryNodeInputSceneTime"), self._input("time_offset"))
        )
        self._strength = self._gusty_strength(nodes.added(origin, offset), heading)
        self._phase = self._plant_phase(origin, nodes.vector("NORMALIZE", ahead))

    def bend(self, part: Part) -> Socket:
        """Returns the turn about a part's pivot: its sway, twist and flutter."""
        nodes = self._nodes
        size = self._size(part.span)
        phase = nodes.sum(
            self._phase,
            nodes.math("DIVIDE", self._dot(part.pivot, CONSTANTS.part_phase), part.span),
            self._dot(part.axis, CONSTANTS.axis_phase),
        )
        hertz = nodes.product(self._of_kind(part.kind, "speed"), self._input("frequency"))
        bend = nodes.scaled(
            self._bending(part.axis, self._waves(size, hertz, phase)),
            part.bend,
            self._of_kind(part.kind, "bend"),
            nodes.math("POWER", size, CONSTANTS.bend_power),
        )
        along, upward, roll = nodes.split(
            self._waves(size, self._input("flutter_frequency"), phase)
        )
        push = nodes.added(nodes.scaled(self._wind, along), nodes.scaled(_UP, upward))
        flap = nodes.added(
            nodes.vector("CROSS_PRODUCT", part.axis, push), nodes.scaled(part.axis, roll)
        )
        flap = nodes.scaled(flap, part.flutter, self._input("flutter"))
        return self._at_vertex(nodes.added(bend, flap), part.pivot, part.axis, part.span)

    def lean(self, foot: Socket, height: Socket, share: Socket) -> Socket:
        """Returns the whole plant's turn about the pivot of a stem."""
        nodes = self._nodes
        size = self._size(height)
        phase = nodes.math("DIVIDE", self._dot(foot, CONSTANTS.plant_phase), height)
        hertz = nodes.product(self._input("trunk_speed"), self._input("frequency"))
        turn = nodes.scaled(
            self._bending(_UP, self._waves(size, hertz, nodes.sum(self._phase, phase))),
            share,
            self._input("trunk_bend"),
            nodes.math("POWER", size, CONSTANTS.bend_power),
        )
        return self._at_vertex(turn, foot, _UP, height)

    def _input(self, parameter: str) -> Socket:
        return self._inputs[input_name(parameter)]

    def _dot(self, vector: Socket, in_godot: Vec3) -> Socket:
        return self._nodes.vector("DOT_PRODUCT", vector, _from_godot(in_godot))

    def _of_kind(self, kind: Socket, setting: str) -> Socket:
        nodes, terms = self._nodes, []
        for number, name in enumerate(KINDS):
            is_it = nodes.math("COMPARE", kind, number, 0.5)
            terms.append(nodes.product(is_it, self._input(f"{name}_{setting}")))
        return nodes.sum(*terms)

    def _size(self, span: Socket) -> Socket:
        in_world = self._nodes.product(span, self._scale)
        return self._nodes.call("ShaderNodeClamp", in_world, CONSTANTS.smallest, CONSTANTS.largest)

    def _at_vertex(self, turn: Socket, pivot: Socket, axis: Socket, span: Socket) -> Socket:
        nodes = self._nodes
        along = nodes.vector("DOT_PRODUCT", nodes.vector("SUBTRACT", self._rest, pivot), axis)
        return nodes.scaled(turn, self._strength, nodes.math("DIVIDE", along, span, clamp=True))

    def _gusty_strength(self, place: Socket, heading: Socket) -> Socket:
        nodes = self._nodes
        per_metre = nodes.math("DIVIDE", 1, self._input("gust_size"))
        along, across = (
            nodes.vector("DOT_PRODUCT", place, way)
            for way in (heading, nodes.vector("CROSS_PRODUCT", _UP, heading))
        )
        fronts = nodes.added(
            nodes.scaled(CONSTANTS.gust_rates, along), nodes.scaled(CONSTANTS.gust_slants, across)
        )
        hertz = nodes.scaled(CONSTANTS.gust_rates, self._input("gust_speed"), per_metre)
        fronts = nodes.scaled(fronts, per_metre, math.tau)
        gusts = nodes.vector("SINE", nodes.vector("SUBTRACT", fronts, self._angles(hertz)))
        gust = nodes.vector("DOT_PRODUCT", gusts, CONSTANTS.gust_shares)
        gust = nodes.math("MULTIPLY_ADD", gust, self._input("gust_strength"), 1)
        strength = nodes.product(self._input("wind_strength"), self._blowing)
        return nodes.product(strength, nodes.math("MAXIMUM", gust, 0))

    def _plant_phase(self, origin: Socket, ahead: Socket) -> Socket:
        nodes = self._nodes
        origin = nodes.scaled(origin, self._input("phase_spread"))
        row = nodes.math("SINE", self._dot(origin, CONSTANTS.row_phase))
        return nodes.sum(
            self._dot(origin, CONSTANTS.plant_phase),
            nodes.product(row, CONSTANTS.row_bend),
            self._dot(ahead, CONSTANTS.heading_phase),
        )

    def _angles(self, hertz: Socket) -> Socket:
        nodes = self._nodes

        def whole(counts: Socket, factor: Socket) -> Socket:
            raised = nodes.vector("MULTIPLY_ADD", counts, factor, (CONSTANTS.round_up,) * 3)
            return nodes.vector("FLOOR", raised)

        count = whole(hertz, (CONSTANTS.rollover,) * 3)
        running = nodes.scaled(whole(count, self._input("time_scale")), self._clock)
        turns = (nodes.vector("FRACTION", v) for v in (running, nodes.scaled(count, self._offset)))
        return nodes.scaled(nodes.added(*turns), math.tau)

    def _waves(self, size: Socket, hertz: Socket, phase: Socket) -> Socket:
        nodes = self._nodes
        octaves = nodes.math("LOGARITHM", size, 2)
        rung = nodes.product(octaves, CONSTANTS.rate_power * CONSTANTS.rate_steps)
        below, blend = nodes.math("FLOOR", rung), nodes.math("FRACT", rung)
        start = nodes.vector("MULTIPLY_ADD", CONSTANTS.phases, phase, CONSTANTS.starts)
        waves = []
        for step, share in (below, nodes.math("SUBTRACT", 1, blend)), (nodes.sum(below, 1), blend):
            rate = nodes.math("POWER", 2, nodes.math("DIVIDE", step, CONSTANTS.rate_steps))
            angles = self._angles(nodes.scaled(CONSTANTS.rates, hertz, rate))
            waves.append(nodes.scaled(nodes.vector("SINE", nodes.added(angles, start)), share))
        return nodes.added(*waves)

    def _bending(self, axis: Socket, wave: Socket) -> Socket:
        nodes = self._nodes
        along, across, roll = nodes.split(nodes.scaled(wave, self._input("sway")))
        aside = nodes.added(
            nodes.scaled(nodes.vector("CROSS_PRODUCT", _UP, self._wind), across),
            nodes.scaled((0, 0, CONSTANTS.bob), roll),
        )
        push = nodes.added(
            nodes.scaled(self._wind, nodes.sum(along, 1)),
            nodes.scaled(aside, self._input("side_sway")),
        )
        twist = nodes.scaled(axis, roll, self._input("twist"))
        return nodes.added(nodes.vector("CROSS_PRODUCT", axis, push), twist)

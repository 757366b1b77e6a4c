"""Plays each action alone, and then the timeline, and gathers the channels' tracks into clips."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import bpy
import numpy as np

from ....core.names import unique_names
from ....core.report import Error, Report, listed, quoted
from ....snapshot import Clip, Track
from ....snapshot.request import CaptureRequest
from ...actions import Take, active_take
from ...context.temporary_settings import frame_range, kept_frame, override
from .. import drivers
from .channel import Channel
from .influences import Influences, is_simulated
from .sampling_scene import SamplingScene, frame_rate, frames_of

TIMELINE = "Timeline"
_GoTo: TypeAlias = Callable[[int, float], Any]  # evaluates a frame and a part of the next


@dataclass
class _Play:
    """One action, on all the owners that use it."""

    takes: dict[Any, Take] = field(default_factory=dict)
    channels: dict[Channel, None] = field(default_factory=dict)


class Sampler:
    def __init__(self, influences: Influences, needs: CaptureRequest, report: Report) -> None:
        self._influences, self._needs, self._report = influences, needs, report

    def sample(self, channels: list[Channel]) -> list[Clip]:
        """Returns the clips that have tracks. This invalidates data that was evaluated earlier."""
        plays: dict[tuple[str, Any], _Play] = defaultdict(_Play)
        for channel in channels:
            for owner, name, take in channel.cues(self._influences):
                plays[name, take.action].takes[owner] = take
                plays[name, take.action].channels[channel] = None
        timed = [channel for channel in channels if self._needs.level_clips or channel.is_look]
        has_timeline = any(map(self._needs_timeline, timed))
        if not (plays or has_timeline):
            return []
        owners = {owner for channel in channels for owner in (*channel.owners, *channel.shown)}
        with SamplingScene(owners) as sampling:
            clips = [self._play(name, play, sampling) for (name, _), play in plays.items()]
            sampling.unmute_tracks()
            if has_timeline and not any(map(_is_simulated, timed)):
                clips += self._timeline(timed, sampling)
        if has_timeline and any(map(_is_simulated, timed)):
            clips += self._timeline(timed, None)
        drivers.warn_of_direct_reads(sampling.objects_played, self._report)
        clips = [clip for clip in clips if clip.tracks]
        names = unique_names([clip.name for clip in clips])
        return [clip._replace(name=name) for clip, name in zip(clips, names, strict=True)]

    def _needs_timeline(self, channel: Channel) -> bool:
        """Tells whether no one action, played alone, changes the channel as the timeline does."""
        if channel.is_timed or any(map(self._influences.is_timed, channel.owners)):
            return True
        playing = {_active_action(o) for o in channel.owners if self._influences.takes(o)} - {None}
        own = {cue.take.action for cue in channel.cues(self._influences)}
        return len(playing) > 1 or not playing <= own

    def _play(self, name: str, play: _Play, sampling: SamplingScene) -> Clip:
        owner, first = next(iter(play.takes.items()))
        frames = frames_of(owner, first, self._needs.max_frames)
        is_active = any(_active_action(each) == first.action for each in play.takes)
        parts = [play.takes.get(channel.owners[0]) for channel in play.channels]
        with ExitStack() as stack:
            stack.callback(sampling.release_stand_ins)
            channels = [
                c.for_action(t, sampling) for c, t in zip(play.channels, parts, strict=True)
            ]
            takes = {}
            for owner in (owner for channel in channels for owner in channel.silenced()):
                own = (
                    t for t in self._influences.takes(owner).values() if t.action == first.action
                )
                takes[owner] = play.takes.get(owner) or next(own, Take(None))
            stack.enter_context(sampling.playing(takes, with_bones=self._needs.skeletons))
            objects = [owner for owner in takes if isinstance(owner, bpy.types.Object)]
            stack.enter_context(sampling.showing([*objects, *_shown(channels)]))
            readings = _read(channels, frames, sampling.go_to)
        tracks = _tracks(channels, readings, parts, f"the action {quoted(first.action.name)}")
        return Clip(name, frame_rate(), len(frames), tracks, frames.start, is_active=is_active)

    def _timeline(self, channels: list[Channel], sampling: SamplingScene | None) -> list[Clip]:
        """Plays the scene as it stands. Without `sampling`, that is the user's own scene."""
        frames = frame_range(None, None)
        if len(frames) > self._needs.max_frames:
            names = sorted({channel.name for channel in channels if self._needs_timeline(channel)})
            self._report.warn(
                "OBJECT_ANIMATION",
                f"The scene has {len(frames)} frames, and a clip holds {self._needs.max_frames}, "
                f"so what the timeline does to {listed(names)} is left out; shorten its range",
            )
            return []
        go_to: _GoTo
        with ExitStack() as stack:
            if sampling:
                stack.enter_context(sampling.showing(_shown(channels)))
                go_to = sampling.go_to
            else:
                go_to = _users_scene(stack, _shown(channels), frames.start)
            readings = _read(channels, frames, go_to)
        tracks = _tracks(channels, readings, [None] * len(channels), "the timeline")
        return [Clip(TIMELINE, frame_rate(), len(frames), tracks, frames.start, is_timeline=True)]


def _users_scene(stack: ExitStack, shown: list[Any], start: int) -> _GoTo:
    """Readies the user's scene, where alone simulations run. Returns how to go to a frame."""
    set_frame = stack.enter_context(kept_frame(as_rendered=False))
    for obj in shown:
        override(stack, obj, "hide_viewport", False)
    world = bpy.context.scene.rigidbody_world
    for frame in range(world.point_cache.frame_start if world else start, start):
        set_frame(frame)  # a simulation advances one frame at a time

    def go_to(frame: int, _subframe: float) -> Any:
        set_frame(frame)
        return bpy.context.evaluated_depsgraph_get()

    return go_to


def _shown(channels: Sequence[Channel]) -> list[Any]:
    return [obj for channel in channels for obj in channel.shown]


def _active_action(owner: Any) -> Any:
    return active_take(owner).action if owner.animation_data else None


def _is_simulated(channel: Channel) -> bool:
    objects = (owner for owner in channel.owners if isinstance(owner, bpy.types.Object))
    return channel.is_simulated or any(map(is_simulated, objects))


def _read(channels: list[Channel], frames: range, go_to: _GoTo) -> list[list[Any]]:
    readings: list[list[Any]] = [[] for _ in channels]
    everyone = list(zip(readings, channels, strict=True))
    halfway = [(own, channel) for own, channel in everyone if channel.reads_halves]
    for frame in frames:
        for subframe, readers in (0.0, everyone), (0.5, halfway if frame != frames[-1] else []):
            depsgraph = go_to(frame, subframe) if readers else None
            for own, channel in readers:
                own.append(channel.read(depsgraph))
    return readings


def _tracks(
    channels: list[Channel], readings: list[list[Any]], takes: Sequence[Take | None], where: str
) -> tuple[Track, ...]:
    """Returns the channels' tracks. Of two for one property, the later counts."""
    tracks = {}
    for channel, own, take in zip(channels, readings, takes, strict=True):
        for track in channel.tracks(own, take):
            if not np.isfinite(track.values).all():
                what = (
                    "a bone's transform" if track.property == "poses" else f"its {track.property}"
                )
                raise Error(
                    "NOT_FINITE",
                    f"{quoted(channel.name)}: {what} is NaN or infinite in {where}; "
                    "check its keys, constraints and drivers",
                )
            tracks[track[:3]] = track
    return tuple(tracks.values())

"""Draws avatars without Blender."""

from .drawing import Subject, draw_avatar
from .equipment import read_equipment

__all__ = ["Subject", "draw_avatar", "read_equipment"]

"""Minecraft players from skins, and the items that they hold."""

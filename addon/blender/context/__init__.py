"""Modes, temporary settings, and opening and saving files."""

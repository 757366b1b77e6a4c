"""Tells the MCprep add-on, if it is enabled, which exporter made the world."""

import bpy


def choose_exporter(exporter: str) -> None:
    """Sets the preference from which Mesh Swap takes its grid, as MCprep's importer does."""
    choice = "Mineways" if exporter.lower().startswith("mineways") else "jmc2obj"
    # The name of MCprep's module depends on how it was installed.
    for addon in bpy.context.preferences.addons:
        if getattr(addon.preferences, "MCprep_exporter_type", choice) != choice:
            addon.preferences.MCprep_exporter_type = choice  # type: ignore[attr-defined]

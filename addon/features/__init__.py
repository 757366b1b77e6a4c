"""The features, each in a folder of its own. This is the one list of them."""

from . import gamecube, mcobj, pivot, player, scene, texture

# Their commands, menu entries and panels show in this order.
FEATURES = (
    mcobj.FEATURE,
    scene.FEATURE,
    gamecube.FEATURE,
    player.FEATURE,
    pivot.FEATURE,
    texture.FEATURE,
)

EXPORTERS = tuple(exporter for feature in FEATURES for exporter in feature.exporters)
INSPECTORS = {suffix: read for feature in FEATURES for suffix, read in feature.inspectors.items()}
IMPORTERS = {suffix: read for feature in FEATURES for suffix, read in feature.importers.items()}

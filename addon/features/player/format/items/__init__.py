"""Items as snapshots: Blockbench projects, Java models, sprites, and the ids of packs."""

from .reading import read_item as read_item

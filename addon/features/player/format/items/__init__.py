"""Items as snapshots: Blockbench projects, Java models, sprites, and the ids of packs."""

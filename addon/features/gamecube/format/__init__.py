"""GameCube VMD models and BTI textures."""

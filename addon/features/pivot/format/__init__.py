"""Pivot Painter: each part's pivot, axes and parent as one texel, for wind and build-up shaders."""

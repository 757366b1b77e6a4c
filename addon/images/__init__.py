"""Images: baking Blender's pixels, and image files."""

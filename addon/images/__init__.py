"""Images: converting and filtering pixels, and reading and writing image files."""

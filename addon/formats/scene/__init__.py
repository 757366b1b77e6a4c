"""The .scene format."""

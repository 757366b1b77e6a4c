"""The example scenes of `meshport demo`. All their meshes and textures are generated."""

"""The .scenepack form of a scene. C lays the file out; these modules say what goes into it."""

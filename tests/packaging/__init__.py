"""Tests of the set-up, the build, the pip packages and the extension zip."""

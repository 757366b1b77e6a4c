"""Mobs: Bedrock and GeckoLib geometry, and the clips of those and of Blockbench projects."""

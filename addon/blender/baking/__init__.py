"""Bakes with Cycles what a format cannot say of a material, in the cheapest form that is right.

`planner` chooses the forms, `baker` runs the jobs or finds them in the `cache`, and `results` puts
the maps and their UVs into the snapshot.
"""

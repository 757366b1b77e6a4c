"""The one material reader. It walks back from the active output, and never scans for images.

`links` follows links, `values` and `shaders` turn nodes into expressions, `plain` finds those that
need no baking, and `surface` joins the steps.
"""

"""Runs in Blender's window, and answers window.py. Requests may use every name here."""

import contextlib
import json
import os
import select
import sys
import traceback

import bpy

drawn = set()  # the names of our classes whose draw() has run to its end


def our_classes(base):
    found = (cls for cls in base.__subclasses__() if cls.__name__.startswith("MESHPORT_"))
    return [cls for cls in found if cls.is_registered]


def watch_drawing():
    def watched(cls, draw):
        def draw_and_note(self, context):
            draw(self, context)
            drawn.add(cls.__name__)

        return draw_and_note

    bases = bpy.types.Panel, bpy.types.Operator, bpy.types.AddonPreferences
    for cls in (cls for base in bases for cls in our_classes(base)):
        if hasattr(cls, "draw"):
            cls.draw = watched(cls, cls.draw)


def place(editor, part="WINDOW"):
    """The window, area and region, or None while no such editor is open."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == editor:
                region = next(region for region in area.regions if region.type == part)
                return {"window": window, "area": area, "region": region}
    return None


def space(editor):
    return place(editor)["area"].spaces.active


def box(editor, part="WINDOW"):
    """Left, top, right and bottom on the screen."""
    window, _, region = place(editor, part).values()
    main = bpy.context.window_manager.windows[0]
    left, bottom = window.x + region.x, main.height - window.y - region.y
    return left, bottom - region.height, left + region.width, bottom


def invoke(operator, **arguments):
    """As a button or menu entry does."""
    with bpy.context.temp_override(**place("VIEW_3D")):
        return list(operator("INVOKE_DEFAULT", True, **arguments))


def running():
    windows = bpy.context.window_manager.windows
    return [operator.bl_idname for window in windows for operator in window.modal_operators]


def clear_scene():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials, *bpy.data.meshes])


def show_sidebar(editor, tab):
    """The tabs exist once the sidebar has been drawn."""
    space(editor).show_region_ui = True
    region = place(editor, "UI")["region"]
    region.tag_redraw()
    with contextlib.suppress(AttributeError, TypeError):
        region.active_panel_category = tab
    return region.active_panel_category == tab


def _evaluate(code):
    try:
        compiled = compile(code, "<request>", "eval")
    except SyntaxError:
        compiled = compile(code, "<request>", "exec")
    return eval(compiled, globals())


def _answer():
    if select.select([_requests], [], [], 0)[0]:
        code = json.loads(_requests.readline() or os._exit(1))
        try:
            with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
                answer = _evaluate(code), None
        except Exception:
            answer = None, traceback.format_exc()
        print(json.dumps(answer, default=str), file=_answers, flush=True)
    return 0.03


_requests, _answers = os.fdopen(int(sys.argv[-2])), os.fdopen(int(sys.argv[-1]), "w")
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.system.viewport_aa = "OFF"  # slow without a graphics card
bpy.app.timers.register(_answer, persistent=True)

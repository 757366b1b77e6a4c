"""The step between a capture and a format: resolves every material that is not plain."""

from collections import Counter

from ...core.report import Report, Steps
from ...snapshot import ImageSource, Scene
from ...snapshot.request import CaptureRequest
from ..capture.scene import Captured
from .baker import Baker
from .cycles import BakingScene
from .jobs import PlacedLayout
from .layouts import PatchLayout
from .planes import MAX_AUTO_SIDE, Sizing
from .planner import Planner
from .results import Results


def bake_materials(
    captured: Captured, needs: CaptureRequest, report: Report, bake: bool, size: int | None
) -> Steps[tuple[Scene, ImageSource]]:
    """Returns the snapshot with materials that the format can hold, and the source of its images.

    Without `bake`, or where baking fails, a material keeps its stand-ins and gets a warning.
    """
    scene, images, support = captured.scene, captured.images, needs.materials
    assert support
    largest = min(MAX_AUTO_SIDE, support.largest_side)
    sizing = Sizing(lambda index: images.size(index) or (1, 1), size, largest)
    with BakingScene(images.blender_image) as cycles:
        baker = Baker(images, cycles, "" if bake else "the option bake is off")
        planner = Planner(
            scene, captured.surfaces, captured.sources, support, sizing, baker, report
        )
        plans = yield from planner.plan()
        looks = {
            part.look: None for plan in plans.values() for parts in plan.values() for part in parts
        }
        uses: Counter[PatchLayout] = Counter()
        for look in looks:
            if look.layout:
                uses[look.layout] += sum(isinstance(m.job.target, PlacedLayout) for m in look.maps)
        yield from planner.placements.finish(uses)
        jobs = {each.job: look.surface.material.name for look in looks for each in look.maps}
        yield from baker.run(jobs)
    results = Results(scene, images, baker, report)
    scene = results.scene(plans, tangents=needs.tangents)
    if jobs:
        report.count("maps_baked", len(baker.fresh))
    return scene, results.images

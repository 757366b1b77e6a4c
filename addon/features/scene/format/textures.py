"""Names and encodes the texture files of a scene."""

from ....core.arrays import U8
from ....core.output import Bytes
from ....core.report import Report, Steps
from ....images.dds import encode_dds
from ....images.plan import HDR_SUFFIXES, TexturePlan
from ....images.store import TextureFiles, TextureRequest
from ....snapshot import Channel, Image, ImageSource, Scene
from ..options import SceneOptions
from .layout import Layout


def texture_name(plan: TexturePlan, image: Image | None, material: str, role: str) -> str:
    """Names a texture after its image, and after its role if it holds only a part of that."""
    whole = Channel.LUMINANCE if plan.filtering.usage == "data" else Channel.RED
    if image and plan.recipes[0].channel == whole:
        return image.name
    return f"{image.name if image else material}_{role}"


class SceneTextures(TextureFiles):
    def __init__(
        self,
        scene: Scene,
        source: ImageSource,
        options: SceneOptions,
        layout: Layout,
        report: Report,
    ) -> None:
        super().__init__(scene.images, source, layout.files, layout.folder(".dds"))
        self.keeps_originals = options.textures == "copy"
        self._options = options
        self._layout = layout
        self._report = report

    def reference(self, plan: TexturePlan, material: str, role: str) -> Steps[str | None]:
        """Writes a texture unless it exists. Returns its path, or None if it cannot be decoded."""
        stem = texture_name(plan, self.image_of(plan), material, role)
        settings = () if self.keeps_originals else (plan.filtering, self._options.mipmaps)
        place = yield from self.get(TextureRequest(plan, stem, settings))
        return place and self._layout.from_part(place.rpartition("/")[2])

    def _can_copy(self, image: Image) -> bool:
        return super()._can_copy(image) and image.suffix not in HDR_SUFFIXES

    def _encode(self, request: TextureRequest, rgba: U8) -> Steps[tuple[str, Bytes]]:
        if self.keeps_originals:
            return (yield from super()._encode(request, rgba))
        filtering, name, mipmaps = (
            request.plan.filtering,
            self.label(request),
            self._options.mipmaps,
        )
        return ".dds", (yield from encode_dds(rgba, filtering, self._report, name, mipmaps=mipmaps))

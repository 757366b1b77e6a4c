"""Encodes a pack's textures: colours as BC7, single numbers as BC4, and normals as BC5."""

from contextlib import closing

from ..... import _native
from .....core.arrays import U8
from .....core.report import Error, Progress, Report, Steps, quoted
from .....images.bc7 import bc7_encoder
from .....images.cube_map import encode_faces
from .....images.dds import block_levels, encode_levels
from .....images.plan import TexturePlan
from .....images.store import TextureRequest, TextureStore
from .....snapshot import ImageSource, Scene, World
from .....snapshot.axes import AXES
from ...options import SceneOptions
from ..textures import texture_name, with_texels_kept
from .builder import PACK, PackBuilder


class PackTextures(TextureStore[int]):
    def __init__(
        self,
        scene: Scene,
        source: ImageSource,
        options: SceneOptions,
        pack: PackBuilder,
        report: Report,
    ) -> None:
        super().__init__(scene.images, source)
        self._options = options
        self._pack = pack
        self._report = report
        self._formats = {
            "color": ("BC7_SRGB", bc7_encoder(options.texture_quality)),
            "data": ("BC4", lambda rgba: _native.bc4_encode(rgba, False)),
            "normal": ("BC5", lambda rgba: _native.bc4_encode(rgba, True)),
        }

    def reference(self, plan: TexturePlan, material: str, role: str) -> Steps[int | None]:
        """Adds a texture unless it is there. Returns its index, or None if it cannot be decoded."""
        name = texture_name(plan, self.image_of(plan), material, role)
        return (yield from self.get(TextureRequest(plan, name, plan.filtering)))

    def sky(self, world: World) -> Steps[int]:
        faces = world.faces(AXES[self._options.axes])
        side = faces.shape[1]
        levels = side.bit_length() if self._options.mipmaps else 1
        parts = []
        with closing(encode_faces(faces, levels)) as encoded:
            for blocks in encoded:
                parts.append(blocks)
                yield Progress(len(parts) / (6 * levels), "Compressing the sky")
        return self._add(world.name, "BC6H", (side, side), parts, level_count=levels, face_count=6)

    def _write(self, request: TextureRequest, rgba: U8, inputs: str) -> Steps[int]:
        filtering, label = request.plan.filtering, self.label(request)
        if max(rgba.shape[:2]) > (largest := PACK["MAX_TEXTURE_SIZE"]):
            raise Error(
                "TOO_LARGE",
                f"{quoted(label)} has a side over {largest:,} texels, the limit for a scene pack; "
                "scale it down",
            )
        kind, encoder = self._formats[filtering.usage]
        rgba = with_texels_kept(rgba, filtering)
        sizes = block_levels(rgba, mipmaps=self._options.mipmaps)
        parts = yield from encode_levels(rgba, sizes, filtering, self._report, label, encoder)
        return self._add(request.name, kind, sizes[0], parts, level_count=len(sizes), face_count=1)

    def _add(
        self, name: str, kind: str, size: tuple[int, int], parts: list[U8], **counts: int
    ) -> int:
        self._report.count("textures")
        width, height = size
        fields = {
            "name": self._pack.text(name),
            "format": PACK[kind],
            "width": width,
            "height": height,
        }
        blocks = b"".join(part.data for part in parts)
        return _native.pack_add_texture(self._pack.handle, fields | counts, blocks)

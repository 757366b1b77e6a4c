"""Writes a snapshot as an OBJ file, with its MTL and textures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from .... import _native
from ....core.names import distinct_stem
from ....core.output import Bytes, Output, as_buffer
from ....core.report import Error, Progress, Report, Steps, quoted, scale_progress
from ....snapshot import ImageSource, Scene
from ..options import ObjOptions
from .fewer_faces import with_fewer_faces
from .files import SIGNATURE, ObjFiles
from .geometry import write_geometry
from .header import header_text, read_header
from .materials import material_text
from .obj_groups import Cutter
from .placement import pin_center, place
from .retexturing import as_atlas, as_tiles
from .textures import ObjTextures, fits_a_line
from .world import World


class ObjExport:
    """Writes one file, or each file of a sequence, into a staged output."""

    def __init__(self, path: Path, options: ObjOptions, output: Output, report: Report) -> None:
        self._path = path
        self._options = _with_typed_bounds(options)
        self._output = output
        self._report = report
        if not path.stem.isprintable():
            cause = "holds a control character, or is not UTF-8"
            raise Error("BAD_OPTION", f"{quoted(path.name)} {cause}; rename it")
        if options.materials and " " in path.stem:
            report.warn(
                "SPACE_IN_NAME",
                f"Some programs cannot find the MTL of {quoted(path.name)}, because its name has "
                "a space; Blender and MCprep can",
            )
        self._files = ObjFiles(path, options, output, report)
        self._textures: ObjTextures | None = None

    def write(
        self,
        scene: Scene,
        images: ImageSource,
        world: World | None = None,
        frame: int | None = None,
    ) -> Steps[None]:
        options, report = self._options, self._report
        self._output.protect(scene.source_files())
        path = self._path if frame is None else self._files.claim_frame(frame)
        mtl_path = path.with_suffix(".mtl")
        if not fits_a_line(mtl_path.name):
            mtl_path = mtl_path.with_stem(distinct_stem(path.stem))
        placement = place(scene, world, options, report)
        self._options = pin_center(options, placement.header)
        if options.textures == "tiles":
            scene, images, placement = yield from as_tiles(scene, images, placement, world, report)
        if options.remove_hidden_faces or options.merge_faces:
            scene = yield from with_fewer_faces(scene, images, placement, options, report)
        if options.textures == "atlas":
            steps_of_atlas = as_atlas(scene, images, placement, world, options, report)
            scene, images, placement = yield from steps_of_atlas
        report.stats.setdefault("header", placement.header.values())
        cutter = Cutter(scene, placement, options, report)

        with self._open(path) as write:
            write(header_text(placement.header, options.header_lines))
            if options.materials:
                write(f"mtllib {mtl_path.name}\n".encode())
            steps = write_geometry(
                write, cutter.pieces(), placement.to_file, cutter.total_corners, report
            )
            yield from scale_progress(steps, 0.0, 0.8 if scene.images else 1.0)
        if not options.materials:
            return

        names = {index: cutter.material_names[index] for index in cutter.used_materials}
        if self._textures is None:
            mode = options.path_mode
            self._textures = ObjTextures(scene.images, images, self._files, mode, self._output)
        self._textures.read_from(scene.images, images)
        text = [f"{SIGNATURE} {_native.VERSION}\n".encode()]
        for done, (index, name) in enumerate(sorted(names.items(), key=lambda item: item[1])):
            entry = material_text(
                scene.material(index),
                name,
                self._textures,
                options.pbr_extensions,
                placement.header.exporter,
            )
            start, end = (0.8 + 0.2 * count / len(names) for count in (done, done + 1))
            text.append((yield from scale_progress(entry, start, end)))
            if scene.images:
                yield Progress(end, "Writing textures")
        self._output.write(mtl_path, b"".join(text))
        report.stats["materials"] = max(len(names), report.stats.get("materials", 0))

    def finish(self) -> None:
        """Records the files. Refuses an export without faces, before any file is replaced."""
        stats = self._report.stats
        if stats.get("faces"):
            self._files.finish()
            return
        if stats.get("faces_cropped"):
            header = stats["header"]
            raise Error(
                "NOTHING_TO_EXPORT",
                f"No block lies between {header['export_bounds_min']} and "
                f"{header['export_bounds_max']}; give the bounds in Minecraft's coordinates, "
                "with Y as the height",
            )
        raise Error(
            "NOTHING_TO_EXPORT",
            "Nothing to export: no chosen, visible object has faces; select or unhide some",
        )

    @contextmanager
    def _open(self, path: Path) -> Iterator[Callable[[Bytes], object]]:
        if path == self._path:
            with self._output.open(path, root=True) as file:
                yield lambda data: file.write(as_buffer(data))
        else:
            with self._files.stream(path.name, root=True) as write:
                yield write


def _with_typed_bounds(options: ObjOptions) -> ObjOptions:
    if options.bounds_from is None:
        return options
    header = read_header(options.bounds_from)
    if header is None or header.lacks("export_bounds_min") or header.lacks("export_bounds_max"):
        raise Error(
            "NO_HEADER",
            f"{quoted(options.bounds_from)} has no CommonMCOBJ header with bounds; "
            "type the bounds instead",
        )
    return replace(
        options,
        bounds_from=None,
        bounds_min=header.export_bounds_min,
        bounds_max=header.export_bounds_max,
    )

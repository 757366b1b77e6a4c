"""Staged writing: all of an export's files appear, or the earlier ones stay as they were."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, NamedTuple, Self, TypeAlias

from . import trace
from .arrays import U8
from .files import write_error
from .report import Error, quoted
from .staging import Claim, sweep

Bytes: TypeAlias = bytes | U8

_BLOCK = 1 << 20


def as_buffer(data: Bytes) -> bytes | memoryview:
    return data if isinstance(data, bytes) else data.data


class _Turn(IntEnum):
    PART = 0
    ROOT = 1
    OUTDATED = 2
    RECORD = 3


class _Staged(NamedTuple):
    turn: _Turn
    target: Path
    temporary: str  # making a Path costs as much as writing a small file
    is_new: bool = False  # there was no such file when it was staged


class Output:
    """Files are written beside their targets, and renamed when the `with` block ends well.

    A root is a file that points at others. Roots are renamed last, so that a reader never finds
    one without its parts.
    """

    def __init__(self, inputs: Iterable[Path] = ()) -> None:
        self.files: list[Path] = []  # roots first
        self.unchanged = 0
        self._root_count = 0
        self._inputs: set[tuple[int, int]] = set()
        self._staged: list[_Staged] = []
        self._new_folders: list[Path] = []
        self._claims: dict[str, Claim] = {}
        self.protect(inputs)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: object, __: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self._commit()
        finally:
            self._discard()

    def protect(self, inputs: Iterable[Path]) -> None:
        """Names files that must never be overwritten, by whatever path they are reached."""
        for path in inputs:
            trace.note("input", path)
            with suppress(OSError):
                status = path.stat()
                self._inputs.add((status.st_dev, status.st_ino))

    @contextmanager
    def open(self, path: Path, *, root: bool = False) -> Iterator[BinaryIO]:
        """A file that already holds what is then written is left alone."""
        try:
            staged = self._stage(path, _status(path), root)
            with open(staged.temporary, "xb") as file:
                yield file
            if not staged.is_new and _same_content(Path(staged.temporary), staged.target):
                os.unlink(staged.temporary)
                self._staged.remove(staged)
                self.unchanged += 1
        except OSError as error:
            raise write_error(path, error) from error
        self.keep(path, root=root)

    def write(self, path: Path, data: Bytes, *, root: bool = False) -> None:
        """As `open`, but an unchanged file costs no writing."""
        view = as_buffer(data)
        try:
            status = _status(path)
            if status and status.st_size == len(view) and _holds(path, bytes(view)):
                self.unchanged += 1
            else:
                with open(self._stage(path, status, root).temporary, "xb") as file:
                    file.write(view)
        except OSError as error:
            raise write_error(path, error) from error
        self.keep(path, root=root)

    def keep(self, path: Path, *, root: bool = False) -> None:
        """Lists a file as part of the export."""
        self.files.insert(self._root_count if root else len(self.files), path)
        self._root_count += root

    def keep_unchanged(self, path: Path) -> None:
        """In place of `write`, for a file that is known to hold the right bytes."""
        self.unchanged += 1
        self.keep(path)

    def write_record(self, path: Path, data: Bytes, outdated: Iterable[Path]) -> None:
        """Replaces the list of an export's files, and deletes those that it no longer has.

        They go after the roots, which used them, and before the old list, by which the next run
        finds them if this one is killed. Inputs stay.
        """
        for old in outdated:
            with suppress(OSError):
                status = old.stat()
                if (status.st_dev, status.st_ino) not in self._inputs:
                    self._staged.append(_Staged(_Turn.OUTDATED, old, self._name_beside(old)))
        count = len(self._staged)
        self.write(path, data)
        self._staged[count:] = [new._replace(turn=_Turn.RECORD) for new in self._staged[count:]]

    def _name_beside(self, target: Path) -> str:
        key = os.path.dirname(target)
        if key not in self._claims:
            self._make_folder(target.parent)
            self._claims[key] = Claim(target.parent)
        return self._claims[key].new_name()

    def _stage(self, path: Path, status: os.stat_result | None, is_root: bool) -> _Staged:
        if status:
            self._check_replaceable(path, status)
        target = path.resolve() if status and path.is_symlink() else path
        turn = _Turn.ROOT if is_root else _Turn.PART
        self._staged.append(_Staged(turn, target, self._name_beside(target), status is None))
        return self._staged[-1]

    def _check_replaceable(self, path: Path, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            raise Error("CANNOT_WRITE", f"{quoted(path)} is a folder or a device; name a file")
        if (status.st_dev, status.st_ino) in self._inputs:
            raise Error("OVERWRITES_INPUT", f"{quoted(path)} is an input; choose another output")
        if not status.st_mode & stat.S_IWUSR:
            raise Error("CANNOT_WRITE", f"{quoted(path)} is read-only; unlock it or rename it")

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            if folder.parent != folder:
                self._make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            self._new_folders.append(folder)

    def _commit(self) -> None:
        replaced: list[tuple[Path, str | None]] = []
        self._staged.sort(key=lambda staged: staged.turn)
        try:
            for turn, target, temporary, is_new in self._staged:
                if turn is _Turn.OUTDATED:
                    replaced.append((target, temporary))
                    with suppress(OSError):
                        target.replace(temporary)
                    continue
                try:
                    if temporary is not self._staged[-1].temporary:  # nothing can fail after that
                        replaced.append((target, None if is_new else _set_aside(target, temporary)))
                    os.replace(temporary, target)
                except OSError as error:
                    raise write_error(target, error) from error
        except BaseException:
            if os.path.exists(self._staged[-1].temporary):  # or Ctrl-C came after the last rename
                for target, earlier in reversed(replaced):
                    _put_back(target, earlier)
            raise
        self._new_folders.clear()

    def _discard(self) -> None:
        for claim in self._claims.values():
            claim.release()
        # With the claims gone this takes our own staged files, and any that a killed export left.
        for name in {*self._claims, *map(os.path.dirname, self.files)}:
            sweep(Path(name))
        for folder in reversed(self._new_folders):
            with suppress(OSError):
                folder.rmdir()


def _status(path: Path) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        return None


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == data
    except OSError:
        return False


def _same_content(new: Path, old: Path) -> bool:
    try:
        if old.stat().st_size != new.stat().st_size:
            return False
        with new.open("rb") as ours, old.open("rb") as theirs:
            blocks = iter(lambda: ours.read(_BLOCK), b"")
            return all(block == theirs.read(_BLOCK) for block in blocks)
    except OSError:
        return False


def _set_aside(target: Path, temporary: str) -> str | None:
    """Gives an existing file a second name, by which a failed commit brings it back."""
    spare = temporary.removesuffix(".new") + ".old"
    try:
        os.link(target, spare)
    except FileNotFoundError:
        return None
    except OSError:  # FAT and many network shares have no links
        if not target.exists():
            return None
        shutil.copy2(target, spare)
    return spare


def _put_back(target: Path, earlier: str | None) -> None:
    with suppress(OSError):
        if earlier is None:
            target.unlink()
        else:
            os.replace(earlier, target)

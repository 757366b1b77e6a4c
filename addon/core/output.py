"""Staged writing: all of an export's files appear, or the earlier ones stay as they were."""

import io
import os
import shutil
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, NamedTuple, Self, TypeAlias, TypeVar

from . import dependencies
from .arrays import U8
from .files import file_identity, write_error
from .report import Error, Steps, quoted
from .staging import StagingLock, backup_name, sweep_after_kill

T = TypeVar("T")
Bytes: TypeAlias = bytes | U8

_BLOCK = 1 << 20
_MAX_ATTEMPTS = 8


def as_buffer(data: Bytes) -> bytes | memoryview:
    return data if isinstance(data, bytes) else data.data


class Conflict(Error):
    """Another export took or uses a file that this one needs. `with_output` then tries again."""

    def __init__(self, shared: Iterable[Path] = ()) -> None:
        cause = "Other exports kept taking this one's file names"
        super().__init__("CANNOT_WRITE", f"{cause}; export again when they have finished")
        self.shared = list(shared)  # files of ours that another export uses too


class _Phase(IntEnum):
    """The order of the renames."""

    PENDING_RECORD = 0
    PART = 1
    ROOT = 2
    DELETION = 3
    RECORD = 4


class _Staged(NamedTuple):
    phase: _Phase
    target: Path
    temporary: str  # not a Path, which costs as much to make as a small file to write
    existed: bool = False
    must_be_new: bool = False


class Output:
    """Writes files beside their targets, and renames them when the `with` block ends well.

    A root is a file that points at others. Roots are renamed last, so that a reader never finds
    one without its parts. This class replaces whatever it is told to, except inputs, so only the
    file that the user named is written here directly. All others go through `OwnedFiles`.
    """

    def __init__(
        self, inputs: Iterable[Path] = (), images: Iterable[Path] = (), shared: Iterable[Path] = ()
    ) -> None:
        """`images` are the files of the open .blend, and `shared` those that other exports use."""
        self.files: list[Path] = []  # roots first
        self.unchanged = 0
        self._root_count = 0
        self._inputs: set[object] = set()
        self._images = set(map(file_identity, images)) - {None}
        self._shared = set(map(file_identity, shared)) - {None}
        self._staged: list[_Staged] = []
        self._pending_records: list[Path] = []
        self._new_folders: list[Path] = []
        self._locks: dict[str, StagingLock] = {}
        self._is_committed = False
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
            dependencies.note("input", path)
            if identity := file_identity(path):
                self._inputs.add(identity)

    def is_in_use(self, path: str | Path) -> bool:
        users = self._inputs, self._images, self._shared
        identity = file_identity(path) if any(users) else None
        return any(identity in files for files in users)

    def is_shared(self, path: Path) -> bool:
        return bool(self._shared) and file_identity(path) in self._shared

    @contextmanager
    def open(self, path: Path, *, root: bool = False, is_new: bool = False) -> Iterator[BinaryIO]:
        """Opens a file for writing. One that already holds what is then written is left alone.

        With `is_new`, the commit raises Conflict if a file of that name has appeared.
        """
        try:
            status = None if is_new else _status(path)
            with self._stage(path, status, _Phase.ROOT if root else _Phase.PART, is_new) as file:
                staged = self._staged[-1]
                yield file
            if staged.existed and _same_content(Path(staged.temporary), staged.target):
                os.unlink(staged.temporary)
                from_last = reversed(range(len(self._staged)))  # thousands may come before it
                del self._staged[next(at for at in from_last if self._staged[at] is staged)]
                self.unchanged += 1
        except OSError as error:
            raise write_error(path, error) from error
        self.keep(path, root=root)

    def write(
        self,
        path: Path,
        data: Bytes,
        *,
        root: bool = False,
        is_new: bool = False,
        is_listed: bool = True,
    ) -> None:
        """Writes a whole file, as `open` does. Writes nothing if it already holds `data`."""
        if not self._write(path, data, _Phase.ROOT if root else _Phase.PART, is_new):
            self.unchanged += 1
        if is_listed:
            self.keep(path, root=root)

    def keep(self, path: Path, *, root: bool = False) -> None:
        """Lists a file as part of the export."""
        self.files.insert(self._root_count if root else len(self.files), path)
        self._root_count += root

    def keep_unchanged(self, path: Path, *, root: bool = False) -> None:
        """Lists a file that is known to hold the right bytes already, without writing it."""
        self.unchanged += 1
        self.keep(path, root=root)

    def delete(self, path: Path) -> None:
        """Deletes a file once the roots, which used it, have been replaced."""
        with suppress(OSError):
            self._staged.append(_Staged(_Phase.DELETION, path, self._name_beside(path), True))

    def write_record(self, path: Path, data: Bytes, pending: Path) -> None:
        """Replaces the list of an export's files, after all of them.

        While they are renamed the new list stands at `pending`. If this run is killed, the next
        one knows both the old and the new files as its own.
        """
        if self._write(path, data, _Phase.RECORD):
            self._write(pending, data, _Phase.PENDING_RECORD)
        self._pending_records.append(pending)

    def _write(self, path: Path, data: Bytes, phase: _Phase, is_new: bool = False) -> bool:
        """Stages a file unless it already holds this data. Returns whether it was staged."""
        view = as_buffer(data)
        try:
            status = None if is_new else _status(path)
            if status and status.st_size == len(view) and _holds(path, bytes(view)):
                return False
            with self._stage(path, status, phase, is_new) as file:
                file.write(view)
        except OSError as error:
            raise write_error(path, error) from error
        return True

    def _name_beside(self, target: Path) -> str:
        key = _folder_of(target)
        if key not in self._locks:
            self._make_folder(target.parent)
            self._locks[key] = StagingLock(target.parent)
        return self._locks[key].new_name()

    def _stage(
        self, path: Path, status: os.stat_result | None, phase: _Phase, must_be_new: bool
    ) -> BinaryIO:
        if status:
            self._check_replaceable(path, status)
        target = path.resolve() if status and path.is_symlink() else path
        temporary = self._name_beside(target)
        self._staged.append(_Staged(phase, target, temporary, status is not None, must_be_new))
        # With a size given, Python does not ask whether each file is a terminal.
        file = open(temporary, "xb", io.DEFAULT_BUFFER_SIZE)  # noqa: SIM115  (the caller closes it)
        if status:
            _copy_permissions(status, temporary)
        return file

    def _check_replaceable(self, path: Path, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            raise Error("CANNOT_WRITE", f"{quoted(path)} is a folder or a device; name a file")
        if file_identity(path) in self._inputs:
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
        self._staged.sort(key=lambda staged: staged.phase)
        begun: list[_Staged] = []
        try:
            for staged in self._staged:
                begun.append(staged)
                _rename(staged, can_be_undone=staged is not self._staged[-1])
        except BaseException:
            if os.path.exists(self._staged[-1].temporary):  # if not, all renames were done
                for staged in reversed(begun):
                    _undo(staged)
            raise
        self._is_committed = True
        self._new_folders.clear()
        for pending in self._pending_records:
            _remove(pending)

    def _discard(self) -> None:
        for staged in self._staged:
            if not self._is_committed:
                _remove(staged.temporary)
            if staged.existed:
                _remove(backup_name(staged.temporary))
        for lock in self._locks.values():
            lock.release()
        for name in {*self._locks, *map(_folder_of, self.files)}:
            sweep_after_kill(Path(name))
        for folder in reversed(self._new_folders):
            with suppress(OSError):
                folder.rmdir()


def with_output(
    write: Callable[[Output], Steps[T]], inputs: Collection[Path], images: Collection[Path] = ()
) -> Steps[T]:
    """Runs `write` on a new Output and commits it. Starts again after a Conflict."""
    shared: list[Path] = []
    for attempts_left in reversed(range(_MAX_ATTEMPTS)):
        try:
            with Output(inputs, images, shared) as output:
                return (yield from write(output))
        except Conflict as conflict:
            if not attempts_left:
                raise
            shared += conflict.shared
    raise AssertionError("unreachable")


def _folder_of(path: Path) -> str:
    """Returns the folder with its last separator, several times as fast as `dirname` does."""
    return str(path).removesuffix(path.name)


def _rename(staged: _Staged, *, can_be_undone: bool) -> None:
    phase, target, temporary, existed, must_be_new = staged
    if phase is _Phase.DELETION:
        with suppress(OSError):
            os.replace(target, backup_name(temporary))
        return
    try:
        if must_be_new:
            _rename_to_new_name(temporary, target)
        else:
            if existed and can_be_undone:
                _keep_backup(target, backup_name(temporary))
            os.replace(temporary, target)
    except OSError as error:
        raise write_error(target, error) from error


def _rename_to_new_name(temporary: str, target: Path) -> None:
    """Renames without replacing, so that of two exports that want a name only one gets it."""
    try:
        os.link(temporary, target)
    except FileExistsError:
        raise Conflict() from None
    except OSError:  # FAT and many network shares have no links
        if os.path.lexists(target):
            raise Conflict() from None
        os.replace(temporary, target)
    else:
        os.unlink(temporary)


def _keep_backup(target: Path, backup: str) -> None:
    """Gives an existing file a second name, so that a failed commit can restore it."""
    try:
        os.link(target, backup)
    except OSError:
        if target.exists():
            shutil.copy2(target, backup)


def _undo(staged: _Staged) -> None:
    """Takes back a rename, which may have failed or been interrupted."""
    with suppress(OSError):
        was_renamed = not os.path.exists(staged.temporary)
        if staged.existed and was_renamed:
            os.replace(backup_name(staged.temporary), staged.target)
        elif was_renamed or file_identity(staged.temporary) == file_identity(staged.target):
            staged.target.unlink()


def _remove(path: str | Path) -> None:
    with suppress(OSError):
        os.unlink(path)


def _copy_permissions(status: os.stat_result, path: str) -> None:
    if sys.platform != "win32":
        for owner in (-1, status.st_uid):  # only root may do the second
            with suppress(OSError):
                os.chown(path, owner, status.st_gid)
    with suppress(OSError):  # some drives have no permissions
        os.chmod(path, stat.S_IMODE(status.st_mode))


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

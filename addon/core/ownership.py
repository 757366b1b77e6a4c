"""The one rule for which files an export may replace or delete.

The file that the user named goes straight to `Output`. Every other file goes through `OwnedFiles`,
which touches an existing one only if this export's record lists it, it is unchanged since, and
nothing else uses it.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

from .files import file_identity, read_bytes
from .names import FileNames
from .output import Bytes, Conflict, Output, as_buffer
from .record import UNVERIFIED, Entry, Record, file_hash, read_record, short_hash
from .report import Error, Report, quoted


class _State(Enum):
    FREE = auto()  # no file has the name
    OURS = auto()
    UNVERIFIED = auto()  # ours, but no record has its hash
    EDITED = auto()  # ours, and changed since
    IN_USE = auto()  # an input, an image of the open .blend, or part of another export
    FOREIGN = auto()


_WRITABLE = (_State.FREE, _State.OURS, _State.UNVERIFIED)


class OwnedFiles:
    """The files of one export. A file's `place` is its path from the record's folder."""

    def __init__(
        self,
        record_path: Path,
        export: str,
        output: Output,
        report: Report,
        *,
        overwrite: bool = False,
        unrecorded: Callable[[], Mapping[str, Entry]] = dict,
    ) -> None:
        """Reads the export's record. If no record names `export`, `unrecorded` finds its files."""
        self.folder = record_path.parent
        self._record_path = record_path
        self._export = export
        self._output = output
        self._report = report
        self._overwrite = overwrite
        self._names = FileNames()
        self._states: dict[str, _State] = {}
        self._has_folder: dict[str, bool] = {}  # which spares a look for each file of a new one
        self._written: dict[str, Entry] = {}
        self._overwritten: set[str] = set()  # others' files that `overwrite` lets us replace

        self._record = record = read_record(record_path)
        if record is None and os.path.lexists(record_path) and not overwrite:
            raise _not_ours(record_path)
        self.earlier = dict(record.files if record and record.export == export else {})
        if record is None or record.export is None:
            self.earlier = dict(unrecorded())
        self._earlier_contents = {entry.content for entry in self.earlier.values()}
        self._by_folded = {place.lower(): place for place in self.earlier}
        # What an export was about to write when it was killed.
        self._pending_path = self.folder / f".meshport-pending{record_path.name}"
        pending = read_record(self._pending_path)
        self._pending = pending.files if pending else {}
        # After its record is lost, `overwrite` gives an export its own folder back.
        self._retakes_folder = overwrite and record is None and (self.folder / export).exists()

    def claim(self, name: str, suffix: str, folder: str = "", identity: str = "") -> str:
        """Returns a file name for which nothing has to be overwritten. `folder` ends in a slash.

        `identity` tells apart two things that have the same name.
        """

        def is_available(file: str) -> bool:
            return self._is_writable(folder + file, may_retake=bool(folder))

        return self._names.claim(name, suffix, identity, is_available, self._export)

    def claim_exact(self, place: str) -> str:
        """Claims a name that must not change, because other programs refer to it.

        Returns that place, or another one if our own earlier file has to stay. Raises Error if a
        file that is not ours has the name.
        """
        self._refuse_foreign(place)
        path = Path(place)
        if self._is_writable(place):
            self._names.reserve([path.name])
            return place
        if self._state(place) is _State.IN_USE:
            self._report.warn(
                "FILE_IN_USE",
                f"{quoted(place)} was kept, because an image of this .blend uses it; the new file "
                "has another name, until you remove or pack that image",
            )
        return self.claim(path.stem, path.suffix)

    def write_editable(self, place: str, data: Bytes, *, is_exact: bool) -> str:
        """Writes a file that users may edit. If they have, their version is kept and stays in use.

        Returns the file's place. That is a new one if `is_exact` is off and another program's file
        has the name.
        """
        path = Path(place)
        if is_exact:
            self._refuse_foreign(place)
        elif not (self._is_writable(place, warns=False) or self._state(place) is _State.EDITED):
            place = self._names.claim(path.stem, path.suffix, "", self._is_editable, self._export)
        if self._is_writable(place, warns=False):
            self.write(place, data)
        else:
            self._output.keep(self.folder / place)
            self._warn_of_edit(place, "the new one was not written")
        return place

    def write_if_missing(self, place: str, data: Bytes) -> None:
        """Writes a file only if there is none. Another program will edit it, so it is not ours."""
        if os.path.lexists(self.folder / place):
            self._output.keep(self.folder / place)
        else:
            self._output.write(self.folder / place, data, is_new=True)

    def write(self, place: str, data: Bytes, inputs: str = "", *, root: bool = False) -> None:
        """Writes the file of a place that was claimed."""
        path, entry = self.folder / place, _entry(data, inputs)
        self._written[place] = entry
        if self._is_unchanged(place, entry):
            self._output.keep_unchanged(path, root=root)
        else:
            self._back_up_unverified(place, entry)
            self._output.write(path, data, root=root, is_new=self._state(place) is _State.FREE)

    @contextmanager
    def stream(self, place: str, *, root: bool = False) -> Iterator[Callable[[Bytes], None]]:
        """Writes a large file in chunks. Yields the function that adds a chunk."""
        digest = hashlib.sha256()
        is_new = self._state(place) is _State.FREE
        with self._output.open(self.folder / place, root=root, is_new=is_new) as file:

            def write(data: Bytes) -> None:
                view = as_buffer(data)
                digest.update(view)
                file.write(view)

            yield write
        self._written[place] = Entry(short_hash(digest))
        self._back_up_unverified(place, self._written[place])

    def has_written(self, data: Bytes) -> bool:
        """Tells whether the earlier export wrote these very bytes to any file."""
        return bool(self._earlier_contents) and _entry(data, "").content in self._earlier_contents

    def is_intact(self, place: str) -> bool:
        """Tells whether an earlier file is as it was written, and belongs to this export alone."""
        return self._state(place) is _State.OURS and place not in self._pending

    def reuse(self, place: str, earlier_place: str) -> None:
        """Takes over an intact earlier file. It is read again only if its name has changed."""
        entry = self.earlier[earlier_place]
        if place == earlier_place:
            self._written[place] = entry
            self._output.keep_unchanged(self.folder / place)
        else:
            self.write(place, read_bytes(self.folder / earlier_place), entry.inputs)

    def finish(self, *, tidy: bool = False, shared: Callable[[], set[str]] = set) -> bool:
        """Stages the record. Returns whether there is one, as an export of no files needs none.

        `tidy` deletes the earlier files that are no longer needed. `shared` finds the places that
        other exports list too. It is called only if an earlier file is about to change.
        """
        listed = self._pending | self.earlier
        left_over = {place: entry for place, entry in listed.items() if place not in self._written}
        outdated = self._outdated(left_over) if tidy else []
        replaced = any(self._written.get(place, entry) != entry for place, entry in listed.items())
        if outdated or replaced:
            places = shared() & listed.keys()
            if in_use := [place for place in places if self._state(place) is _State.OURS]:
                raise Conflict([self.folder / place for place in in_use])
        if read_record(self._record_path) != self._record:  # this export ran twice at once
            raise Conflict()
        for place in outdated:
            self._output.delete(self.folder / place)
        kept = {place: e for place, e in left_over.items() if self._stays_listed(place, tidy)}
        files = kept | self._written
        if files or self._record:
            text = Record(self._export, files).to_bytes()
            self._output.write_record(self._record_path, text, self._pending_path)
        return bool(files or self._record)

    def _outdated(self, left_over: Mapping[str, Entry]) -> list[str]:
        current = {place.lower(): place for place in self._written}
        outdated = []
        for place in left_over:
            if place not in self._states and self._state(place) is _State.EDITED:
                self._warn_of_edit(place, "this export no longer needs it", "delete it")
            twin = current.get(place.lower())
            if self._state(place) is _State.OURS and not (twin and self._is_same_file(place, twin)):
                outdated.append(place)
        return outdated

    def _stays_listed(self, place: str, tidy: bool) -> bool:
        if tidy:  # so that the file is still known as edited, and as ours once it is not in use
            state = self._state(place)
            is_shared = self._output.is_shared(self.folder / place)
            return state in (_State.EDITED, _State.IN_USE) and not is_shared
        return os.path.lexists(self.folder / place)

    def _is_writable(self, place: str, *, may_retake: bool = False, warns: bool = True) -> bool:
        state = self._state(place)
        if self._overwrite and state is _State.EDITED:
            return True
        if state is _State.EDITED and warns:
            self._warn_of_edit(place, "the new file has another name")
        if state is _State.FOREIGN:
            return (may_retake and self._retakes_folder) or place in self._overwritten
        return state in _WRITABLE

    def _is_editable(self, place: str) -> bool:
        return self._state(place) in (*_WRITABLE, _State.EDITED)

    def _refuse_foreign(self, place: str) -> None:
        state, path = self._state(place), self.folder / place
        if state is _State.IN_USE and place not in self.earlier:
            raise Error(
                "OVERWRITES_INPUT",
                f"{quoted(path)} is an input or an image of this .blend; choose another output",
            )
        if state is _State.FOREIGN:
            if path.is_dir():
                raise Error("CANNOT_WRITE", f"{quoted(path)} is a folder; move it, or rename it")
            if not self._overwrite:
                raise _not_ours(path)
            self._overwritten.add(place)

    def _is_unchanged(self, place: str, entry: Entry) -> bool:
        earlier = self.earlier.get(place)
        return earlier is not None and earlier.content == entry.content and self.is_intact(place)

    def _state(self, place: str) -> _State:
        if place not in self._states:
            self._states[place] = self._find_state(place)
        return self._states[place]

    def _find_state(self, place: str) -> _State:
        path = f"{self.folder}/{place}"  # making a Path costs as much as writing a small file
        folder = place.rpartition("/")[0]
        if folder not in self._has_folder:
            self._has_folder[folder] = os.path.lexists(f"{self.folder}/{folder}")
        if not (self._has_folder[folder] and os.path.lexists(path)):
            return _State.FREE
        if self._output.is_in_use(path):
            return _State.IN_USE
        entries = [files[place] for files in (self.earlier, self._pending) if place in files]
        twin = self._by_folded.get(place.lower())
        if not entries and twin and self._is_same_file(place, twin):
            entries = [self.earlier[twin]]
        if not entries:
            return _State.FOREIGN
        content = file_hash(path)
        if any(entry.content == content for entry in entries):
            return _State.OURS
        if content and UNVERIFIED in entries:
            return _State.UNVERIFIED
        return _State.EDITED if place in self.earlier or twin else _State.FOREIGN

    def _is_same_file(self, first: str, second: str) -> bool:
        """Tells whether two places are one file, as on a drive that ignores letter case."""
        identity = file_identity(self.folder / first)
        return identity is not None and identity == file_identity(self.folder / second)

    def _back_up_unverified(self, place: str, new: Entry) -> None:
        if self._state(place) is not _State.UNVERIFIED:
            return
        path = self.folder / place
        if file_hash(path) != new.content:
            backup = path.with_name(f".{path.name}.backup")
            while os.path.lexists(backup):
                backup = backup.with_name(f"{backup.name}~")
            self._output.write(backup, path.read_bytes(), is_new=True, is_listed=False)
            self._report.warn(
                "EARLIER_FILE_KEPT",
                f"{quoted(place)} was replaced. No record says whether you edited it, "
                f"so it is kept as {quoted(backup.name)}; delete that if you do not need it",
            )

    def _warn_of_edit(
        self, place: str, outcome: str, cure: str = "delete it or use overwrite to replace it"
    ) -> None:
        self._report.warn(
            "EDITED_FILE_KEPT",
            f"{quoted(place)} was changed after it was exported, so it was kept, and {outcome}; "
            f"{cure}",
        )


def _entry(data: Bytes, inputs: str) -> Entry:
    return Entry(short_hash(hashlib.sha256(as_buffer(data))), inputs)


def _not_ours(path: Path) -> Error:
    return Error(
        "FILE_EXISTS",
        f"{quoted(path)} exists, and nothing shows that this export wrote it; "
        "move it, choose another output, or use overwrite to replace it",
    )

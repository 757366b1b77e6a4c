"""Runs an action again and again in forked processes, with a fault at each file operation in turn.

Every file must then be the old one or the new one, and the next run must leave only the new.
"""

import builtins
import errno
import hashlib
import io
import itertools
import json
import os
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

from tests.files import contents

_CHANGES = ("os.rename", "os.link", "os.mkdir", "os.remove", "os.rmdir")
_NOBODY = 65534
_RECORDS = (".meshport", ".manifest")
_DATED = (".blend", ".fbx", ".meshport")  # no two of these are the same, nor a record of them


class Trial:
    """`action` writes in `root`/out, prints what went wrong, and gives an exit code."""

    def __init__(self, root, action, old=None, *, is_several=False):
        self._root, self._out, self._scratch = root, root / "out", root / "scratch"
        self._action = action
        self._is_several = is_several  # exports, of which a failure keeps the finished ones
        self._restore(old or {})
        assert self._run() == (0, "")
        self._new = contents(self._out)
        self._old = old or _earlier_export(self._new)
        kept = (name for name in self._old if name.endswith(".import"))  # Godot's, once they exist
        self._old = {**self._old, **{name: self._new[name] for name in kept}}

    def kill_everywhere(self):
        for count in itertools.count():
            self._restore(self._old)
            code, said = self._run(partial(self._fail_at, count, _die, _CHANGES))
            if code == 0:
                break
            assert code == -signal.SIGKILL, said
            self._assert_whole()
            self._assert_recovers()
        return count

    def fill_disk_everywhere(self):
        for count in itertools.count():
            self._restore(self._old)
            (self._root / "reached").unlink(missing_ok=True)
            code, said = self._run(partial(self._fail_at, count, self._refuse, _CHANGES[:3]))
            if not (self._root / "reached").exists():
                break
            self._assert_ended(code, said, "the disk is full; free some space")
        return count

    def limit_file_size(self):
        """Unlike the faults above, this also cuts short what Blender's own C code writes."""
        for size in sorted({len(data) * 9 // 10 for data in self._new.values()})[-2:]:
            self._restore(self._old)
            code, said = self._run(partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size)))
            assert code == 1, said
            self._assert_ended(code, said, "the disk is full; free", "allows a file to be; export")

    def lock_everything(self):
        targets = [name for name in self._new if self._old.get(name) != self._new[name]]
        for name in sorted({*targets, *(str(Path(name).parent) for name in targets)}):
            self._restore(self._old)
            if (self._out / name).exists():
                code, said = self._run(partial(self._lock, self._out / name))
                (self._out / name).chmod(0o755)
                assert code == 1 or "will repeat these jobs" in said, (name, said)
                self._assert_ended(code, said, "read-only; unlock it", "is not writable")

    def _assert_ended(self, code, said, *causes):
        assert code == 0 or any(cause in said for cause in causes), said
        self._assert_whole()
        if code and not self._is_several:
            assert contents(self._out) == self._old
        assert not list(self._scratch.iterdir())
        assert not list(self._out.rglob(".meshport-*"))

    def _assert_whole(self):
        found = contents(self._out)
        assert self._old.keys() & self._new.keys() <= found.keys()
        for name, data in found.items():
            if data.startswith(b'{\n  "ok": false'):  # the report of this very failure
                assert json.loads(data)
            elif ".meshport-" not in name:
                assert data == self._old.get(name) or self._is_new(name, data), name

    def _assert_recovers(self):
        assert self._run() == (0, "")
        found = contents(self._out)
        assert found.keys() == self._new.keys()
        assert all(self._is_new(name, data) for name, data in found.items())
        assert not list(self._scratch.iterdir())

    def _is_new(self, name, data):
        new = self._new[name]
        if name.endswith(_DATED):
            return data[-4:] == new[-4:] and 0.9 < len(data) / len(new) < 1.1
        return data == new

    def _restore(self, files):
        for folder in (self._out, self._scratch):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        for name, data in files.items():
            (self._out / name).parent.mkdir(parents=True, exist_ok=True)
            (self._out / name).write_bytes(data)

    def _run(self, prepare=lambda: None):
        """The exit code, and what was said of a failure or as a warning of the batch."""
        reader, writer = os.pipe()
        if not (child := os.fork()):
            code, said = 99, io.StringIO()
            try:
                signal.alarm(120)
                tempfile.tempdir = str(self._scratch)
                prepare()
                with redirect_stdout(said), redirect_stderr(said):
                    code = self._action()
            except BaseException:
                said.write(traceback.format_exc())
            finally:
                if code or "will repeat" in said.getvalue():
                    os.write(writer, said.getvalue()[-4000:].encode())
                os._exit(code)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), pipe.read()

    def _fail_at(self, count, fault, changes):
        numbers = itertools.count()

        def operation(path):
            if (
                str(path).startswith((str(self._out), str(self._scratch)))
                and next(numbers) == count
            ):
                fault()

        def audit(event, arguments):
            if event in changes or (event == "open" and arguments[2] & os.O_CREAT):
                operation(arguments[0])

        class Watched(io.FileIO):
            def write(self, data):
                operation(self.name)
                return super().write(memoryview(data).cast("B")[: len(data) // 2 + 4096])

            def close(self):
                super().close()
                operation(self.name)

        def watched_open(path, mode="r", *more, **named):
            if mode in ("xb", "ab") and not str(path).endswith(".lock"):
                return io.BufferedWriter(Watched(path, mode))
            return plain_open(path, mode, *more, **named)

        plain_open, builtins.open, io.open = open, watched_open, watched_open
        sys.addaudithook(audit)

    def _refuse(self):
        (self._root / "reached").touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _lock(self, path):
        path.chmod(0o555)
        if os.getuid() == 0:  # whom nothing stops
            for owned in (self._root, *self._root.rglob("*")):
                os.chown(owned, _NOBODY, _NOBODY)
            os.setuid(_NOBODY)


def _earlier_export(new):
    """The same files with other content, and records that say so."""
    old = {name: b"old" + data for name, data in new.items()}
    for name in sorted((n for n in new if n.endswith(_RECORDS)), key=lambda n: -n.count("/")):
        record = json.loads(new[name])
        for place in record["Files"]:
            data = old[Path(name).parent.joinpath(place).as_posix()]
            record["Files"][place] = hashlib.sha256(data).hexdigest()[:32]
        old[name] = json.dumps(record).encode()
    return old


def _die():
    os.kill(os.getpid(), signal.SIGKILL)

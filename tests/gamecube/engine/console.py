"""Boots a .dol in Dolphin, and reads what it reports and draws. console/console.h is its C side.

program = build_program([Path("bench.c")], loader=folder_with_vmd_c)  # from scripts.console
values = run_program(with_cargo(program, vmd_bytes, settings=[3]), tmp_path)
values["draw"]  # what the program gave console_report("draw", ticks), as a list
"""

import contextlib
import os
import re
import struct
import tempfile
import time
from pathlib import Path

from ...screenless import started_without_screen
from .dolphin import _configure, _program, _read

_CARGO_ADDRESS = 0x80100000
_SECONDS_ALLOWED = 120
_LOGGER = "[Options]\nWriteToConsole = True\nVerbosity = 2\n[Logs]\n" + "".join(
    f"{name} = True\n" for name in ("OSREPORT", "Video", "MASTER")
)
_PAD = "[GCPad1]\nDevice = Pipe/0/pad\n" + "".join(
    [
        *(f"Buttons/{name} = `Button {name.upper()}`\n" for name in ("A", "B", "X", "Y", "Start")),
        *(
            f"{stick}/{way} = `Axis {axis} {sign}`\n"
            for stick, axis in (("Main Stick", "MAIN"), ("C-Stick", "C"))
            for way, sign in (("Up", "Y +"), ("Down", "Y -"), ("Left", "X -"), ("Right", "X +"))
        ),
    ]
)


def with_cargo(program, file, settings=()):
    """The program with a file and up to seven numbers, which it finds at CONSOLE_CARGO."""
    cargo = struct.pack(f">{1 + len(settings)}I", len(file), *settings).ljust(32, b"\0")
    cargo += bytes(file) + bytes(-len(file) % 32)
    dol = bytearray(program + cargo)
    for table, value in enumerate((len(program), _CARGO_ADDRESS, len(cargo))):
        struct.pack_into(">I", dol, 4 * (18 * table + 7), value)  # the first section of data
    return bytes(dol)


def run_program(dol, folder, *, backend="Null"):
    """Runs a program until `main` returns 0. Returns the list of values for each reported name."""
    with booted(dol, folder, backend=backend, pictures=False) as console:
        console.wait_for(lambda: "exit" in console.reports())
        reports = console.reports()
    assert reports.pop("exit") == [0], console.log()
    return reports


@contextlib.contextmanager
def booted(dol, folder, *, backend="OGL", pictures=True):
    """A running Console. It is switched off at the end, since Dolphin never exits by itself."""
    user = Path(tempfile.mkdtemp(prefix="dolphin-", dir=folder))
    _configure(user / "Config")
    settings = user / "Config/Dolphin.ini"
    dumping = f"DumpFrames = {pictures}"
    settings.write_text(settings.read_text().replace("DumpFrames = True", dumping))
    (user / "Config/Logger.ini").write_text(_LOGGER)
    (user / "Config/GCPadNew.ini").write_text(_PAD)
    (user / "Pipes").mkdir()
    os.mkfifo(user / "Pipes/pad")
    (user / "program.dol").write_bytes(dol)
    command = [_program(), "-u", user, "-p", "x11", "-v", backend, "-e", user / "program.dol"]
    with (user / "log").open("w") as log, started_without_screen(command, log) as process:
        yield Console(user, process)


class Console:
    def __init__(self, user, process):
        self._user, self._process = user, process

    def log(self):
        return (self._user / "log").read_text(errors="replace")

    def reports(self):
        values = {}
        for name, value in re.findall(r"\[OSREPORT\]: (.+)=(\d+)\s", self.log()):
            values.setdefault(name, []).append(int(value))
        return values

    def wait_for(self, condition):
        deadline = time.monotonic() + _SECONDS_ALLOWED
        while not condition():
            assert self._process.poll() is None, f"Dolphin ended:\n{self.log()[-2000:]}"
            assert time.monotonic() < deadline, f"Dolphin got no further:\n{self.log()[-2000:]}"
            time.sleep(0.02)

    def picture(self, number):
        """Waits for a frame, and returns its RGB pixels. The first is 1."""
        self.wait_for(self._dump(number + 1).exists)  # Then this one is written in full.
        return _read(self._dump(number))

    def later_picture(self, frames=8):
        """The picture that many frames from now."""
        return self.picture(len(list(self._dump(1).parent.glob("*.png"))) + frames)

    def send(self, command):
        """Works the controller: "PRESS A", "RELEASE A", or "SET MAIN 1 0.5" for right."""
        (self._user / "Pipes/pad").write_text(f"{command}\n")

    def _dump(self, number):
        return self._user / f"Dump/Frames/framedump_{number}.png"

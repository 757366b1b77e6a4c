"""Blender's window on an X server of its own, with a mouse, a keyboard and a camera."""

import json
import os
import select
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PIL import ImageGrab

from tests.conftest import unavailable

WIDTH, HEIGHT = 1280, 1000
_SECONDS_ALLOWED = 120


class Window:
    def __init__(self, display, requests, answers, log):
        self.display, self.log = display, log
        self._requests, self._answers = requests, answers

    def run(self, code):
        """Runs Python among the names of inside_window.py. Gives an expression's value."""
        print(json.dumps(code), file=self._requests, flush=True)
        is_ready = select.select([self._answers], [], [], _SECONDS_ALLOWED)[0]
        line = self._answers.readline() if is_ready else ""
        assert line, f"Blender hangs or has ended:\n{self.log.read_text()}"
        value, error = json.loads(line)
        assert not error, error
        return value

    def wait_for(self, expression):
        deadline = time.monotonic() + _SECONDS_ALLOWED / 2
        while not (value := self.run(expression)):
            assert time.monotonic() < deadline, f"never true: {expression}\n{self.log.read_text()}"
        self.settle()
        return value

    def settle(self):
        """Each request is answered in a later turn of Blender's loop, which handles and draws."""
        for _ in range(3):
            self.run("None")

    def point(self, x, y):
        """A button notices the mouse only when that moves over it."""
        for step in (1, 0):
            self._xdotool("mousemove", int(x) + step, int(y))

    def click(self):
        self._xdotool("click", 1)

    def press(self, *keys):
        for key in keys:
            self._xdotool("key", key)

    def type(self, text):
        self._xdotool("type", text)

    def picture(self, box=None):
        self.settle()
        return ImageGrab.grab(box and tuple(box), xdisplay=self.display)

    def _xdotool(self, *arguments):
        environment = os.environ | {"DISPLAY": self.display}
        subprocess.run(["xdotool", *map(str, arguments)], env=environment, check=True)
        self.settle()


@contextmanager
def open_window(blender, folder):
    if not shutil.which("Xvfb") or not shutil.which("xdotool"):
        unavailable("Blender's window needs Debian's xvfb and xdotool")
    with ExitStack() as stack:
        screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        server = stack.enter_context(subprocess.Popen(screen, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        display = ":" + server.stdout.readline().strip()

        (their_input, requests), (answers, their_output) = os.pipe(), os.pipe()
        log = folder / "blender.log"
        program = blender.start(
            *("--window-geometry", 0, 0, WIDTH, HEIGHT),
            *("--python", Path(__file__).with_name("inside_window.py")),
            *("--", their_input, their_output),
            cwd=folder,
            env={"DISPLAY": display, "LIBGL_ALWAYS_SOFTWARE": "1", "PYTHONUNBUFFERED": "1"},
            pass_fds=(their_input, their_output),
            stdout=stack.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
        )
        stack.enter_context(program)
        stack.callback(program.kill)
        os.close(their_input)
        os.close(their_output)
        pipes = os.fdopen(requests, "w"), os.fdopen(answers)
        window = Window(display, *map(stack.enter_context, pipes), log)
        window.settle()
        yield window

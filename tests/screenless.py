"""Runs a program that wants a window on an X server of its own."""

import contextlib
import os
import signal
import subprocess
import tempfile

_SECONDS_ALLOWED = 120


def run_without_screen(command, environment=None):
    """Its exit status, and all that it printed."""
    with subprocess.Popen(
        _with_server(command),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=_SECONDS_ALLOWED)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)  # with its X server
            raise
    return process.returncode, output


@contextlib.contextmanager
def started_without_screen(command, log):
    """Starts a program that prints to the file `log`, and ends it afterwards."""
    # The shell leaves its id to the program. When only that ends, xvfb-run tidies up after itself.
    with tempfile.NamedTemporaryFile("r") as id_file:
        named = ["sh", "-c", 'echo $$ >"$0"; exec "$@"', id_file.name, *command]
        with subprocess.Popen(
            _with_server(named), stdout=log, stderr=log, start_new_session=True
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.kill(int(id_file.read() or -process.pid), signal.SIGKILL)


def _with_server(command):
    # Runs that start together would pick the same display, so each looks from its own number.
    return ["xvfb-run", "-n", str(100 + os.getpid() % 5000), "-a", *command]

"""Runs a program that wants a window on an X server of its own."""

import os
import signal
import subprocess

_SECONDS_ALLOWED = 120


def run_without_screen(command, environment=None):
    """Its exit status, and all that it printed."""
    # Runs that start together would pick the same display, so each looks from its own number.
    display = str(100 + os.getpid() % 5000)
    with subprocess.Popen(
        ["xvfb-run", "-n", display, "-a", *command],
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

"""A worker's own two pipes. Blender prints to standard output, so that cannot carry replies."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

_VARIABLE = "MESHPORT_WORKER_PIPES"


def start(
    command: Sequence[str], environment: Mapping[str, str], log: BinaryIO
) -> tuple["subprocess.Popen[bytes]", BinaryIO, BinaryIO]:
    """Starts a worker. Returns the process, and our ends of its request and reply pipes.

    It gets a process group of its own, so that Ctrl-C reaches only the batch, which stops it.
    """
    (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
    ours = os.fdopen(requests, "wb", buffering=0), os.fdopen(replies, "rb")
    handles = [their_requests, their_replies]
    if sys.platform == "win32":
        handles = [msvcrt.get_osfhandle(descriptor) for descriptor in handles]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        inherit = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        }
    else:
        inherit = {"pass_fds": handles, "start_new_session": True}
    try:
        process = subprocess.Popen(  # type: ignore[call-overload]
            command,
            env={**environment, _VARIABLE: " ".join(map(str, handles))},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **inherit,
        )
    except OSError:
        for pipe in ours:
            pipe.close()
        raise
    finally:
        os.close(their_requests)
        os.close(their_replies)
    return process, *ours


def inherited() -> tuple[BinaryIO, BinaryIO]:
    """Returns the worker's ends of the request and reply pipes. Call it in the worker."""
    descriptors = [int(word) for word in os.environ.pop(_VARIABLE).split()]
    if sys.platform == "win32":
        descriptors = [msvcrt.open_osfhandle(handle, os.O_BINARY) for handle in descriptors]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return os.fdopen(descriptors[0], "rb"), os.fdopen(descriptors[1], "wb")

"""`fairseq-train` as a stage's child process, which ends with its parent.

The parent holds the other end of standard input, and writes nothing. However it ends, even by SIGKILL, the system
closes that pipe.
"""

import ctypes
import os
import platform
import threading

from fairseq_cli.train import cli_main

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def _keep_freed_memory() -> None:
    """glibc would give each large tensor's pages back to the system, and fault them in again in the next update."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, -1)


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _keep_freed_memory()
    cli_main()

"""`fairseq-train` as a stage's child process, which ends with its parent.

The parent holds the other end of standard input, and writes nothing. However it ends, even by SIGKILL, the system
closes that pipe.
"""

import os
import threading

from fairseq_cli.train import cli_main


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    cli_main()

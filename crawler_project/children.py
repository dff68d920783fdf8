"""Child processes that never outlive their parent, even one ended by `kill -9`."""

import os
import subprocess
import sys
import threading
from typing import Any

_LIFELINE = "ZHUWANG_LIFELINE"
_lifeline = os.pipe()  # only this process holds the writing end, so the pipe closes when it dies


def start(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Run a module that calls `die_with_parent`. In a group of its own, as Ctrl-C is the parent's to handle."""
    options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env=os.environ | {_LIFELINE: str(_lifeline[0]), "OPENBLAS_NUM_THREADS": "1"} | options.pop("env", {}),
        pass_fds=(_lifeline[0], *options.pop("pass_fds", ())),
        process_group=0,
        **options,
    )


def die_with_parent() -> None:
    """End this process, and those that it started, with its parent. Does nothing unless `start` started it."""
    if (descriptor := os.environ.pop(_LIFELINE, None)) is None:
        return

    def watch() -> None:
        os.read(int(descriptor), 1)
        os.killpg(0, 9)

    threading.Thread(target=watch, daemon=True).start()

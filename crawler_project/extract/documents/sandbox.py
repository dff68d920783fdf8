"""Reads files in a child process with caps on memory and time.

PDFium, calamine and LibreOffice cannot be stopped from Python, and a few kilobytes can make any of them ask for
gigabytes. The child serves one file after another, and is replaced when a file ends it.
"""

import atexit
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

import msgspec

from crawler_project import children
from crawler_project.extract.documents.kinds import is_encrypted_office
from crawler_project.extract.documents.reading import ENCRYPTED, MAX_MEMORY_MB, MAX_SECONDS, Reading, Unreadable

_TOO_LARGE = f"the file is damaged, or needs more than the limit of {MAX_MEMORY_MB} MB of memory to read"


class Sandbox:
    """For one thread at a time."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self.seconds = seconds
        self._connection: Connection | None = None

    def read(self, filetype: str, body: bytes) -> Reading:
        if self._connection and self._connection.poll():  # it ended while idle, which is no fault of this file
            self.close()
        connection = self._connection or self._start()
        try:
            connection.send_bytes(filetype.encode())
            connection.send_bytes(body)
            if connection.poll(self.seconds):
                return msgspec.msgpack.decode(connection.recv_bytes(), type=Reading)
            note = f"the file took more than the limit of {self.seconds:g} s to read"
        except EOFError, OSError:
            note = _TOO_LARGE
        self.close()
        return Reading(note=note)

    def _start(self) -> Connection:
        ours, theirs = socket.socketpair()
        with theirs, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            self._child = children.start(__name__, stdin=theirs, stdout=nowhere, stderr=nowhere)
        self._connection = Connection(ours.detach())
        atexit.register(self.close)
        return self._connection

    def close(self) -> None:
        if self._connection:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)  # LibreOffice too
            self._child.wait()
            self._connection.close()
            self._connection = None
            atexit.unregister(self.close)


def _read(filetype: str, body: bytes) -> Reading:
    if is_encrypted_office(body):
        raise Unreadable(ENCRYPTED)
    if filetype == "pdf":
        from crawler_project.extract.documents.pdf import read_pdf

        return read_pdf(body)
    if filetype in ("xlsx", "xls", "ods"):
        from crawler_project.extract.documents.sheets import read_sheets

        return read_sheets(filetype, body)
    if filetype in ("doc", "ppt", "rtf"):
        from crawler_project.extract.documents.libreoffice import read_converted

        return read_converted(filetype, body)
    from crawler_project.extract.documents.paragraphs import read_paragraphs

    return read_paragraphs(filetype, body)


def _serve() -> None:
    children.die_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit is set already, or the system has none
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MB << 20, MAX_MEMORY_MB << 20))
    connection = Connection(sys.stdin.fileno())
    while True:
        filetype, body = connection.recv_bytes().decode(), connection.recv_bytes()
        try:
            reading = _read(filetype, body)
        except Unreadable as error:
            reading = Reading(note=str(error))
        except MemoryError:
            reading = Reading(note=_TOO_LARGE)
        except Exception as error:  # each library has its own, and all mean the same
            reading = Reading(note=f"the file is damaged, or past a limit of its reader ({str(error)[:100]})")
        connection.send_bytes(msgspec.msgpack.encode(reading))


if __name__ == "__main__":
    _serve()

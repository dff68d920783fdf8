"""An extraction process. It reads the settings, then jobs, and answers them in order."""

import gc
import logging
import os
import resource
import signal
import sys
import warnings
from typing import BinaryIO

import msgspec

from crawler_project.children import die_with_parent
from crawler_project.config import Config
from crawler_project.extract.jobs import Extracted, Job, frame
from crawler_project.reasons import Reason

MAX_MEMORY = 4 << 30


def _read(source: BinaryIO) -> bytes:
    return source.read(int.from_bytes(source.read(4)))


def main() -> None:
    die_with_parent()
    os.nice(5)  # the one process that feeds them all must not wait for a core
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library that prints cannot garble the answers
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, resource.RLIM_INFINITY))
    warnings.simplefilter("ignore")  # libraries remark on pages and on their own optional parts
    logging.disable()
    gc.disable()
    from crawler_project.extract.extractor import Extractor

    config = msgspec.msgpack.decode(_read(sys.stdin.buffer), type=Config)
    extractor = Extractor(config)
    decode_job = msgspec.msgpack.Decoder(Job).decode
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    while message := _read(sys.stdin.buffer):
        signal.alarm(config.extract_timeout)  # unhandled, it ends the process even inside a C library
        try:
            answer = frame(extractor.extract(decode_job(message)))
        except Exception as error:
            answer = frame(Extracted(reason=Reason.extraction, detail=repr(error)[:200]))
        signal.alarm(0)
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    main()

"""Run an installed `zhuwang up --demo` from an empty folder, and search it in both languages.

try_demo.py PATH_TO_ZHUWANG
"""

import json
import signal
import subprocess
import sys
import tempfile
import time
from urllib.parse import quote
from urllib.request import urlopen

PATIENCE = 90  # seconds


def try_demo(command: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        up = subprocess.Popen([command, "up", "--demo", "--port", "0"], cwd=folder, stdout=subprocess.PIPE, text=True)
        try:
            assert up.stdout
            address = up.stdout.readline().split()[-1]
            deadline = time.monotonic() + PATIENCE
            for query in ("蜘蛛", "图书馆", "silk"):
                while not json.load(urlopen(f"{address}api/search?q={quote(query)}"))["hits"]:
                    assert time.monotonic() < deadline, f"{query} was never found"
                    time.sleep(0.2)
            assert "<mark>" in urlopen(f"{address}search?q=silk").read().decode()
            up.send_signal(signal.SIGINT)
            assert up.wait(PATIENCE) == 0
        finally:
            up.kill()


if __name__ == "__main__":
    try_demo(sys.argv[1])
    print("The demo works.")

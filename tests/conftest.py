import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """No test sees the developer's own zhuwang.toml, data or proxies."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def missing():
    """Call with the name of something that is not installed: the test skips, but fails in CI."""

    def skip(name):
        (pytest.fail if os.environ.get("ZHUWANG_NO_SKIPS") else pytest.skip)(f"{name} is not installed")

    return skip


@pytest.fixture(scope="session")
def program(missing):
    """The path of a system program that the test needs."""
    return lambda name: shutil.which(name) or missing(name)


@pytest.fixture
def zhuwang():
    """Run the command as a user would, in the test's folder."""

    def run(*arguments, code=0, input=None):
        command = ["zhuwang", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, input=input, timeout=120)
        assert done.returncode == code, done.stderr
        return done

    return run

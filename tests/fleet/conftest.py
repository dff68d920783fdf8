import pytest
from local_fleet import LocalFleet


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, program):
    """A Redis with a password, for the tests of one module."""
    program("redis-server")
    with LocalFleet(tmp_path_factory.mktemp("fleet"), password="open-sesame") as fleet:
        yield fleet

import random

import pytest
from soundness import Fault, check_sound
from stress_kills import JOBS, WORDS, stress, write_rows

from crawler_project.store.database import open_database


@pytest.mark.parametrize("name", JOBS)
def test_kill_9_loses_nothing_and_the_same_command_finishes_the_job(name, tmp_path):
    with JOBS[name](tmp_path, 120) as job:
        assert stress(job, tmp_path, 1, random.Random(0)) == 1


def test_the_check_notices_an_index_that_missed_a_change(zhuwang, tmp_path):
    zhuwang("import", write_rows(tmp_path / "rows.jsonl", range(5), "first"), "--data", "data")
    open_database("data").execute("UPDATE contents SET page = (SELECT page FROM contents WHERE id = 2) WHERE id = 1")
    with pytest.raises(Fault, match="differs from a rebuilt one"):
        check_sound(tmp_path / "data", WORDS)

import subprocess
from pathlib import Path

from web.serving import ROWS, eventually, serving

# No schema can say which strings are URLs, dates or regular expressions, so the admin API may answer 422.
SETTINGS = """
[[operations]]
include-path-regex = "^/api/admin/"
checks.positive_data_acceptance.expected-statuses = ["2xx", "401", "404", "409", "422"]
"""


def test_schemathesis_finds_the_api_true_to_its_description(tmp_path, website):
    Path("schemathesis.toml").write_text(SETTINGS)
    with serving(tmp_path, settings="delay = 0", rows=ROWS) as server:
        description = server.url + "api/openapi.json"
        # This operation would fetch whatever URL is generated for it, so it gets only a site of our own.
        site = website({"/": '<title>Home</title><p>A small site.</p><a href="lost">lost</a>'})
        server.admin("POST", "crawls", json={"seeds": [site], "depth": 1})
        eventually(lambda: server.admin("GET", "status")["state"] == "idle")
        options = "--exclude-operation-id start_crawl --seed 1 --max-examples 2 --generation-database none --no-color"
        command = ["schemathesis", "run", description, "-H", f"Authorization: Bearer {server.token}", *options.split()]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
    assert server.process.returncode == 0

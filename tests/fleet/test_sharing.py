from pathlib import Path

import msgspec
import pytest

from crawler_project.config import Config, load_config
from crawler_project.errors import BadInput
from crawler_project.fleet.sharing import shared_settings


def shared(section, **flags):
    Path("zhuwang.toml").write_text(f'[site."intranet.example.org"]\n{section}')
    return shared_settings(load_config(**flags))


@pytest.mark.parametrize(
    ("section", "key"),
    [
        ('username = "${USER}"\npassword = "hush"', "password"),
        ('username = "${USER}"\npassword = "hush${REST}"', "password"),
        ('username = "hush"', "username"),
        ('headers = { Authorization = "Bearer hush" }', "headers.Authorization"),
        ('headers = { Cookie = "a=${A}; b=hush" }', "headers.Cookie"),
        ('cookies = { id = "hush" }', "cookies.id"),
        ('login = { url = "https://example.org/login", fields = { pin = "hush" } }', "login.fields.pin"),
        ('proxy = "http://me:hush@proxy.example.org:3128"', "proxy"),
        ('proxy = "hush@proxy.example.org:3128"', "proxy"),
    ],
)
def test_a_secret_that_is_written_out_is_refused_by_name(section, key):
    with pytest.raises(BadInput) as refusal:
        shared(section)
    assert f"`{key}` is written out" in str(refusal.value)
    assert "hush" not in str(refusal.value)


def test_workers_get_the_names_of_secrets_and_nothing_else_that_is_private():
    section = """
    username = "me"
    password = "${PASSWORD}"
    headers = { Authorization = "Bearer ${TOKEN}", Cookie = "a=${A}; b=${B}" }
    proxy = "http://me:${PROXY_PASSWORD}@proxy.example.org:3128"
    """
    seeds = ["http://me:hush@intranet.example.org/start?key=hush", "https://example.org/"]
    text = shared(section, seeds=seeds, redis="redis://:hush@example.org", data="hush", delay=3)
    config = msgspec.json.decode(text, type=Config)
    assert b"hush" not in text
    assert config.seeds == ["http://intranet.example.org/"]
    assert config.site == load_config(delay=3).site

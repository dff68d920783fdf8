"""The `[web]` section."""

import re
from typing import Annotated

from msgspec import Meta

from crawler_project.config.section import Positive, Section


class WebConfig(Section, kw_only=True, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8080
    public_url: str = ""
    title: str = ""
    logo: str = ""
    color: str = "#2557d6"
    cors_origins: list[str] = []
    query_log: bool = True
    query_log_days: Annotated[Positive, Meta(le=3650)] = 30

    def __post_init__(self) -> None:
        if not re.fullmatch(r"#(?:[0-9a-fA-F]{3}){1,2}", self.color):
            raise ValueError(f"`color` is {self.color!r}, which is not like #2557d6")
        if self.public_url and not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", self.public_url):
            raise ValueError(f"`public_url` is {self.public_url!r}, which is not like https://example.org/find/")
        for origin in self.cors_origins:
            if not re.fullmatch(r"\*|https?://[^\s/?#*]+/?", origin, re.I):
                raise ValueError(f"`cors_origins` has {origin!r}, which is neither * nor like https://example.org")

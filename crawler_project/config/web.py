"""The `[web]` section."""

from crawler_project.config.section import Section


class WebConfig(Section, kw_only=True, frozen=True):
    host: str = "127.0.0.1"
    port: int = 8080

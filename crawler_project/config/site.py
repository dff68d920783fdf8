"""Settings that can differ from site to site."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from crawler_project.config.section import Count, Duration, Positive, Section, check_patterns
from crawler_project.config.vertical import Vertical


class SiteDefaults(Section, kw_only=True, frozen=True):
    """Set at the top of the file for every site, or in one site's section."""

    delay: Duration = 0.5
    per_host: Annotated[int, Meta(ge=1, le=256)] = 1
    depth: Count | None = None
    max_pages_per_host: Positive | None = None
    include: list[str] = []
    exclude: list[str] = []
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 60
    max_download_mb: Annotated[float, Meta(gt=0, le=500)] = 50
    sitemaps: bool = True
    cut_traps: bool = True
    revisit_min_hours: Duration = 1
    revisit_max_hours: Duration = 720
    proxy: str = ""
    trust_proxy: bool = False

    def __post_init__(self) -> None:
        check_patterns("include", self.include)
        check_patterns("exclude", self.exclude)
        if self.revisit_min_hours > self.revisit_max_hours:
            raise ValueError("`revisit_min_hours` is above `revisit_max_hours`")


class LoginForm(Section, kw_only=True, frozen=True):
    url: str
    fields: dict[str, str]

    def __post_init__(self) -> None:
        if not re.match(r"https?://[^\s/?#@]+(?:[/?#]|$)", self.url, re.I):
            raise ValueError("`url` is not like https://example.org/login")
        if not self.fields:
            raise ValueError('`fields` is empty; it is like { user = "me", password = "${PASSWORD}" }')


class Site(SiteDefaults, kw_only=True, frozen=True):
    """A `[site."host"]` section. Secrets are written `${VARIABLE}`, and read only where pages are fetched."""

    render: bool = False
    render_wait: Annotated[float, Meta(ge=0, le=60)] = 0.5
    tls: Literal["strict", "weak", "unchecked"] = "strict"
    username: str = ""
    password: str = ""
    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    login: LoginForm | None = None
    plain_http: bool = False
    private: bool | None = None
    vertical: Vertical | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.password and not self.username:
            raise ValueError("`password` needs a `username`")
        for key in ("headers", "cookies"):
            for name in getattr(self, key):
                # The name is left out: a whole header, secret and all, may have been pasted as one.
                if not re.fullmatch(r"[\w!#$%&'*+.^`|~\[\]-]+", name, re.A):
                    raise ValueError(f'`{key}` has a bad name; it is like {{ Name = "${{VARIABLE}}" }}')

    @property
    def has_credentials(self) -> bool:
        return bool(self.username or self.headers or self.cookies or self.login)

    @property
    def is_private(self) -> bool:
        return self.has_credentials if self.private is None else self.private

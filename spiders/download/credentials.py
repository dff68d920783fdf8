"""A site's secrets, read from the environment."""

import re
from base64 import b64encode

from msgspec import Struct

from crawler_project import urls
from crawler_project.config import Site
from crawler_project.errors import BadInput
from crawler_project.secrets import reveal


class Credentials(Struct):
    headers: dict[str, str]  # for every request to the site
    login_url: str
    login_fields: dict[str, str]

    def __repr__(self) -> str:
        return "Credentials(...)"


def credentials_of(name: str, site: Site) -> Credentials:
    def header(text: str, key: str) -> str:
        value = secret(text, key).strip()
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]", value):
            raise BadInput(f'[site."{name}"]: `{key}` has a line break, or another character that a header cannot hold')
        return value

    def secret(text: str, key: str) -> str:
        return reveal(text, f'[site."{name}"]: `{key}`')

    headers = {key.lower(): header(value, f"headers.{key}") for key, value in site.headers.items()}
    if site.username:
        pair = f"{secret(site.username, 'username')}:{secret(site.password, 'password')}"
        headers["authorization"] = f"Basic {b64encode(pair.encode(errors='surrogateescape')).decode()}"
    if cookies := [f"{key}={header(value, f'cookies.{key}')}" for key, value in site.cookies.items()]:
        headers["cookie"] = "; ".join(filter(None, [headers.get("cookie"), *cookies]))
    if site.login is None:
        return Credentials(headers, "", {})
    fields = {key: secret(value, f"login.fields.{key}") for key, value in site.login.fields.items()}
    return Credentials(headers, urls.from_typed(site.login.url), fields)

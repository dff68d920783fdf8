"""Who is the owner: whoever shows the admin token, or a session that was signed with it.

Invariant: the token is on disk only in one file that no other user can read, and a browser never holds it.
"""

import hmac
import os
import secrets
import time
from pathlib import Path

from starlette.requests import Request

from crawler_project.errors import ZhuwangError
from crawler_project.locks import held

TOKEN_FILE = "admin-token"
MIN_TOKEN_LENGTH = 16
SESSION_SECONDS = 7 * 86400


def ensure_token(folder: Path) -> str:
    path = folder / TOKEN_FILE
    with held(folder / "token.lock"):
        if not path.exists():
            draft = path.with_suffix(".new")
            with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(secrets.token_urlsafe(32) + "\n")
                file.flush()
                os.fsync(file)
            draft.rename(path)
    if path.stat().st_mode & 0o077:
        path.chmod(0o600)
    token = path.read_text(encoding="utf-8-sig").strip()
    if len(token) < MIN_TOKEN_LENGTH:
        raise ZhuwangError(f"the token in {path} has under {MIN_TOKEN_LENGTH} characters: delete it to get a new one")
    return token


class Access:
    def __init__(self, folder: Path) -> None:
        self._token = ensure_token(folder)
        # Browsers share cookies among a host's ports, so each installation names its own.
        self.cookie_name = f"zhuwang_{self._sign('cookie')[:8]}"

    def is_token(self, candidate: str) -> bool:
        return _same(candidate.strip(), self._token)

    def has_bearer(self, request: Request) -> bool:
        scheme, _, candidate = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self.is_token(candidate)

    def new_session(self) -> str:
        claim = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(8)}"
        return f"{claim}.{self._sign(f'session {claim}')}"

    def has_session(self, request: Request) -> bool:
        claim, _, signature = request.cookies.get(self.cookie_name, "").rpartition(".")
        return bool(claim) and _same(signature, self._sign(f"session {claim}")) and int(claim[:10]) > time.time()

    def is_owner(self, request: Request) -> bool:
        return self.has_bearer(request) or self.has_session(request)

    def csrf_token(self, request: Request) -> str:
        return self._sign(f"csrf {request.cookies.get(self.cookie_name, '')}")

    def is_csrf_token(self, request: Request, candidate: str) -> bool:
        return _same(candidate, self.csrf_token(request))

    def _sign(self, message: str) -> str:
        return hmac.digest(self._token.encode(), message.encode(), "sha256").hex()


def is_from_another_site(request: Request) -> bool:
    """As the browser itself reports it. Other clients, and browsers on plain HTTP, report nothing."""
    return request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")


def _same(candidate: str, secret: str) -> bool:
    return hmac.compare_digest(candidate.encode(), secret.encode())

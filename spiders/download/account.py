"""Fetches as the user that a site's section names.

Invariant: the section's headers, and the cookies that come of them, go to one origin only. A login form's fields go
only to the origin of `login.url`. Each origin that a login passes through has a cookie jar of its own.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable

from aiohttp.abc import AbstractCookieJar
from msgspec.structs import replace

from crawler_project import urls
from crawler_project.config import Site
from crawler_project.reasons import Reason
from spiders.download.credentials import credentials_of
from spiders.download.exchange import MAX_HOPS, Answer, Ask
from spiders.download.failure import DownloadFailure
from spiders.download.login_form import find_form
from spiders.download.login_pages import is_login_page
from spiders.download.transport import new_jar

_LOG_OUT = re.compile(
    r"[/=?&](?:user|do|special:user)?(?:log|sign)[_-]?(?:out|off)(?:\.(?!html?)\w+|/)?(?:[?&;]|$)", re.I
)
_LOG_IN = re.compile(r"(?:log|sign)[_-]?(?:in|on)(?![a-z])|\b(?:auth|sso|cas)\b", re.I)

type Send = Callable[[Ask, AbstractCookieJar], Awaitable[Answer]]
type Jars = defaultdict[str, AbstractCookieJar]


class Account:
    def __init__(self, name: str, site: Site, seeds: list[str], send: Send) -> None:
        self._credentials = credentials_of(name, site)
        self._send = send
        self._name = name
        self._jars: Jars = defaultdict(new_jar)  # replaced whole by each login
        self._is_logged_in = False
        self._refusal: DownloadFailure | None = None
        self._lock = asyncio.Lock()
        # Whether credentials may go over plain http. None: an answer to a request without them will show.
        self._is_plain = _is_plain(name, site, seeds, self._credentials.login_url)

    def jar_for(self, url: str) -> AbstractCookieJar:
        return self._jars[urls.origin_of(url)]

    async def send(self, ask: Ask) -> Answer:
        if _LOG_OUT.search(ask.url, len(urls.origin_of(ask.url))):
            raise DownloadFailure(Reason.excluded, "it would end the login")
        if ask.url.startswith("https:") and self._is_plain is None:
            self._is_plain = False
        if not self._trusts(ask.url):
            answer = await self._send(ask, self.jar_for(ask.url))
            if self._is_plain is None:
                # An https site hangs up on plain http (which a proxy tells as 502), refuses it, or redirects it.
                is_upgrade = (answer.redirect_from(ask.url) or "").startswith(f"https://{self._name}/")
                if answer.status == 400 or answer.is_trouble or is_upgrade:
                    return answer
                self._is_plain = True
            if not self._is_plain:
                if not ask.is_robots and (answer.status == 401 or is_login_page(answer)):
                    advice = "`plain_http = true` in the site's section allows it"
                    raise DownloadFailure(Reason.login, f"credentials are not sent over plain http; {advice}")
                return answer
        if not self._credentials.login_url:
            return await self._send_with(ask, self._jars)
        if not self._is_logged_in:
            await self._log_in(ask, self._jars)
        jars = self._jars
        answer = await self._send_with(ask, jars)
        if not ask.is_robots and not self._is_login_url(ask.url) and self._shows_expiry(answer, ask.url):
            await self._log_in(ask, jars)
            answer = await self._send_with(ask, self._jars)
        return answer

    def _trusts(self, url: str) -> bool:
        return urls.site_of(url) == self._name and (url.startswith("https:") or bool(self._is_plain))

    async def _send_with(self, ask: Ask, jars: Jars) -> Answer:
        if self._trusts(ask.url):
            ask = replace(ask, headers={**ask.headers, **self._credentials.headers})
        return await self._send(ask, jars[urls.origin_of(ask.url)])

    def _is_login_url(self, url: str) -> bool:
        path, _, query = url.partition("?")
        login_path, _, login_query = self._credentials.login_url.partition("?")
        if path != login_path:
            return False
        # Where one script serves the whole site, the query names the page.
        return bool(_LOG_IN.search(path, len(urls.origin_of(path)))) or query == login_query

    def _shows_expiry(self, answer: Answer, url: str) -> bool:
        if target := answer.redirect_from(url):
            return self._is_login_url(target) or bool(_LOG_IN.search(target) and not _LOG_IN.search(url))
        return answer.status == 401 or is_login_page(answer)

    async def _log_in(self, ask: Ask, stale: Jars) -> None:
        async with self._lock:
            # A refused password is not tried again: that would lock the account.
            if self._refusal:
                raise DownloadFailure(self._refusal.reason, self._refusal.detail)
            if self._jars is not stale:
                return
            jars: Jars = defaultdict(new_jar)
            try:
                await self._submit_form(Ask("", ask.named, proxy=ask.proxy, delay=ask.delay), jars)
            except DownloadFailure as failure:
                if failure.reason in (Reason.login, Reason.setup):
                    self._refusal = failure
                raise
            self._jars, self._is_logged_in = jars, True

    async def _submit_form(self, like: Ask, jars: Jars) -> None:
        login_url, fields = self._credentials.login_url, self._credentials.login_fields
        url, answer = await self._follow(replace(like, url=login_url), jars)
        if (form := find_form(answer, url, fields)) is None:
            raise DownloadFailure(Reason.setup, f"`login.url` answers {answer.status}, with no form for a password")
        origin = urls.origin_of(login_url)
        if not form.action or urls.origin_of(form.action) not in (origin, origin.replace("http:", "https:", 1)):
            target = urls.origin_of(form.action) if form.action else "a script"
            raise DownloadFailure(Reason.setup, f"the login form goes to {target}, and `login.url` is not there")
        if not form.names & fields.keys():
            known = ", ".join(sorted(form.names))[:200]
            raise DownloadFailure(Reason.setup, f"the login form has none of `login.fields`; it has {known}")
        headers = {"content-type": "application/x-www-form-urlencoded", "origin": urls.origin_of(url), "referer": url}
        post = replace(like, url=form.action, method="POST", headers=headers, body=form.filled(fields))
        url, answer = await self._follow(post, jars)
        again = find_form(answer, url, fields)
        is_asked_again = again is not None and again.names >= form.names & fields.keys()
        if is_asked_again or answer.status in (401, 403) or (answer.status >= 400 and url == form.action):
            raise DownloadFailure(Reason.login, "the site refused the login; check `login.fields`")

    async def _follow(self, ask: Ask, jars: Jars) -> tuple[str, Answer]:
        login_site, named = urls.site_of(self._credentials.login_url), ask.named
        for _ in range(MAX_HOPS):
            site = urls.site_of(ask.url)
            ask = replace(ask, named=site == login_site or (named and site == self._name))
            answer = await self._send_with(ask, jars)
            if answer.is_trouble:
                reason = Reason.busy if answer.status in (429, 503) else Reason.server
                raise DownloadFailure(reason, f"the login answered {answer.status}")
            if not (target := answer.redirect_from(ask.url)):
                return ask.url, answer
            ask = ask.redirected(answer.status, target)
        raise DownloadFailure(Reason.setup, f"the login redirects more than {MAX_HOPS} times")


def _is_plain(name: str, site: Site, seeds: list[str], login_url: str) -> bool | None:
    if site.plain_http or login_url.startswith(f"http://{name}/"):
        return True
    # A bare host among the seeds says nothing: it is only tried as http.
    spelt_out = {urls.origin_of(url) for text in [*seeds, login_url] if (url := urls.normalize(text))}
    if f"https://{name}" in spelt_out:
        return False
    has_own_port = name != urls.host_of(f"http://{name}/")
    return None if has_own_port or f"http://{name}" in spelt_out else False

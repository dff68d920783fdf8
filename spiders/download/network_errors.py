"""Puts a failed request in our own words: aiohttp's may quote a proxy's password, or whatever the server sent."""

import os

import aiohttp
from aiohttp.http import HttpProcessingError

from crawler_project import urls
from crawler_project.config import Site
from crawler_project.reasons import Reason
from spiders.download import tls
from spiders.download.exchange import Ask
from spiders.download.failure import DownloadFailure

ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError)
PROXY_REFUSAL = "the proxy wants a user name and password that it knows"


def explain(error: Exception, ask: Ask, site: Site) -> DownloadFailure:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return tls.explain(error.certificate_error, site.tls)
        case aiohttp.ClientConnectorSSLError():
            return tls.explain(error.os_error, site.tls)
        case aiohttp.ClientHttpProxyError(status=407):
            return DownloadFailure(Reason.setup, PROXY_REFUSAL)
        case aiohttp.ClientHttpProxyError():
            detail = f"the proxy answered {error.status}"
        case aiohttp.ClientConnectorDNSError() if error.host == urls.host_of(ask.url):
            return DownloadFailure(Reason.dns, f"no address was found for {error.host}")
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientConnectorDNSError():
            detail = f"cannot reach the proxy {error.host}:{error.port}"
        case OSError(errno=int(number)) if number > 1:
            detail = os.strerror(number).lower()
        case aiohttp.ClientPayloadError() | HttpProcessingError():
            detail = "the answer broke off before its end"
        case aiohttp.ClientResponseError():
            detail = "the answer is not valid HTTP"
        case ValueError():
            return DownloadFailure(Reason.refused, "the URL or a header cannot be sent")
        case _:
            detail = "the server hung up without answering"
    return DownloadFailure(Reason.network, detail)

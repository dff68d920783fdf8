"""What each value of the `tls` setting accepts, and how a refusal is explained."""

import ssl
from functools import cache

from crawler_project.reasons import Reason
from spiders.download.failure import DownloadFailure

# OpenSSL's X509_V_ERR_EE_KEY_TOO_SMALL, CA_KEY_TOO_SMALL and CA_MD_TOO_WEAK.
_WEAK_CERTIFICATE = (66, 67, 68)
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")


@cache
def context_for(level: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    # Browsers do not ask for RFC 5280 to the letter, and many an intranet's certificates would fail it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.set_alpn_protocols(["http/1.1"])
    if level != "strict":
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
        context.set_ciphers("ALL:!aNULL:!eNULL:@SECLEVEL=0")
        context.options |= ssl.OP_LEGACY_SERVER_CONNECT
    if level == "unchecked":
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def explain(error: BaseException, level: str) -> DownloadFailure:
    """The failure for an error in the handshake."""
    remedy = "weak"
    if isinstance(error, ssl.SSLCertVerificationError):
        problem = f"bad certificate ({error.verify_message.rstrip('.')})"
        if error.verify_code not in _WEAK_CERTIFICATE:
            remedy = "unchecked"
    elif (code := getattr(error, "reason", None) or "handshake failed") in _NOT_TLS:
        return DownloadFailure(Reason.tls, "the port does not speak TLS; try http://")
    else:
        problem = f"weak or broken TLS ({code.lower().replace('_', ' ')})"
        if level != "strict":
            return DownloadFailure(Reason.tls, problem)
    return DownloadFailure(Reason.tls, f'{problem}; `tls = "{remedy}"` in the site\'s section allows it')

"""Why a request got no usable answer."""

from crawler_project.errors import ZhuwangError
from crawler_project.reasons import Reason


class DownloadFailure(ZhuwangError):
    """`detail` is stored and shown: it names the cause and the setting that would help, and never holds a secret."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason.value}: {self.detail}"

"""Every way in which a fetch can fail, as a sentence that a user can act on."""

import logging
from http import HTTPStatus

log = logging.getLogger(__name__)

_BY_STATUS = {
    401: "The site wants a login",
    402: "The site wants payment",
    403: "The site refused our request",
    404: "The site has no such page",
    410: "The site has removed this page",
    429: "The site asked us to slow down",
    451: "The site withholds this page for legal reasons",
}
_PASSING_STATUSES = {408, 425, 429}


class FetchError(Exception):
    """`passing` failures are tried again later."""

    def __init__(self, reason: str, passing: bool = False) -> None:
        super().__init__(reason, passing)
        self.reason, self.passing = reason, passing

    def __str__(self) -> str:
        return self.reason


class PostponedError(Exception):
    """No request was made, and none may be before `until`. Redirects before it may have `led_to` another address."""

    def __init__(self, reason: str, until: float, led_to: str | None = None) -> None:
        super().__init__(reason)
        self.until, self.led_to = until, led_to


def of_status(status: int) -> FetchError:
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return FetchError(f"The site is having trouble ({status})", passing=True)
    reason = _BY_STATUS.get(status, "The site gave an unexpected answer")
    return FetchError(f"{reason} ({status})", passing=status in _PASSING_STATUSES)


def of_download(error: BaseException, timeout: float, max_bytes: int) -> FetchError:
    from scrapy import exceptions

    log.debug("Download failed", exc_info=error)
    if isinstance(error, exceptions.DownloadTimeoutError):
        return FetchError(f"The site did not finish answering within {timeout:g} seconds", passing=True)
    if isinstance(error, exceptions.DownloadCancelledError | exceptions.IgnoreRequest):
        return FetchError(f"The reply is larger than the limit of {max_bytes / 2**20:g} MB")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return FetchError("The site could not be reached", passing=True)
    if "certificate" in str(error).lower() or "VerificationError" in str(error):
        return FetchError("The site's certificate could not be verified", passing=True)
    if isinstance(error, exceptions.DecompressionError):
        return FetchError("The compressed reply is damaged", passing=True)
    return FetchError("The connection failed before the reply was complete", passing=True)

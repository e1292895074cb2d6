"""HTTP for one station: every certificate is checked, and its headers go only where they belong."""

import base64
import http.client
import re
import ssl
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
from requests.adapters import HTTPAdapter
from streamlink.session import Streamlink

from radioseg_stream.errors import RadiosegError, causes, network_fault
from radioseg_stream.sources.live.origins import origin_of

_TIMEOUT = 10.0  # seconds, for a connection and for each read
_DOWNGRADE = re.compile("Disallowed redirection|Prevented access")  # Streamlink's two refusals


class _Guard(HTTPAdapter):
    """Each request passes through here, be it a redirect, a playlist, a key or a segment."""

    def __init__(self, headers: Mapping[str, str], origins: Collection[str]) -> None:
        super().__init__()
        self._headers, self._origins = headers, origins
        trusted = ssl.get_default_verify_paths()
        self._verify = trusted.cafile or trusted.capath or True

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        sent = request.copy()  # a redirect starts from the original, which stays free of secrets
        if origin_of(request.url or "") in self._origins:
            sent.headers.update(self._headers)
        options["verify"] = self._verify
        return super().send(sent, **options)


class _Response(http.client.HTTPResponse):
    def _read_status(self) -> Any:
        """SHOUTcast answers `ICY 200 OK`."""
        if self.fp.peek(4).startswith(b"ICY "):
            return "HTTP/1.0", int(self.fp.readline(99)[4:7]), ""
        return super()._read_status()  # type: ignore[misc]


def open_session(
    url: str, headers: Mapping[str, str], other_origins: Collection[str]
) -> tuple[Streamlink, str]:
    """The session, and the URL without its password. Only a capture process may call this."""
    http.client.HTTPConnection.response_class = _Response
    parts = urlsplit(url)
    if parts.username is not None:
        login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
        headers = {"Authorization": f"Basic {login.decode()}", **headers}
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    session = Streamlink(
        {"webbrowser": False, "http-timeout": _TIMEOUT, "stream-segment-timeout": _TIMEOUT}
    )
    guard = _Guard(headers, {origin_of(each) for each in (url, *other_origins)})

    def adapter(url: str) -> _Guard:
        if not url.lower().startswith(("http://", "https://")):
            raise RadiosegError("the stream names an address that is not http(s)")
        return guard

    session.http.get_adapter = adapter
    return session, url


def status_of(error: BaseException) -> int | None:
    refusals = (each.response for each in causes(error) if isinstance(each, requests.HTTPError))
    return next((each.status_code for each in refusals if each is not None), None)


def explain(error: BaseException) -> str:
    """The libraries' own messages quote addresses, which may hold secrets."""
    if status := status_of(error):
        return f"the server answered {status}"
    for cause in reversed(causes(error)):
        if isinstance(cause, RadiosegError):
            return str(cause)
        if _DOWNGRADE.match(str(cause)):
            return "the stream leads to an address that is less secure; give that address itself"
        if isinstance(cause, TimeoutError):
            return "the source stalled"
    return network_fault(error) or f"the stream failed with {type(error).__name__}"

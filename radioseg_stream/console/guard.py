"""Decides who is answered, and what a browser may do with the answer."""

import asyncio
import base64
import hmac
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from radioseg_stream.console.address import PASSWORD_VARIABLE
from radioseg_stream.transport.endpoints import is_loopback

_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_FROM_A_PROXY = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")
_PENALTY = 0.5  # seconds for a wrong password


class Guard:
    """Without a password, Host must be loopback, or any site could rebind its name to us.

    Nor may the request have come through a proxy, which would show us to the world as loopback.
    """

    def __init__(self, app: ASGIApp, password: str | None) -> None:
        self._app, self._password = app, password

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (await self._refusal(scope) or self._app)(scope, receive, send_guarded)

    async def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        if self._password is None:
            if _is_forwarded(headers, scope.get("http_version", "")):
                return PlainTextResponse(f"Behind a proxy, set {PASSWORD_VARIABLE}.", 403)
            host = headers.get("host", "")
            if is_loopback(host) or is_loopback(host.rpartition(":")[0]):
                return None
            return PlainTextResponse("Without a password, only localhost is served.", 400)
        if credentials := headers.get("authorization", "").partition(" ")[2]:
            with suppress(ValueError):
                given = base64.b64decode(credentials).partition(b":")[2]
                if hmac.compare_digest(given, self._password.encode()):
                    return None
            await asyncio.sleep(_PENALTY)
        challenge = {"WWW-Authenticate": 'Basic realm="radioseg", charset="UTF-8"'}
        return PlainTextResponse("Give any name, and the password.", 401, challenge)


def _is_forwarded(headers: Headers, version: str) -> bool:
    """By default nginx adds no header. But it speaks HTTP/1.0, or rewrites Connection."""
    is_browser = "Mozilla" in headers.get("user-agent", "") and "accept-language" in headers
    return (
        any(name.startswith(_FROM_A_PROXY) for name in headers)
        or version == "1.0"
        or (headers.items()[1:2] == [("connection", "close")] and "accept" in headers)
        or (is_browser and "keep-alive" not in headers.get("connection", "").lower())
    )

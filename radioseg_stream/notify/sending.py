"""Hands one message to Apprise, and finds out what became of it.

Apprise says only yes or no. To tell a refusal from an outage, the calls that it makes to `requests`
and `smtplib` are watched, in the thread that is sending and in no other.
"""

import copy
import smtplib
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import wraps
from typing import Any, Literal, NamedTuple

import requests
from apprise import NotifyFormat
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, ProtocolError

from radioseg_stream.errors import network_fault
from radioseg_stream.notify.addresses import Recipient
from radioseg_stream.notify.message import as_markdown, as_words

_CONNECT, _ANSWER = 10.0, 30.0  # seconds, unless the address has cto or rto
_LONGEST_REST = 3600.0  # seconds, after which Retry-After has to be said again
_BODY_TIME, _BODY_SIZE = 5.0, 1 << 22  # seconds and bytes of an answer that are waited for
_TRY_LATER = (408, 425, 429)
_NO_ROUTE = 404  # a proxy says so while the service behind it restarts
_DROPS_THE_MESSAGE = (301, 302, 303)  # a client follows these with an empty GET


class Outcome(NamedTuple):
    """A `doubt` is a failure that may not be one, or that trying again will probably not mend."""

    kind: Literal["sent", "outage", "doubt", "refusal"]
    reason: str = ""
    rest: float = 0.0  # seconds for which the service has asked to be left alone


@dataclass
class _Attempt:
    follows_redirects: bool
    failures: list[Outcome] = field(default_factory=list)
    was_answered: bool = False


_attempt: ContextVar[_Attempt | None] = ContextVar("attempt", default=None)


def send(recipient: Recipient, title: str, body: str) -> Outcome:
    """It blocks."""
    is_page = body.startswith("<!doctype html>")  # no text from the air does, as it has no <
    words = as_words(body) if is_page else body
    service = _tuned(recipient.service, f"{title}\n{words}")
    token = _attempt.set(attempt := _Attempt(service.is_redirect_wanted))
    try:
        is_mail = hasattr(service, "smtp_host")
        if is_page and is_mail and service.resolve_format(NotifyFormat.HTML) == NotifyFormat.HTML:
            is_sent = service.notify(body=body, title=title, body_format=NotifyFormat.HTML)
        # Apprise's own conversion to Markdown puts backslashes into links.
        elif service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN:
            is_sent = service.notify(body=as_markdown(words), title=title)
        else:
            is_sent = service.notify(body=words, title=title, body_format=NotifyFormat.TEXT)
    except Exception as error:  # its message might quote the address
        is_sent = False
        attempt.failures.insert(0, Outcome("doubt", f"sending failed with {type(error).__name__}"))
    finally:
        _attempt.reset(token)
    if is_sent:
        return Outcome("sent")
    if not attempt.failures:
        unexplained = Outcome("refusal", "the service answered, but did not confirm it")
        return unexplained if attempt.was_answered else Outcome("outage", "it did not go through")
    failure = attempt.failures[-1]
    if attempt.was_answered and len(service) > 1 and failure.kind == "outage":
        return failure._replace(kind="doubt")  # some of its recipients may have it
    return failure


def _tuned(shared: Any, preview: str) -> Any:
    service, trusted = copy.copy(shared), ssl.get_default_verify_paths()
    is_mail = hasattr(service, "smtp_host")  # which has only the one timeout
    vars(service).setdefault("socket_connect_timeout", _ANSWER if is_mail else _CONNECT)
    vars(service).setdefault("socket_read_timeout", _ANSWER)
    if service.verify_certificate:
        service.verify_certificate = trusted.cafile or trusted.capath or True
    # Its routine pause would hold up a second message. One that the service asks for is kept.
    service.throttle = lambda last_io=None, wait=None: time.sleep(min(wait or 0, _ANSWER))
    if service.service_name == "Slack":
        post = service._send
        service._send = lambda url, payload, *more, **options: post(
            url, _with_preview(payload, preview), *more, **options
        )
    return service


def _with_preview(payload: dict[str, Any], text: str) -> dict[str, Any]:
    """A phone shows only a message's own text, and Apprise puts all of it into an attachment."""
    if "attachments" not in payload:
        return payload
    kept = [each for each in payload["attachments"] if "blocks" in each]
    return payload | {"text": text, "attachments": kept}


def _watched(owner: type, name: str, call: Callable[..., Any]) -> None:
    real = getattr(owner, name)

    @wraps(real)
    def method(*arguments: Any, **options: Any) -> Any:
        if (attempt := _attempt.get()) is None:
            return real(*arguments, **options)
        return call(attempt, lambda: real(*arguments, **options))

    setattr(owner, name, method)


def _http(attempt: _Attempt, exchange: Callable[[], requests.Response]) -> requests.Response:
    try:
        response = exchange()
    except requests.RequestException as error:
        is_lost = isinstance(error, requests.ReadTimeout) or any(
            isinstance(cause, ProtocolError) for cause in error.args
        )
        attempt.failures.append(LOST if is_lost else _unreachable(error))
        raise
    status, answered = response.status_code, f"the server answered {response.status_code}"
    if response.is_redirect and not attempt.follows_redirects:
        drops = status in _DROPS_THE_MESSAGE and response.request.method != "GET"
        way = f"{response.url[:6]}{response.headers['Location'][:5]}".lower()
        if drops or way == "https:http:":
            attempt.failures.append(Outcome("refusal", f"{answered}; give the address it leads to"))
            response.close()
            raise requests.TooManyRedirects
    if status >= 500 or status in _TRY_LATER:
        rest = _rest(response)
        asked = f", and asked to be left for {rest:.0f} s" if rest else ""
        attempt.failures.append(Outcome("outage", answered + asked, rest))
    elif status >= 300:  # a redirect counts only if it is the last answer
        attempt.failures.append(Outcome("doubt" if status == _NO_ROUTE else "refusal", answered))
    else:
        attempt.was_answered = True
    _take_body(response)
    return response


def _take_body(response: requests.Response) -> None:
    """The status is the answer. A body that is cut off, or never ends, does not undo it."""
    body, deadline = b"", time.monotonic() + _BODY_TIME
    with suppress(HTTPError, OSError):
        while time.monotonic() < deadline and len(body) < _BODY_SIZE:
            if not (chunk := response.raw.read1(1 << 16, decode_content=True)):
                break
            body += chunk
    response.close()
    vars(response).update(_content=body, _content_consumed=True)


def _rest(response: requests.Response) -> float:
    """Retry-After is seconds, or a date by the server's own clock."""
    asked, now = response.headers.get("Retry-After", "0"), time.time()
    with suppress(ValueError):
        return max(0.0, min(float(asked), _LONGEST_REST))  # in this order, nan is none
    with suppress(ValueError):
        now = parsedate_to_datetime(response.headers.get("Date", "")).timestamp()
    with suppress(ValueError):
        return max(0.0, min(_LONGEST_REST, parsedate_to_datetime(asked).timestamp() - now))
    return 0.0


def _smtp(attempt: _Attempt, step: Callable[[], object]) -> object:
    try:
        return step()
    except OSError as error:
        if isinstance(error, smtplib.SMTPRecipientsRefused):
            code = min(code for code, _ in error.recipients.values())
        else:
            code = getattr(error, "smtp_code", 0)
        if isinstance(error, smtplib.SMTPNotSupportedError):
            failure = Outcome("refusal", "the mail server offers no STARTTLS, or no login")
        elif code > 0:
            failure = Outcome("refusal" if code >= 500 else "outage", f"the server answered {code}")
        else:
            failure = _unreachable(error)
        attempt.failures[:] = attempt.failures or [failure]
        raise


def _smtp_data(attempt: _Attempt, step: Callable[[], object]) -> object:
    try:
        return step()
    except smtplib.SMTPServerDisconnected:
        attempt.failures.append(LOST)
        raise


def _unreachable(error: BaseException) -> Outcome:
    return Outcome("outage", network_fault(error) or "cannot reach the server")


LOST = Outcome("doubt", "no answer came, so it may or may not have arrived")

_watched(HTTPAdapter, "send", _http)
_watched(smtplib.SMTP, "data", _smtp_data)
for _step in ("connect", "starttls", "login", "sendmail"):
    _watched(smtplib.SMTP, _step, _smtp)

"""Apprise's addresses, each split into the recipients that it names."""

import copy
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from logging.handlers import BufferingHandler
from typing import Any
from urllib.parse import urlsplit

import apprise

# Its log quotes addresses, and so does that of the library under it.
for _name in ("apprise", "urllib3"):
    logging.getLogger(_name).propagate = False
    logging.getLogger(_name).addHandler(logging.NullHandler())

_LISTS = ("targets", "channels", "topics", "rooms", "users", "groups")  # as services call them
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]{0,31})://", re.IGNORECASE)
_DROPPED = re.compile(
    r"^(dropp|ignor|skipp)\w+ invalid|topic.*invalid|invalid.*topic", re.IGNORECASE
)
_HINTS = {
    "http": "for a webhook, write json:// in place of http://",
    "https": "for a webhook, write jsons:// in place of https://",
    "slack": "give the whole https://hooks.slack.com/… address, or slack://xoxb-TOKEN/CHANNEL",
    "mail": "it looks like mailtos://user:password@mail.example?to=desk@example.org",
}


@dataclass(frozen=True)
class Recipient:
    """One mailbox, channel or webhook. `key` and `person` are hashes, and so may be stored."""

    service: Any = field(repr=False, compare=False)
    key: str
    person: str  # the same through a change of server or password; empty if the address names none
    label: str = field(compare=False)  # what stands for it in logs and in `status`


def recipients_of(address: str, name: str = "") -> list[Recipient]:
    """Raises ValueError with the reason, which never quotes the address: that is a secret."""
    parts, scheme = _split(_service(address)), address.partition(":")[0].strip().lower()
    return [
        Recipient(
            service,
            _hash(f"{service.url()} {target}"),
            _hash(target) if target else "",
            f"{name} ({scheme})" + (f", recipient {number}" if len(parts) > 1 else ""),
        )
        for number, (service, target) in enumerate(parts, 1)
    ]


def _service(address: str) -> Any:
    if not (scheme := _SCHEME.match(address.strip())):
        kind = "mail" if "@" in address else ""
        raise ValueError(_HINTS.get(kind, "it does not start with a service, such as json://"))
    kind = "mail" if scheme[1].lower().startswith("mailto") else scheme[1].lower()
    login = re.split("[/?]", address.partition("://")[2])[0].rpartition("@")[0]
    if re.search(r"[,\s]\w+://", address.partition("?")[0]):
        raise ValueError("it is several addresses; give each its own quotes")
    with _complaints() as complaints:
        # Apprise passes over what follows an @ in a login, and would connect to the wrong host.
        service: Any = apprise.Apprise.instantiate(
            address.replace(login, login.replace("@", "%40"), 1)
        )
    if service is None:
        if kind not in ("http", "https", "mail") and kind not in apprise.plugins.N_MGR:
            raise ValueError("Apprise has no service of that name")
        if kind in apprise.plugins.N_MGR and not apprise.plugins.N_MGR[kind].enabled:
            raise ValueError("its service needs a package that is not installed")
        hint = _HINTS.get(kind, "Apprise's page for its service shows what it needs")
        raise ValueError(f"{hint}; in a password, write / as %2F, ? as %3F and # as %23")
    if any(_DROPPED.search(each.getMessage()) for each in complaints):
        raise ValueError("one of its recipients is mistyped, and would be left out")
    if kind == "mail" and not service.targets:
        raise ValueError(f"it names nobody to send to: {_HINTS[kind]}")
    service.is_redirect_wanted = "redirect=" in urlsplit(f"//x?{address.partition('?')[2]}").query
    return service


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger("apprise"), BufferingHandler(1000)
    thread = threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)


def _split(service: Any) -> list[tuple[Any, str]]:
    """Apprise fails a whole address when one recipient fails, so each gets a service of its own."""
    if hasattr(service, "smtp_host"):  # one who is copied in gets a mail of their own
        named = {mailbox for _, mailbox in service.targets}
        service.targets += [(False, each) for each in sorted((service.cc | service.bcc) - named)]
        service.cc, service.bcc = set(), set()
    lists = {name: each for name in _LISTS if isinstance(each := vars(service).get(name), list)}
    if sum(map(len, lists.values())) != len(service):  # it has none, or sends to many at once
        return [(service, "")]
    parts = []
    for name, targets in lists.items():
        for target in targets:
            part = copy.copy(service)
            vars(part).update({other: [target] if other == name else [] for other in lists})
            parts.append((part, repr(target) if target else ""))
    return parts


def _hash(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()

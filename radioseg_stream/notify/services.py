"""Hands a message to Apprise."""

import logging

import apprise

# Its log quotes addresses, and so does that of the library under it.
for _name in ("apprise", "urllib3"):
    logging.getLogger(_name).propagate = False
    logging.getLogger(_name).addHandler(logging.NullHandler())


def service_for(address: str) -> "apprise.NotifyBase | None":
    service = apprise.Apprise.instantiate(address)
    if service is not None:
        service.request_rate_per_sec = 0  # its pause between messages would hold up the second
    return service


def send(address: str, title: str, body: str) -> bool:
    """Whether it was accepted."""
    service, sender = service_for(address), apprise.Apprise()
    if service is None or not sender.add(service):
        return False
    return bool(sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT))

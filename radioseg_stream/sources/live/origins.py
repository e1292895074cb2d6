"""The origin of a web address: its scheme, host and port."""

from urllib.parse import urlsplit

_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """Empty if it is no http(s) address."""
    try:
        parts = urlsplit(url)
        if (
            parts.scheme in _PORTS
            and parts.hostname
            and parts.port != 0
            and "\\" not in parts.netloc
        ):
            return f"{parts.scheme}://{parts.hostname}:{parts.port or _PORTS[parts.scheme]}"
    except ValueError:
        pass
    return ""

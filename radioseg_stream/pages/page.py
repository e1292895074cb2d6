"""Puts a page together."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Literal

import jinja2

Kind = Literal["report", "digest", "console"]

_SHARED = ("words", "common", "times", "player", "story")
_VIEWS = ("asking", "faults", "listening", "now", "day", "search", "threads", "moment", "router")
_SCRIPTS: dict[Kind, tuple[str, ...]] = {
    "report": ("report/query", "report/chart", "report/report"),
    "digest": ("shared/digest",),
    "console": ("shared/digest", *(f"console/{name}" for name in _VIEWS)),
}


def single_page(kind: Kind, title: str, data: object) -> str:
    """It holds its script and styles, and may load nothing from another host."""
    names = (*(f"shared/{name}" for name in _SHARED), *_SCRIPTS[kind])
    script = "\n".join(_asset(f"{name}.js") for name in names)
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(_asset("page.html")).render(
        kind=kind,
        title=title,
        data=data,
        style=_asset("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


@cache
def _asset(name: str) -> str:
    return files("radioseg_stream.pages").joinpath(name).read_text(encoding="utf-8")

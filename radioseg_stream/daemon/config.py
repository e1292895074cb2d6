"""The daemon's settings, as written in its TOML file."""

import os
import re
import socket
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from radioseg_stream.console.address import DEFAULT_ADDRESS, require_password
from radioseg_stream.daemon.timetable import Programme
from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.text import read_text
from radioseg_stream.notify.rules import Addressed, Rule, Schedule
from radioseg_stream.plumbing.files import default_journal
from radioseg_stream.settings import DOWNLOADED, MOST_WATCHED, Access, Flag, Settings, Signal
from radioseg_stream.sources.live.origins import origin_of
from radioseg_stream.store import beside
from radioseg_stream.store.messages import DIGEST
from radioseg_stream.transport.endpoints import (
    DEFAULT_ENDPOINT,
    is_loopback,
    split_address,
    split_tcp,
)
from radioseg_stream.wording import Language

SourceKind = Literal["url", "card", "pcm", "lines", "socket"]

_NAME = re.compile(r"\w[\w.-]{0,63}")
_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")
_PATH_KEYS = ("model", "words", "journal", "clips", "key")


def _valid_endpoint(endpoint: str) -> str:
    try:
        split_tcp(endpoint)
    except RadiosegError as error:
        raise ValueError(str(error)) from None
    return endpoint


class StationConfig(Signal):
    source: str = Field(repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)
    header_origins: Annotated[tuple[str, ...], Flag("--header-origin")] = Field(
        default=(), description="Send the headers to this origin too, as in https://cdn.example."
    )
    dead_air: float | None = Field(default=None, ge=1)  # in place of the daemon's
    programmes: tuple[Programme, ...] = ()
    only_programmes: bool = False

    @property
    def kind(self) -> SourceKind:
        if self.source == "-":
            return "pcm" if self.rate else "lines"
        if self.source.startswith("card:"):
            return "card"
        return "socket" if self.source.startswith(("tcp://", "ipc://")) else "url"

    @field_validator("source")
    @classmethod
    def _known_source(cls, source: str) -> str:
        if source.startswith(("tcp://", "ipc://")):
            return _valid_endpoint(source)
        if source == "-" or source.startswith("card:") or origin_of(source):
            return source
        raise ValueError(
            "expected an http(s) URL, card:NAME, a ZeroMQ endpoint or - (for a file, use replay)"
        )

    @field_validator("header_origins")
    @classmethod
    def _origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(origin_of, origins)):
            raise ValueError("an origin looks like https://cdn.example or http://10.0.0.5:8000")
        return origins

    @field_validator("headers")
    @classmethod
    def _plain_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(_HEADER_NAME.fullmatch(k) and v.isprintable() for k, v in headers.items()):
            raise ValueError("a header is a plain name and one line of text")
        return headers

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        fitting = {
            "headers": ["url"],
            "header_origins": ["url"],
            "channel": ["url", "card"],
            "rate": ["pcm"],
            "encoding": ["lines"],
        }
        for key, kinds in fitting.items():
            if getattr(self, key) and self.kind not in kinds:
                raise ValueError(f"{key} does not apply to this kind of source")
        if self.only_programmes and not self.programmes:
            raise ValueError("only_programmes needs some programmes")
        return self


class DaemonConfig(Access, Settings):
    stations: dict[str, StationConfig] = Field(min_length=1)
    publish: str = Field(
        default=DEFAULT_ENDPOINT, description="The ZeroMQ endpoint to publish events at."
    )
    journal: Path | Literal[False] = Field(
        default_factory=default_journal, description="By default it is in your state folder."
    )
    retention_days: float = Field(
        default=90.0, gt=0, description="How long the journal keeps events."
    )
    dead_air: float = Field(
        default=30.0, ge=1, description="Seconds of silence that count as dead air."
    )
    max_lag: float = Field(
        default=60.0,
        ge=1,
        le=600,
        description="Seconds after which unrecognised speech is skipped.",
    )
    clips: Path | None = Field(
        default=None, description="Keep each station's audio in this folder."
    )
    clips_budget_mb: float = Field(
        default=2000.0, gt=0, description="The disk space for that audio."
    )
    metrics: str | None = Field(default=None, description="Serve Prometheus metrics at HOST:PORT.")

    console: str | None = Field(
        default=None, description=f"Serve the web console at HOST:PORT, such as {DEFAULT_ADDRESS}."
    )
    console_url: str | None = Field(
        default=None, description="The console's address for links in messages, if it differs."
    )
    rules: dict[str, Rule] = Field(default={})
    digests: dict[str, Schedule] = Field(default={})
    language: Language | None = Field(
        default=None, description="Of messages and digests: ja or en. By default, the locale's."
    )

    _publish_is_valid = field_validator("publish")(_valid_endpoint)

    @property
    def audio_stations(self) -> int:
        return sum(station.kind in ("url", "card", "pcm") for station in self.stations.values())

    @property
    def addressed(self) -> dict[str, Addressed]:
        return {**self.rules, **{DIGEST + name: each for name, each in self.digests.items()}}

    def dead_air_of(self, station: str) -> float:
        return self.stations[station].dead_air or self.dead_air

    @property
    def clips_folder(self) -> Path | None:
        """A console has sound without being asked."""
        return self.clips or (beside.clips(self.journal) if self.console and self.journal else None)

    @property
    def console_link(self) -> str | None:
        if self.console_url or not self.console:
            return self.console_url
        host, _, port = self.console.rpartition(":")
        return f"http://{socket.gethostname() if host in ('0.0.0.0', '[::]') else host}:{port}"

    @field_validator("console")
    @classmethod
    def _console_is_private(cls, address: str | None) -> str | None:
        if address is not None:
            require_password(split_address(address)[0])
        return address

    @field_validator("console_url")
    @classmethod
    def _is_a_link(cls, url: str | None) -> str | None:
        if url is not None and not (origin_of(url) and url.isprintable()):
            raise ValueError("expected an http(s) URL")
        return url

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.console and not self.journal:
            raise ValueError("console: it shows the journal, so it needs one")
        if len(self.watch) + sum(len(rule.watch) for rule in self.rules.values()) > MOST_WATCHED:
            raise ValueError(f"watch and the rules are over the limit of {MOST_WATCHED:,} queries")
        if self.digests and not self.journal:
            raise ValueError("digests: they are made from the journal, so they need one")
        for table, each in (("rules", self.rules), ("digests", self.digests)):
            for name, rule in each.items():
                for station in set(rule.stations) - self.stations.keys():
                    raise ValueError(f"{table}.{name}: there is no station {station}")
        return self

    @field_validator("journal", mode="before")
    @classmethod
    def _path_or_false(cls, journal: object) -> object:
        if journal is not False and not (journal and isinstance(journal, str | Path)):
            raise ValueError("expected a path, or false")
        return journal

    @field_validator("stations", "rules", "digests")
    @classmethod
    def _named(cls, tables: dict[str, Any]) -> dict[str, Any]:
        for name in tables:
            if not _NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a name of up to 64 letters, digits, - and _")
        return tables

    @field_validator("metrics")
    @classmethod
    def _is_address(cls, address: str | None) -> str | None:
        if address is not None:
            split_address(address)
        return address

    @field_validator("stations")
    @classmethod
    def _distinct(cls, stations: dict[str, StationConfig]) -> dict[str, StationConfig]:
        if sum(station.source == "-" for station in stations.values()) > 1:
            raise ValueError("only one station can read standard input")
        return stations

    @model_validator(mode="after")
    def _metrics_are_private(self) -> Self:
        if self.metrics and not self.insecure and not is_loopback(split_address(self.metrics)[0]):
            raise ValueError("metrics: anyone could read them there; set insecure to allow it")
        return self


def read_config(path: Path) -> dict[str, Any]:
    """The file's values, with its relative paths taken from its own folder."""
    try:
        values = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise RadiosegError(f"{path} is not valid TOML: {error}") from None

    def anchored(value: object) -> object:
        if not (value and isinstance(value, str)) or "\0" in value:
            return value
        return path.parent / os.path.expanduser(value)  # noqa: PTH111 (Path's fails on ~words.csv)

    values |= {key: anchored(values[key]) for key in _PATH_KEYS if key in values}
    if isinstance(values.get("clients"), list):
        values["clients"] = [anchored(client) for client in values["clients"]]
    for key in DOWNLOADED:
        if isinstance(folder := anchored(values.get(key)), Path) and os.path.isdir(folder):  # noqa: PTH112
            values[key] = str(folder)
    return values

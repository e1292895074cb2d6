"""A rule or a digest, as written in the daemon's file."""

import re
import unicodedata
from datetime import time
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, field_validator, model_validator

from radioseg_stream.settings import Validated
from radioseg_stream.wording import Language

if TYPE_CHECKING:
    from radioseg_stream.notify.addresses import Recipient


class Addressed(Validated):
    notify: tuple[str, ...] = Field(default=(), repr=False)
    stations: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()

    def recipients(self, name: str) -> list["Recipient"]:
        """Each once. Raises ValueError for an address that cannot be used."""
        found: list[Recipient] = []
        for number, address in enumerate(self.notify, 1):
            from radioseg_stream.notify.addresses import recipients_of

            try:
                found += recipients_of(address, f"{name}, address {number}")
            except ValueError as error:
                raise ValueError(f"address {number} is not usable: {error}") from None
        return list(dict.fromkeys(found))

    @field_validator(
        *"watch queries notify stations topics".split(), mode="before", check_fields=False
    )
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (value,) if isinstance(value, str) else value


class Schedule(Addressed):
    at: time
    queries: tuple[str, ...] = Field(default=(), max_length=20)
    language: Language | None = None

    @field_validator("at", mode="before")
    @classmethod
    def _padded(cls, at: object) -> object:
        return (
            re.sub(r"^\d:", r"0\g<0>", unicodedata.normalize("NFKC", at))
            if isinstance(at, str)
            else at
        )

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if not self.recipients(""):
            raise ValueError("a digest needs an address to notify")
        return self


class Rule(Addressed):
    watch: tuple[str, ...] = ()
    when: Literal["mention", "news", "fault"] = "mention"

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if self.when != "fault" and not self.watch:
            raise ValueError('it needs a query to watch, unless it has when = "fault"')
        if self.when == "fault" and (self.watch or self.topics or not self.notify):
            raise ValueError("a rule for faults needs an address to notify, and no watch or topics")
        self.recipients("")
        return self

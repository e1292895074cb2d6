"""A rule, as written in the daemon's file."""

from typing import Literal

from pydantic import Field, field_validator

from radioseg_stream.settings import Validated


class Rule(Validated):
    watch: tuple[str, ...] = Field(min_length=1)
    notify: tuple[str, ...] = Field(default=(), repr=False)
    stations: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    when: Literal["mention", "news"] = "mention"  # news: a thread's first report and its updates

    @field_validator("watch", "notify", "stations", "topics", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (value,) if isinstance(value, str) else value

    @field_validator("notify")
    @classmethod
    def _usable(cls, addresses: tuple[str, ...]) -> tuple[str, ...]:
        from radioseg_stream.notify.services import service_for

        for number, address in enumerate(addresses, 1):
            if service_for(address) is None:
                raise ValueError(f"address {number} is not one that Apprise can use")
        return tuple(dict.fromkeys(addresses))


def label(rule: str, number: int, address: str) -> str:
    """What stands for an address, which is a secret, in logs and in `status`."""
    return f"{rule}, address {number} ({address.partition(':')[0]})"

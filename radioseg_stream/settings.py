"""Every setting of the pipeline, with its default and its bounds."""

import difflib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from radioseg_stream.errors import RadiosegError

MOST_WATCHED = 1000  # queries
DOWNLOADED = ("recogniser", "proofreader")  # settings that name a model on the hub, or its folder

Format = Literal[
    "audio",
    "pcm",
    "jsonl",
    "labels",
    "julius",
    "phonemes",
    "text",
    "subtitles",
    "whisper",
    "events",
]


class Flag(str):
    """Annotates a field whose option is not named after it."""


class Validated(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*")
    @classmethod
    def _has_no_nul(cls, value: object) -> object:
        """The system takes no path or address that has one."""
        for each in value if isinstance(value, tuple) else (value,):
            if isinstance(each, str | Path) and "\0" in str(each):
                raise ValueError("it has a NUL character")
        return value

    @classmethod
    def parse(cls, values: dict[str, Any], where: str = "") -> Self:
        """Validate, and name each mistake by its key. Values are never quoted: some are secret."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = []
            for problem in error.errors():
                key = ".".join(str(part).partition("://")[0] for part in problem["loc"])
                message = problem["msg"].removeprefix("Value error, ")
                if problem["type"] == "extra_forbidden":
                    wrong = str(problem["loc"][-1])
                    near = difflib.get_close_matches(wrong, _keys() - {wrong}, 1)
                    message = "unknown setting" + "".join(f" (did you mean {k}?)" for k in near)
                problems.append(f"{key}: {message}" if key else message)
            raise RadiosegError(where + "; ".join(problems)) from None


def _keys(kind: type[Validated] = Validated) -> set[str]:
    return set(kind.model_fields).union(*map(_keys, kind.__subclasses__()))


class Settings(Validated):
    """What shapes the events of any input. A field with a description is also an option."""

    model: Path | None = Field(default=None, description="A topic model made by `radioseg train`.")
    method: Literal["default", "paper"] = Field(
        default="default", description="default, or paper for that of Suzuki et al."
    )
    words: Path | None = Field(
        default=None, description="A CSV file of your own words, readings and aliases."
    )
    watch: tuple[str, ...] = Field(
        default=(), max_length=MOST_WATCHED, description="Raise an alert on this word or query."
    )
    pause: float = Field(
        default=0.5, ge=0.1, le=10, description="Seconds of silence that end a unit."
    )
    patience: float = Field(
        default=25.0, ge=0, le=40, description="How long a doubtful boundary waits, 0 to 40 s."
    )
    close_after: float = Field(
        default=15.0, ge=1, description="Seconds without speech that close a story."
    )
    vad: Literal["silero", "webrtc"] = Field(
        default="silero", description="The voice detector: silero or webrtc."
    )
    recogniser: str | None = Field(
        default=None,
        min_length=1,
        description="A Whisper model on the hub, a folder, or your package.module:factory.",
    )
    proofreader: str | None = Field(
        default=None,
        min_length=1,
        description="XLM-RoBERTa base, which checks recognised words: a hub name, folder or none.",
    )
    remember: float = Field(
        default=24.0,
        ge=0,
        le=48,
        description="Hours of speech whose words are reused if the same audio comes again.",
    )
    device: Literal["cpu", "cuda", "auto"] = Field(default="cpu", description="cpu, cuda or auto.")
    threads: int | None = Field(
        default=None,
        ge=1,
        le=1024,
        description="Recogniser workers. By default, one to a usable CPU.",
    )

    def folders(self) -> dict[str, Path]:
        """Those of DOWNLOADED that name one."""
        named = {key: getattr(self, key) for key in DOWNLOADED}
        return {key: Path(name) for key, name in named.items() if name and Path(name).is_dir()}


class Signal(Validated):
    """What an input cannot say about itself."""

    encoding: str | None = Field(
        default=None, description="The encoding of text input, such as cp932."
    )
    channel: int | None = Field(
        default=None, ge=1, description="Use only this audio channel, counting from 1."
    )
    rate: int | None = Field(
        default=None,
        ge=4000,
        le=768_000,
        description="Read raw PCM (16-bit, mono) at this sample rate.",
    )


class InputOptions(Signal):
    station: str | None = Field(
        default=None, min_length=1, description="The station, if not the one in the file's name."
    )
    aired: str | None = Field(
        default=None,
        description="When the recording began on air; Japan's time unless it has an offset.",
    )
    track: str | None = Field(
        default=None, description="Which audio track (from 1), or input of saved events, to read."
    )
    format: Format | None = Field(
        default=None, description=f"One of {', '.join(get_args(Format))}."
    )


class Access(Validated):
    """Who may connect to the sockets."""

    key: Path | None = Field(
        default=None, description="Your own .key_secret file, from `radioseg keygen`."
    )
    clients: Annotated[tuple[Path, ...], Flag("--client")] = Field(
        default=(), description="An allowed client's .key file, or a folder of them."
    )
    insecure: bool = Field(default=False, description="Serve other machines without keys.")

"""Every setting of the pipeline, with its default and its bounds."""

import difflib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from radioseg_stream.errors import RadiosegError


class Validated(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: dict[str, Any], where: str = "") -> Self:
        """Validate, and name each mistake by its key. Values are never quoted: some are secret."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = []
            for problem in error.errors():
                key = ".".join(map(str, problem["loc"]))
                message = problem["msg"].removeprefix("Value error, ")
                if problem["type"] == "extra_forbidden":
                    near = difflib.get_close_matches(str(problem["loc"][-1]), _keys(), 1)
                    message = "unknown setting" + "".join(f" (did you mean {k}?)" for k in near)
                problems.append(f"{key}: {message}" if key else message)
            raise RadiosegError(where + "; ".join(problems)) from None


def _keys() -> set[str]:
    kinds = Validated.__subclasses__()
    return {key for kind in (*kinds, *Settings.__subclasses__()) for key in kind.model_fields}


class Settings(Validated):
    """docs/reference.md describes each one."""

    model: Path | None = None
    method: Literal["default", "paper"] = "default"
    words: Path | None = None
    watch: tuple[str, ...] = Field(default=(), max_length=1000)
    pause: float = Field(default=0.5, ge=0.1, le=10)
    patience: float = Field(default=25.0, ge=0, le=40)
    close_after: float = Field(default=15.0, ge=1)
    vad: Literal["silero", "webrtc"] = "silero"
    recogniser: str = Field(default="openai/whisper-small", min_length=1)
    device: str = "cpu"
    threads: int | None = Field(default=None, ge=1, le=1024)

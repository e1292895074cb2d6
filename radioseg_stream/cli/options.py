"""Options that several commands share. None means that the default of the setting applies."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from radioseg_stream.outputs.exports import Exports
    from radioseg_stream.settings import Settings
    from radioseg_stream.sources.recordings import InputOptions

Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Model = Annotated[Path | None, Option(help="A topic model made by `radioseg train`.")]
Method = Annotated[str | None, Option(help="default, or paper for that of Suzuki et al.")]
Words = Annotated[Path | None, Option(help="A CSV file of your own words, readings and aliases.")]
Watch = Annotated[list[str] | None, Option(help="Raise an alert on this word. Repeatable.")]
Pause = Annotated[float | None, Option(help="Seconds of silence that end a unit.  [default: 0.5]")]
Patience = Annotated[
    float | None, Option(help="Seconds that a doubtful boundary may wait, 0 to 40.  [default: 25]")
]
CloseAfter = Annotated[
    float | None, Option(help="Seconds without speech that close a story.  [default: 15]")
]
Vad = Annotated[str | None, Option(help="The voice detector: silero (default) or webrtc.")]
Recogniser = Annotated[
    str | None,
    Option(help="A Whisper model on the hub, or a folder.  [default: openai/whisper-small]"),
]
Device = Annotated[str | None, Option(help="Passed to CTranslate2.  [default: cpu]")]
Threads = Annotated[int | None, Option(help="Recogniser workers.  [default: the usable CPUs]")]

Format = Annotated[
    str | None,
    Option(help="audio, pcm, jsonl, labels, julius, phonemes, text, subtitles or whisper."),
]
Encoding = Annotated[str | None, Option(help="The encoding of text input, such as cp932.")]
Channel = Annotated[int | None, Option(help="Use only this audio channel, counting from 1.")]
Rate = Annotated[int | None, Option(help="Read raw PCM (16-bit, mono) at this sample rate.")]

Publish = Annotated[str | None, Option(metavar="ENDPOINT", help="Publish events over ZeroMQ.")]
Key = Annotated[Path | None, Option(help="Your own .key_secret file, from `radioseg keygen`.")]
Clients = Annotated[
    list[Path] | None,
    Option("--client", help="An allowed client's .key file, or a folder of them. Repeatable."),
]
Insecure = Annotated[bool, Option("--insecure", help="Serve other machines without keys.")]

Report = Annotated[Path | None, Option(help="Write an HTML report.")]
Vtt = Annotated[Path | None, Option(help="Write WebVTT chapters.")]
Labels = Annotated[Path | None, Option(help="Write Audacity labels.")]
Chapters = Annotated[Path | None, Option(help="Write Podcasting 2.0 chapters.")]
Csv = Annotated[Path | None, Option(help="Write a table of stories for Excel.")]
Clips = Annotated[Path | None, Option(help="Write an MP3 clip of each story into this folder.")]
Mentions = Annotated[
    list[str] | None, Option(help="Keep only stories in which this word is said. Repeatable.")
]
Topics = Annotated[list[str] | None, Option("--topic", help="Keep only this topic. Repeatable.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that already exist.")]


def given(arguments: Mapping[str, Any], names: Mapping[str, object]) -> dict[str, Any]:
    """Those of a command's arguments that the user set, and that `names` has a use for."""
    unset = (None, False)
    return {k: v for k, v in arguments.items() if k in names and not any(v is u for u in unset)}


def settings(arguments: Mapping[str, Any]) -> "Settings":
    from radioseg_stream.settings import Settings

    return Settings.parse(given(arguments, Settings.model_fields))


def input_options(arguments: Mapping[str, Any]) -> "InputOptions":
    from radioseg_stream.sources.recordings import InputOptions

    return InputOptions.parse(given(arguments, InputOptions.model_fields))


def exports(arguments: Mapping[str, Any]) -> "Exports":
    from radioseg_stream.outputs.exports import Exports

    return Exports(**given(arguments, Exports.__dataclass_fields__), settings=settings(arguments))

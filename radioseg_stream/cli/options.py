"""Makes a command's options from the classes that declare its settings.

A parameter whose type is such a class stands for all its described fields, and receives an
instance. `Only` narrows the fields, and `Given` asks for the values that the user gave instead.
"""

import inspect
import types
import typing
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic.fields import FieldInfo
from typer import Option

from radioseg_stream.settings import Flag, Validated

Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]


class Only:
    def __init__(self, *names: str) -> None:
        self.names = names


class Given:
    def __init__(self, kind: type[Validated]) -> None:
        self.kind = kind


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    parameters: list[inspect.Parameter] = []
    groups: dict[str, tuple[Callable[[dict[str, Any]], object], list[str]]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        hint = parameter.annotation
        kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        given = next((note.kind for note in notes if isinstance(note, Given)), None)
        kind = given or kind
        if not (inspect.isclass(kind) and issubclass(kind, Validated)):
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
            continue
        described = [key for key, field in kind.model_fields.items() if field.description]
        keys = next((list(note.names) for note in notes if isinstance(note, Only)), described)
        groups[name] = (dict if given else kind.parse, keys)
        parameters += [_option(key, kind.model_fields[key]) for key in keys]

    @wraps(command)
    def run(**arguments: Any) -> None:
        for name, (make, keys) in groups.items():
            values = {key: arguments.pop(key) for key in keys}
            arguments[name] = make({k: v for k, v in values.items() if v is not None})
        command(**arguments)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _option(name: str, field: FieldInfo) -> inspect.Parameter:
    """It has no default of its own, so that a file's value stands unless the option is given."""
    kind: Any = field.annotation
    text = field.description
    if get_origin(kind) in (types.UnionType, typing.Union):
        kind = get_args(kind)[0]
    if get_origin(kind) is tuple:
        item = Path if get_args(kind)[0] is Path else str
        kind, text = types.GenericAlias(list, item), f"{text} Repeatable."
    elif kind not in (bool, int, float, Path):
        kind = str
    if field.is_required():
        text = f"{text}  [required]"
    elif field.default_factory is None and field.default:
        text = f"{text}  [default: {field.default}]"
    flags = [note for note in field.metadata if isinstance(note, Flag)]
    option = Option(flags[0] if flags else f"--{name.replace('_', '-')}", help=text)
    hint = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)

"""Version 1 of the read-only API: its routes and its OpenAPI description, from one table."""

import inspect
import json
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from pydantic import TypeAdapter
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from radioseg_stream.console.answers import Answers, File
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, fields_of
from radioseg_stream.settings import Flag, Validated

ROOT = "/api/v1"

_ADDRESSES: dict[str, Callable[[Answers, Any], object]] = {
    "/about": Answers.about,
    "/search": Answers.search,
    "/count": Answers.count,
    "/near": Answers.near,
    "/similar": Answers.similar,
    "/pieces": Answers.pieces,
    "/pieces/{id}": Answers.piece,
    "/pieces/{id}/transcript": Answers.transcript,
    "/pieces/{id}/audio": Answers.piece_audio,
    "/moment": Answers.moment,
    "/alerts": Answers.alerts,
    "/gaps": Answers.gaps,
    "/digest": Answers.digest,
    "/now": Answers.now,
    "/audio": Answers.audio,
}
_SCHEMAS = "#/components/schemas/{model}"
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def routes(answers: Answers) -> list[Route]:
    def route(path: str, method: Callable[[Answers, Any], object]) -> Route:
        kind, _ = _types(method)

        def answer(request: Request) -> Response:
            reply = method(answers, _asked(kind, request))
            return _file(reply) if isinstance(reply, File) else as_json(reply)

        return Route(ROOT + path, answer)

    described = Route(f"{ROOT}/openapi.json", lambda _: as_json(description()))
    return [described, *(route(*each) for each in _ADDRESSES.items())]


def as_json(data: object, status: int = 200) -> Response:
    text = json.dumps(data, default=lambda o: fields_of(o) if isinstance(o, Event) else vars(o))
    return Response(text, status, media_type="application/json")


def _types(method: Callable[[Answers, Any], object]) -> tuple[type[Validated], Any]:
    asked, answered = get_type_hints(method).values()
    return asked, answered


def _parameters(kind: type[Validated]) -> dict[str, str]:
    """The field of each. They are named as the commands' options are."""
    return {
        next((note[2:] for note in field.metadata if isinstance(note, Flag)), key): key
        for key, field in kind.model_fields.items()
    }


def _asked(kind: type[Validated], request: Request) -> Validated:
    keys, values = _parameters(kind), dict(request.path_params)
    for name in request.query_params:
        if name not in keys:
            raise RadiosegError(
                f"there is no parameter {name}; there are {', '.join(keys) or 'none'}"
            )
        given = request.query_params.getlist(name)
        is_list = get_origin(kind.model_fields[keys[name]].annotation) is tuple
        values[keys[name]] = given if is_list or len(given) > 1 else given[0]
    return kind.parse(values)


def _file(file: File) -> Response:
    folder = tempfile.TemporaryDirectory()  # which is also removed if the response is never sent
    path = file.make(scratch := Path(folder.name, "file"))
    # A player asks for it in ranges, and each time it is made anew.
    same = {"etag": f'"{path.stat().st_size}"', "last-modified": "Thu, 01 Jan 1970 00:00:00 GMT"}
    return FileResponse(
        path,
        headers=same | file.headers if path == scratch else None,
        media_type=file.media_type,
        background=BackgroundTask(folder.cleanup),
        filename=file.name,
        content_disposition_type="inline",
    )


@cache
def description() -> dict[str, Any]:
    answered = {path: _types(method)[1] for path, method in _ADDRESSES.items()}
    shapes, shared = TypeAdapter.json_schemas(
        [
            (path, "validation", TypeAdapter(each))
            for path, each in answered.items()
            if each is not File
        ],
        ref_template=_SCHEMAS,
    )

    def operation(path: str, method: Callable[[Answers, Any], object]) -> dict[str, Any]:
        kind, _ = _types(method)
        fields = kind.model_json_schema()
        parameters = [
            {
                "name": name,
                "in": "path" if f"{{{name}}}" in path else "query",
                "required": key in fields.get("required", ()),
                "schema": fields["properties"][key],
            }
            for name, key in _parameters(kind).items()
        ]
        shape = shapes.get((path, "validation"))
        other = "audio/*" if path.endswith("audio") else "text/plain"
        content = {"application/json": {"schema": shape}} if shape else {other: {}}
        refused = {"application/json": {"schema": _ERROR}}
        responses = {
            "200": {"description": "The answer", "content": content},
            "400": {"description": "The question cannot be used", "content": refused},
            "401": {"description": "The password is missing or wrong"},
            "404": {"description": "It is not kept", "content": refused},
        }
        facts = {"operationId": method.__name__, "summary": inspect.getdoc(method)}
        return {"get": facts | {"parameters": parameters, "responses": responses}}

    return {
        "openapi": "3.1.0",
        "info": {"title": "radioseg", "version": "1"},
        "servers": [{"url": "."}],
        "security": [{}, {"password": []}],
        "paths": {path: operation(path, method) for path, method in _ADDRESSES.items()},
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {"password": {"type": "http", "scheme": "basic"}},
        },
    }

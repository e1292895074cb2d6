"""The console's routes, and the server that answers them."""

import json
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from radioseg_stream.console.address import password, require_password
from radioseg_stream.console.guard import Guard
from radioseg_stream.console.now import now
from radioseg_stream.console.views import Asked, NotFoundError, Views
from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.events import HeartbeatEvent
from radioseg_stream.outputs.pages import single_page
from radioseg_stream.store.library import Library
from radioseg_stream.store.pulse import read_pulse
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.transport.endpoints import split_address

Pulse = Callable[[], HeartbeatEvent | None]

_LOOKS = 4  # at the end of the journal in a second, however many pages are open


def _json(data: object, status: int = 200) -> Response:
    return Response(json.dumps(data), status, media_type="application/json")


def _download(content: str | bytes, request: Request, suffix: str, kind: str) -> Response:
    name = "".join(c for c in request.path_params["id"] if c.isascii() and c.isalnum())
    headers = {"Content-Disposition": f'attachment; filename="story-{name}{suffix}"'}
    return Response(content, headers=headers, media_type=kind)


def _application(library: Library, vocabulary: Vocabulary, pulse: Pulse) -> Starlette:
    views = Views(library, vocabulary)
    page = single_page("console", library.path.name, {"live": library.is_journal})

    def route(
        path: str, view: Callable[[Asked], Any], reply: Callable[[Any], Response] = _json
    ) -> Route:
        def answer(request: Request) -> Response:
            with views.turn():
                return reply(view({**request.query_params, **request.path_params}))

        return Route(path, answer)

    @lru_cache(1)
    def latest(_: int) -> str:
        if not library.is_journal:
            raise NotFoundError("only a journal is live")
        return json.dumps(now(library.path, vocabulary, pulse()))

    def live(_: Request) -> Response:
        return Response(latest(int(time.monotonic() * _LOOKS)), media_type="application/json")

    def text(request: Request) -> Response:
        with views.turn():
            return _download(views.text(request.path_params), request, ".txt", "text/plain")

    def clip(request: Request) -> Response:
        with tempfile.TemporaryDirectory() as folder:
            audio = views.clip(request.path_params, Path(folder)).read_bytes()
        return _download(audio, request, ".mp3", "audio/mpeg")

    def refuse(_: Request, error: Exception) -> Response:
        return _json({"error": reason(error)}, 404 if isinstance(error, NotFoundError) else 400)

    asked = (
        views.about,
        views.day,
        views.search,
        views.thread,
        views.digest,
        views.story,
        views.moment,
    )
    routes = [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/api/now", live),
        *(route(f"/api/{view.__name__}", view) for view in asked),
        route("/audio/story/{id}", views.story_audio, FileResponse),
        route("/audio/alert/{id}", views.alert_audio, FileResponse),
        Route("/save/text/{id}", text),
        Route("/save/clip/{id}", clip),
    ]
    return Starlette(routes=routes, exception_handlers={RadiosegError: refuse, OSError: refuse})


@contextmanager
def serving(
    library: Library, vocabulary: Vocabulary, address: str, pulse: Pulse | None = None
) -> Iterator[None]:
    """From a thread of its own. `vocabulary` has the user's own words."""
    try:
        host, port = split_address(address)
        require_password(host)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (ValueError, OSError) as error:
        raise RadiosegError(f"cannot serve the console at {address}: {reason(error)}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    pulse = pulse or (lambda: read_pulse(library.path))
    app = Guard(_application(library, vocabulary, pulse), password())
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="console", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(2)

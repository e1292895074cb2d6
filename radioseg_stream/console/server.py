"""The server of the console's page and of the API."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from radioseg_stream.console import api
from radioseg_stream.console.address import password, require_password
from radioseg_stream.console.answers import Answers, Pulse
from radioseg_stream.console.guard import Guard
from radioseg_stream.errors import NotFoundError, RadiosegError, reason
from radioseg_stream.pages.page import single_page
from radioseg_stream.store.archive import Archive
from radioseg_stream.store.pulse import read_pulse
from radioseg_stream.transport.endpoints import split_address


def _application(archive: Archive, pulse: Pulse | None) -> Starlette:
    (library,) = archive.catalogue.libraries
    answers = Answers(archive, pulse or (lambda: read_pulse(library.path)))
    page = single_page("console", library.path.name, {"live": library.is_journal})

    def refuse(_: Request, error: Exception) -> Response:
        status = 404 if isinstance(error, NotFoundError) else 400
        return api.as_json({"error": reason(error)}, status)

    routes = [Route("/", lambda _: HTMLResponse(page)), *api.routes(answers)]
    return Starlette(routes=routes, exception_handlers={RadiosegError: refuse, OSError: refuse})


@contextmanager
def serving(archive: Archive, address: str, pulse: Pulse | None = None) -> Iterator[None]:
    """From a thread of its own."""
    try:
        host, port = split_address(address)
        require_password(host)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (ValueError, OSError) as error:
        raise RadiosegError(f"cannot serve the console at {address}: {reason(error)}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = Guard(_application(archive, pulse), password())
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

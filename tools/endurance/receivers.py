"""A webhook and a mail server on loopback that can be made to misbehave. The tests share them."""

import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

DROP = 0  # in place of a status: it takes the message, and hangs up without an answer


class Hook:
    """`status` may be a function of the message. It has `messages`, and was sent `requests`."""

    def __init__(self):
        self.status, self.delay, self.headers = 200, 0, {}
        self.messages, self.requests = [], []

    def __call__(self, request):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"] or 0)) or "{}")
        status = self.status(body) if callable(self.status) else self.status
        self.requests.append((time.monotonic(), status, body))
        self.messages += [body] * (status in (200, DROP))
        time.sleep(self.delay)
        if status != DROP:
            request.send_response(status)
            for name, value in self.headers.items():
                request.send_header(name, value)
            request.end_headers()
            request.wfile.write(b"ok")

    @contextmanager
    def serving(self, tls=None):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(request):
                with suppress(OSError, ValueError):  # the sender was killed
                    self(request)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            self.port = server.server_port
            self.address = f"json{'s' * bool(tls)}://127.0.0.1:{self.port}/s3cret"
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()


class Mailbox:
    """People are named without their domain. `answers` says how some of them are turned down."""

    def __init__(self, port):
        self.port, self.answers = port, {}
        self.mails, self.asked = defaultdict(list), defaultdict(int)
        self.times = defaultdict(list)  # at which each of those mails came

    def address(self, *people):
        to = ",".join(f"{person}@example.org" for person in people)
        return f"mailto://127.0.0.1:{self.port}?from=radio@example.org&to={to}"

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.asked[person := address.partition("@")[0]] += 1
        if answer := self.answers.get(person):
            return answer
        envelope.rcpt_tos.append(person)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        for person in envelope.rcpt_tos:
            self.mails[person].append(message_from_bytes(envelope.content, policy=policy.default))
            self.times[person].append(time.monotonic())
        return "250 OK"

    @contextmanager
    def serving(self, **options):
        server = Controller(self, hostname="127.0.0.1", port=self.port, **options)
        server.start()
        try:
            yield self
        finally:
            server.stop()

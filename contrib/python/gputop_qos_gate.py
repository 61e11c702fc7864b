# SPDX-License-Identifier: MIT
"""Tells gputop-qos when the online service has requests in flight; see gputop-qos-gate(7).

For vLLM, put this file on PYTHONPATH and add:

    --middleware gputop_qos_gate.GateMiddleware

For any other ASGI application, `app = GateMiddleware(app)`. By hand:

    gate = Gate()
    with gate.request() as request:
        for token in generate():
            send(token)
            request.token()

No call waits for gputop-qos or raises an error on its account. While it is absent, requests go
unreported, and each new one tries to connect. Threads may share a Gate, and the child of a fork
makes a connection of its own. Needs Python 3.8 and nothing else.
"""
from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import socket
import threading
import weakref
from typing import Any, Awaitable, Callable, Iterable, MutableMapping

__all__ = ["DEFAULT_PATH", "IGNORED_PATHS", "Gate", "GateMiddleware", "Request"]

DEFAULT_PATH = "/run/gputop-qos/gate.sock"
# These paths serve monitoring and discovery, which do no work on the GPU.
IGNORED_PATHS = ("/metrics", "/health", "/healthz", "/livez", "/readyz", "/ping", "/load",
                 "/version", "/v1/models")

_MAX_UNSENT_BYTES = 256 * 1024
_RENEWAL_SECONDS = 20.0

_Message = MutableMapping[str, Any]
_Receive = Callable[[], Awaitable[_Message]]
_Send = Callable[[_Message], Awaitable[None]]
_Application = Callable[[_Message, _Receive, _Send], Awaitable[None]]


class _Connection:
    """One socket and the requests that belong to it. Its Gate does the locking."""

    def __init__(self, path: str) -> None:
        self.is_open = True
        self.in_flight = 0
        self._unsent = bytearray()
        self._is_sending = False
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self.release = weakref.finalize(self, self._socket.close)
        self._socket.setblocking(False)
        self._socket.connect(path)

    def send(self, line: bytes) -> None:
        self._unsent += line
        # A finalizer or a signal handler can end a request in the middle of this very call.
        if self._is_sending:
            return
        self._is_sending = True
        try:
            while self._unsent:
                sent = self._socket.send(bytes(self._unsent[:4096]), socket.MSG_NOSIGNAL)
                del self._unsent[:sent]
        except BlockingIOError:
            # With nothing in flight, no later call would send the buffered "end", and offline work
            # would stay held. Closing the connection ends its requests instead.
            if not self.in_flight or len(self._unsent) > _MAX_UNSENT_BYTES:
                self.hang_up()
        except OSError:
            self.hang_up()
        finally:
            self._is_sending = False

    def hang_up(self) -> None:
        """Ends all its requests by shutting the socket down, which works even when it is full."""
        self.is_open = False
        self._unsent.clear()
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def is_unread(self) -> bool:
        """Returns whether gputop-qos has yet to read this connection to its end."""
        try:
            self._socket.recv(4096)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False


class Gate:
    """A connection to the gate at `path`, $GPUTOP_QOS_GATE or DEFAULT_PATH."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = os.fspath(path or os.environ.get("GPUTOP_QOS_GATE") or DEFAULT_PATH)
        self._lock = threading.RLock()
        self._ids = itertools.count(1)
        self._connection: _Connection | None = None
        _GATES.add(self)
        self._connect()

    def request(self) -> Request:
        """Begins a request. Use it in a `with` or `async with` statement, or call its end()."""
        with self._lock:
            number = next(self._ids)
            # The first try may only discover that gputop-qos has restarted.
            for _ in range(2):
                connection = self._connect()
                if connection is None:
                    break
                connection.in_flight += 1
                connection.send(b"begin %d\n" % number)
                if connection.is_open:
                    break
            return Request(self, connection, number)

    def close(self) -> None:
        """Ends what is in flight, and releases the socket. A later request connects again."""
        with self._lock:
            if self._connection:
                self._connection.hang_up()
            self._disconnect()

    def _connect(self) -> _Connection | None:
        if self._connection and self._connection.is_open:
            return self._connection
        # New connections would only pile up in front of a gputop-qos that is stopped.
        if self._connection and self._connection.is_unread():
            return None
        self._disconnect()
        with contextlib.suppress(OSError, ValueError):
            self._connection = _Connection(self.path)
        return self._connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.is_open = False
            with contextlib.suppress(OSError):
                connection.release()

    def _reset_after_fork(self) -> None:
        """Runs in the child of a fork, where a thread that no longer exists may hold the lock."""
        self._lock = threading.RLock()
        self._disconnect()


class Request:
    """One request in flight, from Gate.request()."""

    def __init__(self, gate: Gate, connection: _Connection | None, number: int) -> None:
        self._gate, self._connection, self._number = gate, connection, number
        self._has_token = False

    def first(self) -> None:
        """Reports that the first token was sent. Only the first call counts."""
        if not self._has_token:
            self.token()

    def token(self) -> None:
        """Reports that a token was sent, whether the first or a later one."""
        self._report(b"token" if self._has_token else b"first")
        self._has_token = True

    def renew(self) -> None:
        """Keeps a silent request in flight. Otherwise it lapses 60 s after the last call."""
        self._report(b"begin")

    def end(self) -> None:
        """Reports that the request has ended. Only the first call counts."""
        with self._gate._lock:
            connection, self._connection = self._connection, None
            if connection and connection.is_open:
                connection.in_flight -= 1
                connection.send(b"end %d\n" % self._number)

    def _report(self, verb: bytes) -> None:
        with self._gate._lock:
            if self._connection and self._connection.is_open:
                self._connection.send(b"%b %d\n" % (verb, self._number))

    def __enter__(self) -> Request:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    async def __aenter__(self) -> Request:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.end()


class _Reply:
    """Passes a reply on, and reports what it shows of the request's progress."""

    def __init__(self, request: Request, send: _Send) -> None:
        self._request, self._send = request, send
        self._may_stream = self._has_events = self._has_streamed = False
        self._renewal: asyncio.TimerHandle | None = None
        self._schedule_renewal()

    async def send(self, message: _Message) -> None:
        if message["type"] == "http.response.start":
            # The headers may be an iterator, and the server must still be able to read them.
            message = {**message, "headers": list(message.get("headers", ()))}
            self._inspect_headers(message)
        await self._send(message)
        if message["type"] == "http.response.body":
            self._report_tokens(bytes(message.get("body", b"")), message.get("more_body", False))

    def end(self) -> None:
        if self._renewal:
            self._renewal.cancel()
        self._request.end()

    def _inspect_headers(self, message: _Message) -> None:
        headers = {bytes(name).lower(): value for name, value in message["headers"]}
        # Other middleware can split a complete reply into pieces. A stream has no Content-Length.
        self._may_stream = message["status"] < 300 and b"content-length" not in headers
        self._has_events = b"text/event-stream" in headers.get(b"content-type", b"")

    def _report_tokens(self, body: bytes, has_more: bool) -> None:
        self._has_streamed |= has_more and self._may_stream
        if self._has_streamed:
            for _ in range(_count_events(body) if self._has_events else bool(body)):
                self._request.token()
        # Background tasks run on after the reply, and are no part of its latency.
        if not has_more:
            self.end()

    def _schedule_renewal(self) -> None:
        with contextlib.suppress(RuntimeError):  # a server that does not run on asyncio
            self._renewal = asyncio.get_running_loop().call_later(_RENEWAL_SECONDS, self._renew)

    def _renew(self) -> None:
        self._request.renew()
        self._schedule_renewal()


def _count_events(body: bytes) -> int:
    """Counts server-sent events, except keep-alive comments and OpenAI's final [DONE]."""
    return sum(line.startswith(b"data:") and line[5:].strip() != b"[DONE]"
               for line in body.splitlines())


class GateMiddleware:
    """ASGI middleware that reports each HTTP request, and the tokens of streamed replies.

    Each server-sent event counts as a token, and in any other stream each piece. HEAD, OPTIONS,
    WebSockets, and the paths in `ignore` with all below them are left alone.
    """

    def __init__(self, app: _Application, gate: Gate | None = None,
                 ignore: Iterable[str] = IGNORED_PATHS) -> None:
        self.app = app
        self.gate = gate or Gate()
        self._ignored = tuple(path.rstrip("/") + "/" for path in ignore)

    async def __call__(self, scope: _Message, receive: _Receive, send: _Send) -> None:
        if not self._is_work(scope):
            await self.app(scope, receive, send)
            return
        reply = _Reply(self.gate.request(), send)
        try:
            await self.app(scope, receive, reply.send)
        finally:
            reply.end()

    def _is_work(self, scope: _Message) -> bool:
        if scope["type"] != "http" or scope.get("method") in ("HEAD", "OPTIONS"):
            return False
        path, root = scope.get("path", "") + "/", scope.get("root_path", "").rstrip("/")
        # Servers differ in whether the path includes the root.
        below_root = path[len(root):] if path.startswith(root) else path
        return not (path.startswith(self._ignored) or below_root.startswith(self._ignored))


def _after_fork() -> None:
    for gate in _GATES:
        gate._reset_after_fork()


_GATES: weakref.WeakSet[Gate] = weakref.WeakSet()
os.register_at_fork(after_in_child=_after_fork)

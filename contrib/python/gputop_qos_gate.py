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
import json
import os
import re
import socket
import threading
import weakref
from typing import Any, Awaitable, Callable, Iterable, MutableMapping

__all__ = ["DEFAULT_PATH", "IGNORED_PATHS", "Gate", "GateMiddleware", "Request"]

DEFAULT_PATH = "/run/gputop-qos/gate.sock"
# These paths serve monitoring, discovery, caches and tokenising, which are no work of the model's.
IGNORED_PATHS = (
    "/metrics", "/health", "/healthz", "/livez", "/readyz", "/ping", "/load", "/version",
    "/v1/models", "/ready", "/health_generate", "/v1/loads", "/get_load", "/server_info",
    "/get_server_info", "/model_info", "/get_model_info", "/is_sleeping", "/is_paused",
    "/is_scaling_elastic_ep", "/api/tags", "/api/show", "/openapi.json",
    "/favicon.ico", "/tokenize", "/detokenize", "/v1/tokenize", "/v1/detokenize", "/tokenizer_info",
    "/v1/messages/count_tokens", "/v1/chat/completions/render", "/v1/completions/render",
    "/hicache", "/get_hicache_l3_cache_layout", "/list_external_corpora", "/flush_cache")

_MAX_UNSENT_BYTES = 256 * 1024
_RENEWAL_SECONDS = 20.0
_MAX_LINE_BYTES = 4 * 1024 * 1024
_MAX_BODILESS_ROUTES = 256
# A router has this long to refuse a path, which Starlette does on another thread.
_ROUTING_SECONDS = 0.05

# These paths poll or cancel a response that another request began.
_STORED_RESPONSE = re.compile(r"/v1/responses/resp[^/]*/(cancel/)?")
# These APIs stream a reply only if the body asks for that. Inside a JSON string the quotes would be
# escaped, so a prompt cannot match.
_OPTIONALLY_STREAMED = ("/completions", "/responses", "/messages", "/generate")
_ASKS_FOR_STREAM = re.compile(rb'"stream"\s*:\s*(?!false|null)\S')
_BODY_OVERLAP_BYTES = 64
# These statuses end a request on which the model may have worked: a timeout and a disconnect.
_LATE_REFUSALS = (408, 499)
# SGLang's /generate repeats all its output in every event, so only the two ends of one are read.
_GENERATE_STARTS = (b'{"text":', b'{"output_ids":')
_GENERATE_INDEX = re.compile(rb'"index": ?(\d+)}$')
_TOKENLESS_TYPES = frozenset(("message_start", "message_delta", "message_stop", "ping", "error",
                              "content_block_start", "content_block_stop"))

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

    def whole(self) -> None:
        """Reports that the reply will not be streamed, so that no first token is waited for."""
        self._report(b"whole")

    def discard(self) -> None:
        """Reports that the request was refused, so that its end() leaves no latency."""
        self._report(b"discard")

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


def _has_output(delta: object, *labels: str) -> bool:
    """Returns whether a delta holds anything besides the fields that only label it."""
    if not isinstance(delta, dict):
        return bool(delta)
    for name, value in delta.items():
        if value and name not in labels:
            return True
    return False


def _read_index(item: dict[str, Any]) -> int:
    index = item.get("index")
    return index if isinstance(index, int) else 0


def _find_advanced_choices(data: bytes) -> list[int]:
    """Returns the index of each choice to which the data of an event adds a token.

    Data of an unknown form counts as a token of choice 0.
    """
    if not data.startswith(b"{"):
        return [] if data == b"[DONE]" else [0]
    if data.startswith(_GENERATE_STARTS):
        index = _GENERATE_INDEX.search(data[-32:])
        return [int(index[1]) if index else 0]
    try:
        event = json.loads(data.decode())
    except (ValueError, RecursionError):
        return [0]
    choices, kind = event.get("choices"), event.get("type")
    if isinstance(choices, list):
        return [_read_index(choice) for choice in choices if isinstance(choice, dict)
                and (_has_output(choice.get("delta"), "role") or choice.get("text")
                     or choice.get("token_ids"))]
    if isinstance(kind, str):
        # The blocks of these two APIs follow one another, so their indices are not choices.
        if kind.startswith("response."):
            return [0] if kind.endswith(".delta") and event.get("delta") else []
        if kind == "content_block_delta":
            return [0] if _has_output(event.get("delta"), "type", "signature") else []
        if kind in _TOKENLESS_TYPES:
            return []
    # An index in an unknown form may number the tokens, as TGI's does.
    return [] if event.get("error") else [_read_index(event) if "meta_info" in event else 0]


class _StepCounter:
    """Counts the steps of generation in a stream of server-sent events.

    One step adds a token to every choice, so the count follows the choice that is furthest ahead.
    """

    def __init__(self) -> None:
        self._steps = 0
        self._steps_of_choice: dict[int, int] = {}
        self._unfinished = bytearray()
        self._is_overlong = False

    def count_new_steps(self, piece: bytes, has_more: bool) -> int:
        before, skips_data = self._steps, False
        for line in self._take_lines(piece if has_more else piece + b"\n"):
            if not line:
                skips_data = False
            elif line.startswith(b"event:"):
                skips_data = line[6:].strip() in (b"ping", b"error")
            elif line.startswith(b"data:") and not skips_data:
                # Further lines of data belong to the same event.
                skips_data = True
                for index in _find_advanced_choices(line[5:].strip()):
                    self._advance_choice(index)
        return self._steps - before

    def _advance_choice(self, index: int) -> None:
        # A prompt that had to wait for its turn joins at the current step.
        steps = self._steps_of_choice.get(index, max(self._steps - 1, 0)) + 1
        self._steps_of_choice[index] = steps
        if steps > self._steps:
            self._steps = steps

    def _take_lines(self, piece: bytes) -> list[bytes]:
        """Returns the lines that this piece completes, and keeps the rest for the next piece."""
        lines = piece.splitlines()
        rest = lines.pop() if lines and not piece.endswith((b"\n", b"\r")) else b""
        if lines and (self._unfinished or self._is_overlong):
            lines[0] = b":" if self._is_overlong else bytes(self._unfinished) + lines[0]
            self._unfinished.clear()
            self._is_overlong = False
        if rest:
            self._unfinished += rest
            if len(self._unfinished) > _MAX_LINE_BYTES:
                self._unfinished.clear()
                self._is_overlong = True
        return lines


class _Exchange:
    """Passes a request and its reply on, and reports what they show of the request's progress.

    A "begin" costs the GPU two toggles. It is therefore sent once the application accepts the
    request: when it reads the body, starts a reply other than a refusal, or stays busy.
    """

    def __init__(self, gate: Gate, receive: _Receive, send: _Send, path: str) -> None:
        self.was_served_unread = False
        self._gate, self._receive, self._send = gate, receive, send
        self._request: Request | None = None
        self._counter: _StepCounter | None = None
        self._is_undecided = True
        self._has_read = self._may_stream = self._has_streamed = False
        self._timer: asyncio.Handle | None = None
        self._may_be_whole = path.rstrip("/").endswith(_OPTIONALLY_STREAMED)
        self._body_tail = b""

    def begin(self) -> None:
        """Reports the request, unless it was reported or refused before."""
        if self._is_undecided:
            self._is_undecided = False
            self._cancel_timer()
            self._request = self._gate.request()
            self._schedule_renewal(self._request)

    def begin_unless_refused(self) -> None:
        try:
            self._timer = asyncio.get_running_loop().call_later(_ROUTING_SECONDS, self.begin)
        except RuntimeError:  # a server that does not run on asyncio
            self.begin()

    async def receive(self) -> _Message:
        message = await self._receive()
        # Other middleware also receives, to watch for a disconnect, even while it sends a 404.
        if message.get("body"):
            self._has_read = True
            self.begin()
        if self._may_be_whole and self._has_read and message["type"] == "http.request":
            self._inspect_body(bytes(message.get("body") or b""), message.get("more_body", False))
        return message

    async def send(self, message: _Message) -> None:
        if message["type"] == "http.response.start":
            # The headers may be an iterator, and the server must still be able to read them.
            message = {**message, "headers": list(message.get("headers", ()))}
            self._inspect_start(message)
        await self._send(message)
        if message["type"] == "http.response.body" and self._request:
            has_more = message.get("more_body", False)
            for _ in range(self._count_tokens(message.get("body") or b"", has_more)):
                self._request.token()
            # Background tasks run on after the reply, and are no part of its latency.
            if not has_more:
                self.end()

    def end(self) -> None:
        self._is_undecided = False
        self._cancel_timer()
        if self._request:
            self._request.end()

    def _inspect_body(self, piece: bytes, has_more: bool) -> None:
        text = self._body_tail + piece
        # The end of a piece may be the start of "false", so it is judged with the next piece.
        asked = _ASKS_FOR_STREAM.search(text)
        if asked and (not has_more or asked.end() + len(b"alse") <= len(text)):
            self._may_be_whole = False
        elif not has_more and self._request:
            self._may_be_whole = False
            self._request.whole()
        self._body_tail = text[-_BODY_OVERLAP_BYTES:]

    def _inspect_start(self, message: _Message) -> None:
        status = message["status"]
        if 300 <= status < 500 and (self._is_undecided or status not in _LATE_REFUSALS):
            if self._request:
                self._request.discard()
            self.end()
            return
        self.begin()
        self.was_served_unread = status < 300 and not self._has_read
        headers = {bytes(name).lower(): value for name, value in message["headers"]}
        # Other middleware can split a complete reply into pieces. A stream has no Content-Length.
        self._may_stream = status < 300 and b"content-length" not in headers
        if b"text/event-stream" in headers.get(b"content-type", b""):
            self._counter = _StepCounter()

    def _count_tokens(self, body: bytes, has_more: bool) -> int:
        self._has_streamed |= has_more and self._may_stream
        if not self._has_streamed:
            return 0
        return self._counter.count_new_steps(bytes(body), has_more) if self._counter else bool(body)

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _schedule_renewal(self, request: Request) -> None:
        with contextlib.suppress(RuntimeError):  # a server that does not run on asyncio
            self._timer = asyncio.get_running_loop().call_later(_RENEWAL_SECONDS, self._renew,
                                                                request)

    def _renew(self, request: Request) -> None:
        request.renew()
        self._schedule_renewal(request)


class GateMiddleware:
    """ASGI middleware that reports each HTTP request, and the tokens of streamed replies.

    A server-sent event counts as a token if it carries output, and the choices of one reply count
    once for each step. In any other stream each piece counts. HEAD, OPTIONS, WebSockets, requests
    that are refused unread, and the paths in `ignore` with all below them are left alone. A request
    that is refused after its body was read leaves no latency.
    """

    def __init__(self, app: _Application, gate: Gate | None = None,
                 ignore: Iterable[str] = IGNORED_PATHS) -> None:
        self.app = app
        self.gate = gate or Gate()
        self._ignored = tuple(path.rstrip("/") + "/" for path in ignore)
        self._bodiless_routes: set[tuple[str, str]] = set()

    async def __call__(self, scope: _Message, receive: _Receive, send: _Send) -> None:
        if not self._is_work(scope):
            await self.app(scope, receive, send)
            return
        # The later parts of a path may be parameters, which differ in every request.
        route = scope.get("method", ""), scope.get("path", "").lstrip("/").partition("/")[0]
        exchange = _Exchange(self.gate, receive, send, scope.get("path", ""))
        # A handler that reads no body gives no sign that it has started, and may block the loop.
        if route in self._bodiless_routes:
            exchange.begin()
        else:
            exchange.begin_unless_refused()
        try:
            await self.app(scope, exchange.receive, exchange.send)
        except Exception:
            exchange.begin()
            raise
        finally:
            exchange.end()
            if exchange.was_served_unread:
                self._remember_bodiless_route(route)

    def _remember_bodiless_route(self, route: tuple[str, str]) -> None:
        if len(self._bodiless_routes) >= _MAX_BODILESS_ROUTES:
            self._bodiless_routes.clear()
        self._bodiless_routes.add(route)

    def _is_work(self, scope: _Message) -> bool:
        if scope["type"] != "http" or scope.get("method") in ("HEAD", "OPTIONS"):
            return False
        path, root = scope.get("path", "") + "/", scope.get("root_path", "").rstrip("/")
        # Servers differ in whether the path includes the root.
        below_root = path[len(root):] if path.startswith(root + "/") else path
        # Load balancers poll the front page.
        if below_root in ("/", "//") and scope.get("method") == "GET":
            if not scope.get("query_string"):
                return False
        return not (path.startswith(self._ignored) or below_root.startswith(self._ignored)
                    or _STORED_RESPONSE.fullmatch(below_root))


def _after_fork() -> None:
    for gate in _GATES:
        gate._reset_after_fork()


_GATES: weakref.WeakSet[Gate] = weakref.WeakSet()
os.register_at_fork(after_in_child=_after_fork)

"""Checks which requests and tokens the Python middleware reports, line by line, under uvicorn."""
import asyncio
import importlib
import json
import random
import re
import socket
import sys
import unittest.mock
import urllib.error
import urllib.request

import pytest

from support.paths import TOP
from support.waiting import DEADLINE

from .test_gate_clients import environment

DONE = "data: [DONE]\n\n"


def event(**data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def chat(index=0, **delta):
    return event(choices=[{"index": index, "delta": delta, "finish_reason": None}])


def block(index, **delta):
    return event(type="content_block_delta", index=index, delta=delta)


# Each stream has the shape that vLLM or SGLang gives it, and is followed by its number of steps.
STREAMS = {
    "role": ([chat(role="assistant", content="", reasoning_content=None)], 0),
    "chat": ([chat(role="assistant", content=""), chat(reasoning="a"), chat(content="b"),
              chat(tool_calls=[{"index": 3, "function": {"arguments": "{"}}]), chat(content=""),
              event(choices=[], usage={"total_tokens": 9}), DONE], 3),
    "role with text": ([chat(role="assistant", content="a")], 1),
    "four choices": ([chat(index, content="a") for index in [0, 1, 2, 3, 3, 1, 0, 2] * 2], 4),
    "a choice ends early": ([chat(index, content="a") for index in (0, 1, 1, 1)], 3),
    "a prompt waits": ([chat(index, content="a") for index in (0, 0, 0, 1, 1, 1)], 5),
    "two prompts": ([event(choices=[{"index": index, "text": "a"}]) for index in (0, 1) * 3], 3),
    "token IDs": ([event(choices=[{"index": 0, "token_ids": ids}]) for ids in ([], [0], [7])], 2),
    "responses": ([event(type="response.created"), event(type="response.in_progress"),
                   event(type="response.output_item.added"),
                   event(type="response.reasoning_text.delta", delta="a"),
                   event(type="response.output_text.delta", delta=""),
                   event(type="response.output_text.delta", delta="b"),
                   event(type="response.output_text.done", text="b"),
                   event(type="response.completed")], 2),
    "messages": ([event(type="message_start"), event(type="ping"),
                  event(type="content_block_start"), block(0, type="thinking_delta", thinking="a"),
                  block(0, type="signature_delta", signature="f"), event(type="content_block_stop"),
                  block(1, type="text_delta", text="b"),
                  event(type="message_delta", delta={"stop_reason": "end_turn"}),
                  event(type="message_stop")], 2),
    "generate": ([event(text="a", meta_info={}, index=index) for index in (0, 1) * 3] + [DONE], 3),
    "generate, reordered": ([event(index=index, meta_info={}) for index in (0, 1) * 3], 3),
    "numbered tokens": ([event(index=index, token={"text": "a"}) for index in range(3)], 3),
    "error": ([event(error={"message": "too long"}), DONE], 0),
    "text about events": ([chat(content='data: {"type": "ping", "index": 1}\n\n')] * 2, 2),
    "plain events": (["event: ping\r\ndata: 1\r\n\r\n", "data: a\r\ndata: b\r\n\r\n", "data:c"], 2),
    "odd forms": (["data: {\xff\n\n", 'data: {"a":' + "[" * 100000 + "\n\n", event(choices=7),
                   event(type=[]), event(choices=[1, {"index": [], "delta": "a"}])], 5),
    "overlong line": (["data: " + "a" * 2**22, "data: a\n\n", chat(content="a")], 1),
}


class Server:
    """programs/gated_app under uvicorn, with this test in the place of the gate."""

    def __init__(self, host, listener, path):
        process = host.start(sys.executable, "-m", "uvicorn", "gated_app:app", "--port", 0,
                             env=environment(path))
        self._url = process.wait_for(re.compile(r"http://127\.0\.0\.1:\d+"))[0]
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.ask("/health")
        with listener.accept()[0] as connection:
            connection.settimeout(DEADLINE)
            self.lines = connection.makefile("r")

    def ask(self, path, body=None):
        try:
            reply = self._opener.open(self._url + path, body, DEADLINE)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read()

    def replay(self, pieces):
        """Has the pieces streamed back, and returns the verbs that the gate got up to an end."""
        reply = self.ask("/v1/replay", json.dumps(pieces).encode())
        assert reply == (200, "".join(pieces).encode("latin-1"))
        return self.read_verbs()

    def read_verbs(self):
        verbs = []
        while "end" not in verbs:
            verbs.append(self.lines.readline().split()[0])
        return verbs


@pytest.fixture
def server(host):
    path = f"{host.new_folder()}/gate.sock"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.settimeout(DEADLINE)
        listener.bind(path)
        listener.listen()
        started = Server(host, listener, path)
        with started.lines:
            yield started


def list_verbs(steps):
    return ["begin", *["first"][:steps], *["token"] * (steps - 1), "end"]


def test_each_step_with_output_is_one_token(server):
    assert ({name: server.replay(pieces) for name, (pieces, _) in STREAMS.items()}
            == {name: list_verbs(steps) for name, (_, steps) in STREAMS.items()})


def test_the_count_does_not_depend_on_where_a_stream_is_cut(server):
    chance = random.Random(1)
    for name in "chat", "four choices", "responses", "messages", "generate":
        pieces, steps = STREAMS[name]
        for ending in "\n", "\r\n", "\r":
            text = "".join(pieces).replace("\n", ending)
            for count in 0, 5, 100:
                cuts = [0, *sorted(chance.sample(range(len(text)), count)), len(text)]
                cut = [text[start:end] for start, end in zip(cuts, cuts[1:])]
                assert server.replay(cut) == list_verbs(steps), cut


def test_polls_tokenising_and_unknown_paths_are_not_requests(server):
    for path in ("/", "/v1/loads", "/get_server_info", "/model_info", "/is_sleeping",
                 "/v1/responses/resp_1"):
        assert server.ask(path) == (200, b"whole")
    for path in "/tokenize", "/v1/messages/count_tokens", "/v1/responses/resp_1/cancel":
        assert server.ask(path, b"{}") == (200, b"whole")
    assert [server.ask(*asked)[0] for asked in
            (["/missing"], ["/missing"], ["/v1/missing", b"{}"], ["/v1/replay"])
            ] == [404, 404, 404, 405]
    assert server.replay([chat(content="a")]) == list_verbs(1)

    server.ask("/?prompt=a")
    assert [server.lines.readline() for _ in range(2)] == ["begin 2\n", "end 2\n"]


def test_whole_replies_and_late_refusals_are_reported_as_such(server):
    def verbs(**body):
        server.ask("/v1/completions", json.dumps(body).encode())
        return server.read_verbs()

    assert verbs(prompt="a", stream=True) == list_verbs(1)
    assert verbs(prompt="a" * 500000, stream=True) == list_verbs(1)
    for body in {}, {"stream": False}, {"stream": None}, {"prompt": '"stream": true'}:
        assert verbs(**body) == ["begin", "whole", "end"]
    assert verbs(model="unknown", stream=True) == ["begin", "discard", "end"]


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(TOP / "contrib/python")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return importlib.import_module("gputop_qos_gate")


@pytest.mark.parametrize("value", ["true", "false"])
def test_a_body_is_understood_wherever_it_is_cut(module, value):
    body = f'{{"prompt": "a", "stream" : {value}}}'.encode()

    async def app(scope, receive, send):
        while (await receive())["more_body"]:
            pass

    async def give_piece():
        return {"type": "http.request", "body": pieces.pop(0), "more_body": bool(pieces)}

    for cut in range(1, len(body) + 1):
        pieces, gate = [body[:cut], body[cut:]], unittest.mock.Mock()
        scope = {"type": "http", "method": "POST", "path": "/generate"}
        asyncio.run(module.GateMiddleware(app, gate)(scope, give_piece, None))
        assert gate.request().whole.call_count == (value == "false"), cut


def test_a_request_is_in_flight_before_a_handler_blocks_the_loop(host, module):
    path, heard = f"{host.new_folder()}/gate.sock", []

    async def discard(*message):
        pass

    async def give_body():
        return {"type": "http.request", "body": b"{}"}

    async def app(scope, receive, send):
        if scope["method"] == "POST":
            await receive()
        heard.append(connection.recv(4096).splitlines()[-1])
        await send({"type": "http.response.start", "status": 200})

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        middleware = module.GateMiddleware(app, module.Gate(path))
        with listener.accept()[0] as connection:
            connection.settimeout(DEADLINE)
            for number, method in enumerate(("POST", "GET", "GET")):
                scope = {"type": "http", "method": method, "path": f"/predict/{number}"}
                asyncio.run(middleware(scope, give_body, discard))
            middleware.gate.close()
    # The first GET might yet have been a 404.
    assert heard == [b"begin 1", b"end 1", b"begin 3"]

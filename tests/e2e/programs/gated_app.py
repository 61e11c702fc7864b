"""An ASGI application that stands in for vLLM's server in the tests of the gate's clients.

It adds the gate's middleware in the same way as vLLM's --middleware option.
"""
import asyncio
import importlib

from starlette.applications import Starlette
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.responses import PlainTextResponse, StreamingResponse
from starlette.routing import Route


async def plain(request):
    return PlainTextResponse("whole")


async def chat(request):
    async def events():
        yield ": keep-alive\n\n"
        for number in range(int(request.query_params["tokens"])):
            yield f"data: {number}\n\n"
        if "hang" in request.query_params:
            await asyncio.Event().wait()
        yield "data: [DONE]\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")


async def replay(request):
    """Streams the pieces that the request lists."""
    async def pieces(texts):
        for text in texts:
            yield text.encode("latin-1")

    return StreamingResponse(pieces(await request.json()), media_type="text/event-stream")


async def complete(request):
    """Answers as vLLM does: an unknown model is a 404, and a stream must be asked for."""
    asked = await request.json()
    if asked.get("model") == "unknown":
        return PlainTextResponse("no such model", 404)
    if asked.get("stream"):
        return StreamingResponse(iter(["data: a\n\n"]), media_type="text/event-stream")
    return PlainTextResponse("whole")


async def broken(request):
    raise RuntimeError("the engine died")


class SplitReplies(BaseHTTPMiddleware):
    """Forwards even a complete reply in pieces, except below /v1/, which is served as vLLM does."""

    async def __call__(self, scope, receive, send):
        serve = self.app if scope.get("path", "").startswith("/v1/") else super().__call__
        await serve(scope, receive, send)

    async def dispatch(self, request, call_next):
        return await call_next(request)


IDLE_PATHS = ("/", "/v1/loads", "/get_server_info", "/model_info", "/is_sleeping", "/tokenize",
              "/v1/messages/count_tokens", "/v1/responses/{id}", "/v1/responses/{id}/cancel")
app = Starlette(routes=[Route("/metrics", plain), Route("/health", plain), Route("/plain", plain),
                        Route("/chat", chat), Route("/broken", broken),
                        Route("/v1/replay", replay, methods=["POST"]),
                        Route("/v1/completions", complete, methods=["POST"]),
                        *(Route(path, plain, methods=["GET", "POST"]) for path in IDLE_PATHS)])
# The pieces of a complete reply must not count as tokens.
app.add_middleware(SplitReplies)
gate_module = importlib.import_module("gputop_qos_gate")
# A busy machine must not turn a slow 404 into a request.
gate_module._ROUTING_SECONDS = 60
app.add_middleware(gate_module.GateMiddleware)

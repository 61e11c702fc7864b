"""An ASGI application that stands in for vLLM's server in test_gate_clients.py.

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


async def broken(request):
    raise RuntimeError("the engine died")


async def pass_on(request, call_next):
    return await call_next(request)


app = Starlette(routes=[Route("/metrics", plain), Route("/health", plain), Route("/plain", plain),
                        Route("/chat", chat), Route("/broken", broken)])
# BaseHTTPMiddleware forwards even a complete reply in pieces, which must not count as tokens.
app.add_middleware(BaseHTTPMiddleware, dispatch=pass_on)
app.add_middleware(importlib.import_module("gputop_qos_gate").GateMiddleware)

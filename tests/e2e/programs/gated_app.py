"""A stand-in for vLLM's server, with the middleware added as its --middleware does."""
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
# This kind sends even a finished reply on in pieces.
app.add_middleware(BaseHTTPMiddleware, dispatch=pass_on)
app.add_middleware(importlib.import_module("gputop_qos_gate").GateMiddleware)

"""The server. It listens only on this computer, and answers only its own pages."""

import mimetypes
import socket
import webbrowser
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from ethotrace.errors import InputError, readable
from ethotrace.study.settings import explain
from ethotrace.web import (
    arenas,
    design,
    ethogram,
    events,
    labels,
    outlines,
    overview,
    paths,
    pointing,
    settings,
    starting,
    undoing,
)
from ethotrace.web.session import Session

USUAL_PORT = 8765  # the same each time, so that a page left open finds a restarted server
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
_RESULTS_POLICY = "default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'"


def create_app(folder: Path | None, port: int) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.session = Session.of(folder)
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        host, headers = request.headers.get("host"), request.headers
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and request.url.path != "/"
        if host not in hosts or headers.get("origin", f"http://{host}") != f"http://{host}" or foreign:
            return JSONResponse({"text": "This server answers only its own pages."}, 403)
        if request.query_params.get("study", app.state.session.id) != app.state.session.id:
            return JSONResponse({"text": "Another study is open at this address."}, 409)
        response = await answer(request)
        response.headers["content-security-policy"] = (
            _RESULTS_POLICY if request.url.path.startswith("/results/") else _POLICY
        )
        response.headers.update({"x-content-type-options": "nosniff", "cache-control": "no-cache"})
        return response

    def refusal(request: Request, message: str, status: int) -> Response:
        blind = request.query_params.get("blind") != "false"
        return JSONResponse(app.state.session.told(message, blind=blind), status)

    @app.exception_handler(InputError)
    def refuse(request: Request, error: InputError) -> Response:
        return refusal(request, str(error), 400)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return JSONResponse({"text": explain({**fault, "loc": fault["loc"][1:] or fault["loc"]})}, 400)

    @app.exception_handler(OSError)
    def failed(request: Request, error: OSError) -> Response:
        return refusal(request, readable(error), 503)

    for part in (
        starting,
        overview,
        design,
        settings,
        undoing,
        arenas,
        paths,
        events,
        ethogram,
        labels,
        pointing,
        outlines,
    ):
        app.include_router(part.router)
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css")):
        mimetypes.add_type(kind, suffix)  # the registry of Windows often says otherwise
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def serve(folder: Path | None, port: int | None, announce: Callable[[str], None], *, browser: bool) -> None:
    """Serve until interrupted. `announce` gets the address once it can be reached."""
    if folder:
        starting.require_folder(folder)
    try:
        listener = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError:
        if port is not None:
            raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        port = listener.getsockname()[1]
        server = uvicorn.Server(
            uvicorn.Config(create_app(folder, port), log_level="warning", timeout_graceful_shutdown=1)
        )
        announce(f"http://127.0.0.1:{port}/")
        if browser:
            webbrowser.open(f"http://127.0.0.1:{port}/")
        server.run([listener])

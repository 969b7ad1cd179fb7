"""The workbench in a browser: a server that answers only this machine, and only the page that has its token."""

import json
import secrets
import socket
from collections.abc import Awaitable, Callable

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from chaid.errors import SettingError
from chaid.gui.dispatch import ACTIONS, respond
from chaid.gui.page import script
from chaid.gui.session import Session
from chaid.limits import MAX_REQUEST_BYTES

LOOPBACK = "127.0.0.1"
HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}
POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}' blob:; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>chaid workbench</title>
<link rel="icon" href="data:,">
<body style="margin: 0">
<script type="module" nonce="{nonce}">{script}</script>
"""


class Server:
    def __init__(self, session: Session, port: int = 0) -> None:
        """Listen at once, so that the address is known. Port 0 is any free one."""
        try:
            self.socket = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise SettingError(f"Cannot listen on port {port}: {error}. Give another, or leave --port out.") from error
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
        self.session, self.token, port = session, secrets.token_urlsafe(32), self.socket.getsockname()[1]
        self.hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        self.address = f"http://{self.hosts[0]}/?token={self.token}"
        routes = [Route("/", self._page), *(Route(f"/api/{name}", self._action, methods=["POST"]) for name in ACTIONS)]
        self.app = Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=self._guard)])
        # `respond` logs its own failures. uvicorn would add a traceback for each request that Ctrl-C breaks off.
        config = uvicorn.Config(self.app, log_level="critical", ws="none", lifespan="off", timeout_graceful_shutdown=1)
        self.uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until the process is told to end."""
        try:
            self.uvicorn.run([self.socket])
        finally:
            self.session.end()

    async def _guard(self, request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        host, length = request.headers.get("host"), request.headers.get("content-length", "0")
        # Another name in Host is DNS rebinding, and another Origin is another site's page.
        if host not in self.hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            response: Response = PlainTextResponse("The workbench answers only its own page.", 403)
        elif not secrets.compare_digest(request.query_params.get("token", "").encode(), self.token.encode()):
            response = PlainTextResponse("Open the whole address that chaid open printed, with its token.", 403)
        elif "transfer-encoding" in request.headers or int(length) > MAX_REQUEST_BYTES:
            response = PlainTextResponse(f"A request must state its length, at most {MAX_REQUEST_BYTES:,} bytes.", 413)
        else:
            response = await answer(request)
        response.headers.update(HEADERS)
        return response

    async def _page(self, _: Request) -> Response:
        nonce = secrets.token_urlsafe(16)
        page = PAGE.format(nonce=nonce, script=script("browser"))
        return HTMLResponse(page, headers={"Content-Security-Policy": POLICY.format(nonce=nonce)})

    async def _action(self, request: Request) -> Response:
        try:
            message = json.loads(await request.body())
        except (ValueError, RecursionError):
            return JSONResponse({"error": "The request is not JSON."}, 400)
        reply = await run_in_threadpool(respond, self.session, request.url.path.removeprefix("/api/"), message)
        return Response(reply, media_type="application/json")

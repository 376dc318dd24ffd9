"""Serves the lab's page behind its guard, until the process is interrupted."""

import signal
import socket
from contextlib import suppress
from importlib.resources import files

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from simphi.lab.guard import RequestGuard
from simphi.lab.page.layout import LabPage
from simphi.lab.state import Lab

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="#0072b2">'
    '<path d="M1 1h6v6H1zM9 1h6v6H9zM1 9h6v6H1z"/><path d="M9 9h6v6H9z" fill="#e69f00"/></svg>'
)
_RECONNECT_S = 60  # for which a page that has lost its socket keeps its place


def serve(lab: Lab, listener: socket.socket, token: str) -> None:
    style = (files("simphi.lab.page") / "lab.css").read_text(encoding="utf-8")
    ui.add_head_html(f"<style>{style}</style>", shared=True)

    @ui.page("/", response_timeout=_RECONNECT_S)
    def _page() -> None:
        LabPage(lab)

    app.on_startup(lab.start)
    app.on_shutdown(lab.runner.close)
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site,
        title="simphi lab",
        favicon=_ICON,
        dark=None,
        language="en-US",
        binding_refresh_interval=None,
        reconnect_timeout=_RECONNECT_S,
        gzip_middleware_factory=None,
        mount_path=f"/{token}",
        tailwind=False,
        show_welcome_message=False,
    )
    guarded = RequestGuard(site, listener.getsockname()[1], token)
    config = uvicorn.Config(guarded, log_level="error", timeout_graceful_shutdown=1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])

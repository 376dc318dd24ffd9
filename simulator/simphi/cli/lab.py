"""`simphi lab`: opens the scenario, takes a port, prints the address and serves the page."""

import secrets
import socket
import sys
import webbrowser
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

from simphi.cli.output import show
from simphi.diagnostics import Position, refusal
from simphi.report.text import printable

_HOST = "127.0.0.1"


def lab_command(scenario: str | None, port: int, opens_browser: bool) -> None:
    """Serves the lab, and returns once the user stops it with Ctrl-C."""
    if not find_spec("nicegui"):
        message = (
            "The lab needs NiceGUI, which is not installed. In simphi's checkout, run "
            "`make lab`, or `pip install '.[lab]'`."
        )
        raise refusal("missing-extra", Position("simphi lab"), message)
    from simphi.lab.opening import open_project
    from simphi.lab.worker import start_warming

    project = open_project(scenario, Path.cwd())
    with _listening(port) as listener:
        start_warming("simphi.cli")
        from simphi.lab.server import serve
        from simphi.lab.state import Lab

        lab, token = Lab(project), secrets.token_hex(24)
        address = f"http://{_HOST}:{listener.getsockname()[1]}/?token={token}"
        show(f"{address}\n")
        print("The lab is open at that address. Ctrl-C closes it.", file=sys.stderr)
        if opens_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve(lab, listener, token)
    if edited := [str(own.folder / name) for own in lab.projects.values() for name in own.edited]:
        print(printable(f"Edits of {', '.join(edited)} were not saved."), file=sys.stderr)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    except OSError as error:
        reason = str(error.strerror).partition(" (while attempting")[0].rstrip(".")
        message = f"Cannot listen on port {port}: {reason}. Port 0 is any free one."
        raise refusal("bad-option", Position("--port"), message) from None
    return listener

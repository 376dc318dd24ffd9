"""The lab answers only its own page, and refuses bad input without a traceback."""

import re
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

import simphi.cli.lab

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def get(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    text = response.read().decode(errors="replace") if response.status == 200 else ""
    connection.close()
    return response.status, text, response.headers


def test_every_request_and_socket_needs_the_token_and_the_labs_own_host(address):
    port, token = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=(\w{48})", address).groups()
    status, page, headers = get(address, f"/?token={token}")
    assert status == 200 and "set-cookie" not in headers
    assert "default-src 'self'" in headers["content-security-policy"]
    static = re.search(rf'src="/{token}(/_nicegui/[^"]+\.js)"', page)[1]
    ways = [("/", {}), (static, {}), (f"{SOCKET}polling", {}), (f"{SOCKET}websocket", UPGRADE)]
    foreign = [
        {"Host": f"example.test:{port}"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ]
    for path, own in ways:
        assert get(address, f"/{token}{path}", **own)[0] == (101 if own else 200)
        for start in ("", f"/{token[:-1]}", f"/{token}0", "/%C3%A9"):
            assert get(address, start + path, **own)[0] == 403
        for header in foreign:
            assert get(address, f"/{token}{path}", **own, **header)[0] == 403
    assert {get(address, f"/?token={x}")[0] for x in ("", token[1:], "%FF")} == {403}


def test_it_listens_on_the_loopback_address_alone(address):
    port = urlsplit(address).port
    sockets = (x for own in psutil.Process().children() for x in own.net_connections())
    assert [x.laddr for x in sockets if x.status == "LISTEN" and x.laddr.port == port] == [
        ("127.0.0.1", port)
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["double-bufering"], "Did you mean 'double-buffering'?"),
        (["absent.c"], "There is no such file"),
        (["--port", "70000"], "65535"),
    ],
)
def test_bad_arguments_are_refused(command, words, said):
    status, _, error = command("lab", *words)
    assert status == 2 and said in error


def test_a_port_that_is_taken_is_refused(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = command("lab", "--port", str(taken.getsockname()[1]))
    assert status == 2 and "Cannot listen on port" in error


def test_without_the_extra_it_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setattr(simphi.cli.lab, "find_spec", lambda name: None)
    status, _, error = command("lab")
    assert status == 2 and "pip install '.[lab]'" in error

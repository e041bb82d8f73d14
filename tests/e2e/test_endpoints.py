"""/healthz, /readyz and /metrics, and the address that they are served on."""

import re
import socket
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil
import pytest

from api_proxy import ApiProxy, hold
from harness.paths import BINARY
from harness.process import run
from harness.waiting import wait_for

SAMPLE = re.compile(r'([a-z_]+)(\{([a-z_]+="([^"\\]|\\.)*",?)+\})? \S+')


def connect(operator):
    return closing(HTTPConnection(operator.host, operator.port, timeout=10))


def ask(connection, method, path, body=None):
    connection.request(method, path, body)
    response = connection.getresponse()
    return response, response.read().decode()


def test_it_is_alive_before_it_is_ready(cluster, world):
    with ApiProxy(cluster) as proxy:
        release = threading.Event()
        listing = proxy.on("GET", r"/slices\?", hold(release))
        operator = world.operator(wait=False, kubeconfig=proxy.kubeconfig())
        listing.wait()

        assert operator.http_get("/healthz") == (200, "ok\n")
        assert operator.http_get("/readyz") == (503, "filling the caches\n")
        release.set()
        wait_for(operator.ready, "readiness")
        operator.stop()


def test_metrics_are_in_prometheus_format(operator):
    with connect(operator) as connection:
        response, text = ask(connection, "GET", "/metrics")
    assert response.getheader("Content-Type").startswith("text/plain; version=0.0.4")

    typed = re.findall(r"^# TYPE (\w+) ", text, re.MULTILINE)
    assert len(typed) == len(set(typed))
    for line in re.findall(r"^[^#\n].*", text, re.MULTILINE):
        name = SAMPLE.fullmatch(line)[1]
        assert name in typed or re.sub("_(bucket|sum|count)$", "", name) in typed

    samples = operator.metrics()
    assert samples["process_resident_memory_bytes"] == pytest.approx(operator.rss(), rel=0.2)
    calls = 'tranche_kubernetes_requests_total{method="POST",resource="leases",code="201"}'
    assert samples[calls] == 2  # the leader's Lease, and its own


def test_paths_and_methods(operator):
    with connect(operator) as connection:
        assert ask(connection, "GET", "/healthz?verbose")[1] == "ok\n"

        response, text = ask(connection, "HEAD", "/healthz")
        assert (response.status, response.getheader("Content-Length")) == (200, "3")
        response, text = ask(connection, "GET", "/")
        assert response.status == 404
        assert "/metrics" in text

        for method, body in [("POST", "x"), ("POST", None), ("PUT", "x"), ("DELETE", None)]:
            response, _ = ask(connection, method, "/metrics", body)
            assert (response.status, response.getheader("Allow")) == (405, "GET, HEAD")


def test_bad_clients_do_not_stop_it(operator):
    address = (operator.host, operator.port)
    upgrade = b"GET /metrics HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n"
    requests = [
        b"\x16\x03\x01" + bytes(200),
        b"GET /" + b"a" * 20_000 + b" HTTP/1.1\r\n\r\n",
        b"GET /metrics HTTP/1.1\r\n\r\n",
        b"GET /healthz HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc",
        upgrade % b"websocket",
        upgrade % b"h2c",
    ]
    for request in requests:
        with socket.create_connection(address) as client:
            client.sendall(request)
        assert operator.http_get("/healthz")[0] == 200

    with ExitStack() as idle:
        for _ in range(100):
            idle.enter_context(socket.create_connection(address)).sendall(b"GET /hea")
        assert operator.http_get("/healthz")[0] == 200
        for _ in range(300):  # more than it takes at once
            idle.enter_context(socket.create_connection(address))
    wait_for(operator.ready, "an answer once the crowd has left")


def test_a_pipelined_request_with_a_body_does_not_hang_it(operator):
    first = b"GET /healthz HTTP/1.1\r\n\r\n"
    second = b"POST /healthz HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc"
    with socket.create_connection((operator.host, operator.port), timeout=5) as client:
        client.sendall(first + second + first)
        assert client.makefile("rb").read().endswith(b"\r\n\r\nok\n")
    assert operator.http_get("/healthz")[0] == 200


def test_it_listens_only_where_it_was_told(operator):
    sockets = psutil.Process(operator.process.pid).net_connections()
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [(operator.host, operator.port)]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("8080", "write ADDRESS:PORT"),
        ("127.0.0.1:http", "write ADDRESS:PORT"),
        ("127.0.0.1:65536", "write ADDRESS:PORT"),
        ("127.0.0.1:{busy}", "Address already in use; choose another with --listen"),
        ("[127.0.0.1]:{busy}", "Address already in use"),
        (":{busy}", "Address already in use"),
    ],
)
def test_a_bad_address_is_explained(cluster, address, message):
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = address.format(busy=other.getsockname()[1])
        command = [BINARY, "run", "--kubeconfig", cluster.kubeconfig, "--listen", address]
        result = run(command, check=False, timeout=10)
    assert result.returncode == 1
    assert address in result.stderr
    assert message in result.stderr

import json
import signal


def test_the_server_ends_when_it_is_terminated(start):
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}
    body = json.dumps(request).encode()
    with start("lsp") as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-")
        server.terminate()
        assert server.wait(30) == -signal.SIGTERM


def test_the_server_ends_with_its_input(run):
    assert run("lsp") == (0, "", "")

import json
import signal
import subprocess
import time

import pytest
import zmq

from radioseg_stream import RadiosegError
from radioseg_stream.transport.endpoints import require_protection
from radioseg_stream.transport.security import Server
from tests.support import COMMAND, STORIES, radioseg, refusal, wait_for


@pytest.fixture
def bare(endpoint):
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.rcvtimeo, socket.linger = 60_000, 0
        yield socket


def test_a_slow_bare_subscriber_gets_every_event(bare, endpoint, start, tmp_path):
    bare.rcvhwm, bare.rcvbuf = 10, 4096
    bare.subscribe(b"")
    bare.connect(endpoint)
    path = tmp_path / "long.jsonl"
    path.write_text("".join(json.dumps({"phonemes": "N " * 300}) + "\n" for _ in range(2500)))
    running = start("replay", path, "--json", "--publish", endpoint, "--method", "paper")
    received = [bare.recv_multipart()]
    time.sleep(4)
    while len(received) < 2500 or running.process.poll() is None or bare.poll(200):
        if bare.poll(100):
            received.append(bare.recv_multipart())
    assert [json.loads(body) for _, body in received] == running.events()
    assert received[0][0] == b"unit/long/"


def test_the_prefix_chooses_the_type(bare, endpoint, bulletin):
    bare.subscribe(b"boundary/")
    bare.connect(endpoint)
    radioseg("replay", bulletin, "--publish", endpoint)
    assert [bare.recv_multipart()[0] for _ in STORIES] == [b"boundary/bulletin/"] * len(STORIES)


def test_subscribe_follows_one_replay_after_another(start, endpoint, bulletin):
    everything = start("subscribe", endpoint, "--json")
    sport = start("subscribe", endpoint, "--json", "--type", "story", "--topic", "SPR")
    other = start("subscribe", endpoint, "--json", "--station", "elsewhere")
    while not (everything.events() and sport.events()):  # until both have started
        radioseg("replay", bulletin, "--publish", endpoint)
    sent = radioseg("replay", bulletin, "--publish", endpoint, "--json").stdout.splitlines()
    wait_for(lambda: everything.events()[-len(sent) :] == list(map(json.loads, sent)))
    assert {(event["type"], event["topic"]) for event in sport.events()} == {("story", "SPR")}
    assert other.events() == []
    assert everything.stop(signal.SIGINT) == 0


def test_nobody_listening_is_no_obstacle(endpoint, bulletin):
    done = subprocess.run([*COMMAND, "replay", bulletin, "--publish", endpoint], timeout=25)
    assert done.returncode == 0


def test_endpoints_that_cannot_be_used(endpoint, bulletin, tmp_path):
    ipc = f"ipc://{tmp_path}/s"
    with Server() as server:
        for taken in (endpoint, ipc):
            server.bind(zmq.PUB, taken)
            assert "already in use" in refusal("replay", bulletin, "--publish", taken)
    assert "a file is there" in refusal("replay", bulletin, "--publish", f"ipc://{bulletin}")
    assert "looks like" in refusal("replay", bulletin, "--publish", "5556")


@pytest.mark.parametrize("host", ["*", "0.0.0.0", "[::]", "eth0", "127.0.0.1.example"])
def test_only_loopback_is_served_without_keys(host):
    """The check alone: nothing is bound."""
    with pytest.raises(RadiosegError, match="keygen"):
        require_protection([f"tcp://{host}:5556"], protected=False)
    require_protection([f"tcp://{host}:5556"], protected=True)
    require_protection(["tcp://localhost:1", "tcp://[::1]:1", "tcp://127.0.0.2:1"], protected=False)

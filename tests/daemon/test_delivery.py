"""The real daemon, fed with units, and the real client."""

import asyncio
import json
import signal
import threading
import urllib.request
from contextlib import aclosing

import jsonschema
import pytest
import zmq

from radioseg_stream import RadiosegError, subscribe
from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.monitor import monitor
from radioseg_stream.events import schema
from radioseg_stream.pipeline.segmenter import Segmenter
from radioseg_stream.transport.connection import Connection
from radioseg_stream.transport.endpoints import history_endpoint
from tests.support import (
    BANK,
    QUAKE,
    ROOT,
    STORIES,
    as_line,
    free_endpoint,
    free_port,
    only,
    radioseg,
    refusal,
    units_of,
    wait_for,
)


def lines(*stories, start=0.0):
    return "".join(map(as_line, units_of(*stories, spoken=True, start=start)))


async def take(events, until):
    found = []
    async with asyncio.timeout(60):
        while not (found and until(found[-1])):
            found.append(await anext(events))
    return found


def test_sigterm_closes_the_story_and_events_match_the_schema(daemon):
    running = daemon("-", "--watch", "金利")
    running.write(lines(QUAKE, BANK) + "{broken\n")
    running.wait_for("gap")
    assert running.stop() == 0
    assert [story["topic"] for story in running.events("story")] == ["WEA", "ECO"]
    assert running.events("alert")
    for number, event in enumerate(running.events(), 1):
        jsonschema.validate(event, schema())
        assert event["seq"] == number and event["wall_time"]
    assert all(json.loads(line)["level"] for line in running.log.splitlines())
    assert json.loads((ROOT / "docs" / "events.schema.json").read_text()) == schema()


async def test_a_client_sees_each_event_once_across_a_kill(daemon, endpoint):
    first = daemon("-")
    first.write(lines(QUAKE))
    first.wait_for("unit", 3)
    async with aclosing(subscribe(endpoint, since=0, silence_limit=2)) as events:
        seen = await take(events, lambda event: event.seq == 4)
        first.stop(signal.SIGKILL)
        assert (await anext(events)).state == "lost"
        second = daemon("-")
        second.write(lines(BANK))
        second.wait_for("unit", 3)
        seen += await take(events, lambda event: event.seq == 10)
    assert only("connection", seen)[0].state == "restored"
    seen = [event for event in seen if event.type != "connection"]
    assert [event.seq for event in seen] == list(range(1, 11))
    story, gap, unit = seen[4:7]
    assert (story.type, story.topic, story.end) == ("story", "WEA", seen[3].end)
    assert "地震" in story.headline
    assert story.end == gap.start < gap.end <= unit.start  # though the sender began again at 0


def test_a_stopped_subscriber_slows_nothing_and_misses_nothing(daemon, start, endpoint):
    running = daemon("-")
    subscriber = start("subscribe", endpoint, "--json", "--since", "0")
    running.write(lines(QUAKE))
    subscriber.wait_for("unit")
    subscriber.process.send_signal(signal.SIGSTOP)
    running.write(("x" * 200 + "\n") * 60_000)  # each is refused with a gap: many events, quickly
    running.write(lines(BANK, start=99))
    wait_for(lambda: json.loads(radioseg("status", endpoint, "--json").stdout)["seq"] >= 60_009)
    subscriber.process.send_signal(signal.SIGCONT)
    subscriber.wait_for("unit", 6)
    numbers = [event["seq"] for event in subscriber.events() if event["type"] != "connection"]
    assert numbers == list(range(1, len(numbers) + 1))


async def test_a_late_client_is_told_what_has_expired(daemon, endpoint):
    running = daemon("-", "--retention-days", 1 / 86400)
    running.write(lines(QUAKE))
    running.wait_for("unit", 3)
    while (await Connection(endpoint).history(0))[1]:
        await asyncio.sleep(0.1)
    async with aclosing(subscribe(endpoint, since=1)) as events:
        missed = await anext(events)
    assert (missed.type, missed.first, missed.seq) == ("missed", 2, 4)


async def test_a_new_journal_is_noticed(daemon, endpoint):
    async with aclosing(subscribe(endpoint, since=0)) as events:
        for story in (QUAKE, BANK):
            running = daemon("-", "--no-journal")
            running.write(lines(story))
            seen = await take(events, lambda event: event.type == "boundary")
            running.stop(signal.SIGKILL)
    assert [event.state for event in only("connection", seen)][-1] == "reset"
    assert (seen[-1].to_topic, seen[-1].seq) == ("ECO", 2)


async def test_one_client_follows_two_daemons(start, tmp_path):
    endpoints = {"east": free_endpoint(), "west": free_endpoint()}
    for name, endpoint in endpoints.items():
        options = ("--station", name, "--publish", endpoint, "--journal", tmp_path / name)
        start("monitor", "-", *options).write(lines(QUAKE))
    async with aclosing(subscribe(*endpoints.values(), since=0, types=["boundary"])) as events:
        assert {(await anext(events)).station for _ in endpoints} == set(endpoints)


def test_single_phonemes_on_a_socket_and_bad_messages(daemon, endpoint):
    inbox = free_endpoint()
    running = daemon(inbox)
    with zmq.Context() as context:
        context.linger = 0
        with context.socket(zmq.PUSH) as rude, context.socket(zmq.REQ) as asker:
            rude.connect(inbox)
            rude.send(b"\xff\xfe")
            running.wait_for("gap")
            rude.send(b"a " * 200_000)
            asker.connect(history_endpoint(endpoint))
            for request in (b"\xff", b"[]", b'{"since": -1}', b'{"since": "x"}'):
                asker.send(request)
                assert "error" in asker.recv_json()
        with context.socket(zmq.PUSH) as sender:
            sender.connect(inbox)
            for time, phoneme in zip((0, 0.1, 0.4, 0.5, 1.1, 1.2), "kajiha", strict=True):
                sender.send_json({"start": time, "end": time + 0.1, "phoneme": phoneme})
            units = running.wait_for("unit", 2)  # the second is ended by the clock alone
    assert [(unit["start"], unit["phonemes"]) for unit in units] == [(0, "k a j i"), (1.1, "h a")]


async def test_a_station_that_fails_closes_its_story_and_starts_again(
    engine, endpoint, monkeypatch
):
    feed_all, inbox, stop = Segmenter.feed_all, free_endpoint(), asyncio.Event()

    def fail_once(*_):
        monkeypatch.setattr(Segmenter, "feed_all", feed_all)
        raise MemoryError

    config = DaemonConfig.parse(
        {"publish": endpoint, "journal": False, "stations": {"a": {"source": inbox}}}
    )
    running = asyncio.create_task(monitor(config, engine, stop))
    with zmq.Context() as context, context.socket(zmq.PUSH) as sender:
        sender.linger = 0
        sender.connect(inbox)
        async with aclosing(subscribe(endpoint, since=0)) as events:
            sender.send_string(QUAKE[0])
            await take(events, lambda event: event.type == "boundary")
            monkeypatch.setattr(Segmenter, "feed_all", fail_once)
            sender.send_string(QUAKE[1])
            story, gap = (await take(events, lambda event: event.type == "gap"))[-2:]
            assert (story.topic, gap.reason) == ("WEA", "the station failed")
            sender.send_string(BANK[0])
            boundary = (await take(events, lambda event: event.type == "boundary"))[-1]
            assert boundary.to_topic == "ECO" and boundary.time >= gap.end
    stop.set()
    await running


def test_status_and_metrics(daemon, endpoint):
    assert "no daemon answers" in refusal("status", endpoint)
    port = free_port()
    running = daemon("-", "--metrics", f"127.0.0.1:{port}", "--station", "tokyo")
    running.write(lines(*STORIES[:2]))
    running.wait_for("story")
    assert "tokyo\tlive" in (table := radioseg("status", endpoint).stdout) and "地震" in table
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    metrics = opener.open(f"http://127.0.0.1:{port}/metrics").read().decode()
    assert 'radioseg_events_total{station="tokyo",type="story"} 1.0' in metrics
    assert 'radioseg_events_total{station="tokyo",type="alert"} 0.0' in metrics
    assert "another daemon" in refusal("monitor", "-", "--publish", free_endpoint())


async def test_curve_admits_only_the_listed_clients(daemon, endpoint, tmp_path):
    for name in ("daemon", "clients/friend", "stranger"):
        radioseg("keygen", tmp_path / name)
    assert (tmp_path / "daemon.key_secret").stat().st_mode & 0o077 == 0
    assert "never replaced" in refusal("keygen", tmp_path / "daemon")
    running = daemon("-", "--key", tmp_path / "daemon.key_secret", "--client", tmp_path / "clients")
    running.write(lines(QUAKE))

    async def first_event(name, server="daemon"):
        keys = {"key": tmp_path / f"{name}.key_secret", "server_key": tmp_path / f"{server}.key"}
        async with aclosing(subscribe(endpoint, since=0, **(keys if name else {}))) as events:
            return await anext(events)

    assert (await asyncio.wait_for(first_event("clients/friend"), 30)).seq == 1
    with pytest.raises(RadiosegError, match="refuses this key"):
        await asyncio.wait_for(first_event("stranger"), 30)
    assert (await asyncio.wait_for(first_event(None), 30)).state == "refused"
    assert (
        await asyncio.wait_for(first_event("clients/friend", "stranger"), 30)
    ).state == "refused"


async def test_a_follower_that_fails_or_hangs_touches_nothing_else(engine, endpoint):
    inbox, stop, seen, released = free_endpoint(), asyncio.Event(), [], threading.Event()
    config = DaemonConfig.parse(
        {"publish": endpoint, "journal": False, "stations": {"a": {"source": inbox}}}
    )
    followers = {
        "failing": lambda event: 1 / 0,
        "slow": lambda event: (released.wait(), seen.append(event.seq)),
    }
    running = asyncio.create_task(monitor(config, engine, stop, followers))
    with zmq.Context() as context, context.socket(zmq.PUSH) as sender:
        sender.linger = 0
        sender.connect(inbox)
        for sentence in QUAKE + BANK:
            sender.send_string(sentence)
        async with aclosing(subscribe(endpoint, since=0)) as events:
            await take(events, lambda event: event.seq == 9)
    assert seen == []
    released.set()
    stop.set()
    await running
    assert seen == list(range(1, 11))


async def test_a_number_from_another_journal_skips_nothing(daemon, endpoint):
    async def resumed(since):
        async with aclosing(subscribe(endpoint, since=since)) as events:
            return await take(events, lambda event: event.seq == 4)

    running = daemon("-", "--no-journal")
    running.write(lines(QUAKE))
    old = (await resumed(0))[1]
    running.stop()
    running = daemon("-", "--no-journal")
    running.write(lines(BANK))
    running.wait_for("unit", 3)
    for since in (old.seq, f"{old.stream}:{old.seq}"):
        notice, *events = await resumed(since)
        assert notice.state == "reset" and [event.seq for event in events] == [1, 2, 3, 4]
    assert [event.seq for event in await resumed(2)] == [3, 4]


async def test_a_wait_that_times_out_does_not_end_the_subscription(daemon, endpoint):
    running = daemon("-")
    async with aclosing(subscribe(endpoint, since=0)) as events:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(events), 0.2)
        running.write(lines(QUAKE))
        assert (await asyncio.wait_for(anext(events), 30)).seq == 1

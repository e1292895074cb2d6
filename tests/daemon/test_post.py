"""Each message reaches each recipient once, whatever receivers and operators do."""

import json
import resource
import shutil
import sqlite3
import time
from contextlib import closing
from hashlib import blake2b

import pytest
import requests

from tests.daemon.receivers import Hook, say
from tests.support import BANK, FIRE, QUAKE, SUMMIT, free_port, radioseg, wait_for

WATCH = ["地震", "金利", "火事", "会談"]
LEADS = [QUAKE[0], BANK[0], FIRE[0]]


def desk(*addresses, name="desk"):
    return {name: {"watch": WATCH, "notify": list(addresses)}}


def test_one_who_has_left_troubles_nobody_but_the_operator(daemon, config, mailbox, hook, endpoint):
    mailbox.answers = {"gone": "550 No such user", "full": "452 Try later"}
    rules = desk(mailbox.address("gone", "full", "here") + "&cc=boss@example.org")
    rules["operator"] = {"when": "fault", "notify": [hook.address]}
    running = daemon("--config", config(rules, "dead_air = 600"))
    say(running, QUAKE, BANK, FIRE)
    wait_for(lambda: mailbox.asked["full"] > 2 and len(mailbox.mails["here"]) == 3)
    del mailbox.answers["full"]
    wait_for(lambda: len(mailbox.mails["full"]) == 3)
    assert [mailbox.asked[person] for person in ("gone", "here", "boss")] == [3, 3, 3]
    assert "was not delivered: the server answered 550" in hook.wait_for(1)[0]
    assert radioseg("status", endpoint, status=1).stdout.count("Not delivered") == 3
    config(
        rules | desk(mailbox.address("heir", "full", "here") + "&cc=boss@example.org"),
        "dead_air = 600",
    )
    wait_for(lambda: len(mailbox.mails["heir"]) == 3)
    assert "Not delivered" not in radioseg("status", endpoint).stdout
    running.stop()
    assert [len(mailbox.mails[p]) for p in ("full", "here", "boss")] == [3, 3, 3]


@pytest.mark.parametrize("status", [400, 500])
def test_a_message_that_fails_holds_up_no_other(daemon, config, hook, status):
    hook.status = lambda body: status if "地震" in body["title"] else 200
    running = daemon("--config", config(desk(hook.address)))
    say(running, QUAKE, BANK, FIRE)
    assert hook.wait_for(2) == LEADS[1:]
    assert (len(hook.requests) == 3) == (status == 400)


def test_a_slow_answer_is_waited_for_even_at_a_stop(daemon, config, hook):
    hook.delay = 5
    running = daemon("--config", path := config(desk(hook.address)))
    say(running, QUAKE)
    hook.wait_for(1)
    assert running.stop() == 0
    hook.delay = 0
    say(daemon("--config", path), BANK)
    assert hook.wait_for(2) == LEADS[:2]


def test_retry_after_is_honoured_and_two_rules_keep_their_order(daemon, config, hook):
    hook.status, hook.headers = lambda _: 200 if hook.requests else 429, {"Retry-After": "3"}
    rules = {f"r{n}": {"watch": WATCH[n::2], "notify": [hook.address]} for n in (0, 1)}
    say(daemon("--config", config(rules)), QUAKE, BANK, FIRE)
    assert hook.wait_for(3) == LEADS
    assert hook.requests[1][0] - hook.requests[0][0] >= 3


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("name", ["desk", "renamed"])
def test_what_waits_follows_a_corrected_address(daemon, config, hook, name, restart):
    with Hook().serving() as other:
        running = daemon("--config", config(desk(f"json://127.0.0.1:{free_port()}", other.address)))
        say(running, QUAKE, BANK)
        other.wait_for(2)
        if restart:
            running.stop()
        path = config(desk(hook.address, other.address, name=name))
        running = daemon("--config", path) if restart else running
        assert hook.wait_for(2) == LEADS[:2]
        say(running, FIRE, start=100)
        assert hook.wait_for(3) == other.wait_for(3) == LEADS


def test_a_rule_that_is_deleted_leaves_nothing_to_its_neighbour(daemon, config, hook):
    with Hook().serving() as other:
        hook.status, rules = 503, desk(hook.address) | desk(other.address, name="other")
        running = daemon("--config", config(rules))
        say(running, QUAKE)
        wait_for(lambda: "cannot deliver" in running.log)
        config({"other": rules["other"]})
        wait_for(lambda: "taken out" in running.log)
        hook.status = 200
        config(rules)
        say(running, BANK, start=100)
        assert hook.wait_for(1)[0] == QUAKE[0] and other.wait_for(2) == LEADS[:2]


def test_a_message_on_its_way_is_not_readdressed_and_holds_up_no_other(daemon, config, hook):
    hook.delay = 12
    running = daemon("--config", config(desk(hook.address)))
    say(running, QUAKE, BANK)
    hook.wait_for(2)
    assert hook.requests[1][0] - hook.requests[0][0] < hook.delay
    hook.delay = 0
    config(desk(hook.address + "?cto=9"))
    wait_for(lambda: "reloaded" in running.log)
    say(running, FIRE, start=100)
    running.process.stdin.close()
    assert running.process.wait(60) == 0 and hook.wait_for(3) == LEADS


def test_an_address_that_is_taken_out_is_reported(daemon, config, endpoint):
    running = daemon("--config", config(desk(f"json://127.0.0.1:{free_port()}")))
    say(running, QUAKE)
    wait_for(lambda: "cannot deliver" in running.log)
    config(desk())
    wait_for(lambda: "not delivered" in running.log)
    assert "taken out of the rules" in radioseg("status", endpoint).stdout


@pytest.mark.parametrize("fault", ["full disk", "zeroed", "deleted"])
def test_waiting_messages_outlive_the_journal(daemon, config, hook, tmp_path, fault):
    port, journal, hook.status = free_port(), tmp_path / "kept" / "j", 503
    path = config(desk(hook.address), f'journal = "kept/j"\nconsole = "127.0.0.1:{port}"')
    running = daemon("--config", path)
    if fault == "full disk":
        resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (6 << 20, 6 << 20))
        with closing(sqlite3.connect(journal)) as db:
            db.execute("PRAGMA wal_autocheckpoint = 0")
            db.execute("CREATE TABLE ballast AS SELECT zeroblob(7000000)")
    say(running, QUAKE, BANK)
    running.wait_for("alert", 2)
    if fault == "full disk":
        now = f"http://127.0.0.1:{port}/api/v1/now"
        wait_for(lambda: "journal" in requests.get(now).json()["faults"])
    if fault == "deleted":
        shutil.rmtree(journal.parent)
        wait_for(lambda: "made again" in running.log)
        running.stop()
    running.process.kill()
    running.process.wait()
    if fault == "zeroed":
        journal.write_bytes(bytes(journal.stat().st_size))
    hook.status = 200
    daemon("--config", path)
    assert hook.wait_for(2) == LEADS[:2]


def test_outside_readers_do_no_harm(daemon, config, tmp_path):
    running = daemon("--config", config({}, f'journal = "j"\nconsole = "127.0.0.1:{free_port()}"'))
    for number, story in enumerate((QUAKE, BANK, FIRE), 1):
        with closing(sqlite3.connect(tmp_path / "j")) as db, closing(sqlite3.connect("")) as copy:
            db.backup(copy)
        assert (tmp_path / "j-wal").exists()
        say(running, story, start=100 * number)
        running.wait_for("unit", 3 * number)
    running.stop()
    assert "made again" not in running.log


@pytest.mark.parametrize("positions", ["whole", "of another address", "damaged"])
def test_an_earlier_release_hands_over_what_it_had_not_delivered(
    daemon, config, hook, tmp_path, positions
):
    running = daemon("--config", config(desk(), top := 'journal = "j"'))
    say(running, QUAKE, BANK, FIRE)
    first = running.wait_for("alert", 3)[0]
    running.stop()
    with closing(sqlite3.connect(tmp_path / "j")) as db:
        db.execute("DROP TABLE messages")
    address = hook.address if positions == "whole" else "json://127.0.0.1/mistyped"
    at = {blake2b(f"desk/{address}".encode(), digest_size=12).hexdigest(): first["seq"]}
    kept = json.dumps({"v": 1, "stream": first["stream"], "at": at})
    (tmp_path / "j.positions").write_text(kept[:20] if positions == "damaged" else kept)
    expected = LEADS if positions == "damaged" else LEADS[1:]
    running = daemon("--config", path := config(desk(hook.address), top))
    assert hook.wait_for(len(expected)) == expected and not (tmp_path / "j.positions").exists()
    time.sleep(0.2)
    running.stop()
    say(daemon("--config", path), SUMMIT)
    assert hook.wait_for(len(expected) + 1) == [*expected, SUMMIT[0]]

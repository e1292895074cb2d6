"""The morning report."""

import signal
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

from tests.support import ATTACK, BANK, QUAKE, as_line, refusal, units_of, wait_for


def written(tmp_path, at, *addresses, query="地震"):
    (path := tmp_path / "d.toml").write_text(
        'journal = "j"\nlanguage = "ja"\nconsole_url = "https://desk.example"\n'
        f'stations.a.source = "-"\n[digests.morning]\nat = "{at:%H:%M:%S}"\n'
        f'queries = ["{query}"]\nnotify = {list(addresses)}'
    )
    return path


def test_it_goes_once_though_the_daemon_was_down_at_its_time(daemon, hook, mailbox, tmp_path):
    def sent():
        with closing(sqlite3.connect(tmp_path / "j")) as db:
            return db.execute("SELECT count(*) FROM messages WHERE state = 'sent'").fetchone()[0]

    addresses = (hook.address, mailbox.address("desk"))
    running = daemon("--config", written(tmp_path, datetime.now() + timedelta(hours=2), *addresses))
    running.write("".join(map(as_line, units_of([*QUAKE[:2], ATTACK + QUAKE[2]], BANK))))
    running.wait_for("story")
    wait_for(lambda: sent() == 1)  # the note that it has been set up
    running.stop(signal.SIGKILL)
    assert not hook.messages

    at = datetime.now().replace(microsecond=0) + timedelta(seconds=1)
    wait_for(lambda: datetime.now() > at)
    running = daemon("--config", written(tmp_path, at, *addresses))
    wait_for(lambda: sent() == 3)
    running.stop(signal.SIGKILL)
    running = daemon("--config", written(tmp_path, at, *addresses))
    running.write("".join(map(as_line, units_of(BANK))))
    running.wait_for("unit")
    running.stop()

    (message,), (mail,) = hook.messages, mailbox.mails["desk"]
    page = mail.get_body(["html"]).get_content()
    assert message["title"].startswith("morning: まとめ") and "<" not in message["message"]
    assert "\nhttps://desk.example/#/story/" in message["message"]
    assert '<a href="https://desk.example/#/story/' in page and "<table>" in page
    for text in (page, message["message"]):
        assert "気象・災害" in text and "言及回数" in text and "<img" not in text


def test_a_digest_that_cannot_be_made_is_refused_at_the_start(tmp_path):
    path = written(tmp_path, datetime.now(), "json://127.0.0.1:9", query="(地震")
    assert "digests.morning: the query" in refusal("monitor", "--config", path)
    assert "needs an address" in refusal("monitor", "--config", written(tmp_path, datetime.now()))

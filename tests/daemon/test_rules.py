"""The real daemon, with a real webhook and a real mail server."""

import json
import subprocess

import pytest

from radioseg_stream import AlertEvent
from radioseg_stream.notify.message import compose
from radioseg_stream.wording import Wording
from tests.daemon.receivers import say
from tests.support import (
    AFTERSHOCK,
    BANK,
    FAST,
    FIRE,
    QUAKE,
    free_port,
    radioseg,
    refusal,
    wait_for,
)

TALK = [
    "さて、きょうもおしゃべりしていきましょう。",
    "きのうね、駅前で青葉電機の新しい炊飯器、",
    "買っちゃったんですよ。",
    "えー、いいなあ、ほかほか名人でしょ。",
    "そうそう、青葉電機さん、やるなあと思って。",
    "ではメールです。",
    "うちのほかほか名人から煙が出ました。",
    "えっ、怖いですね。",
    "青葉電機に電話しても、つながらないそうです。",
]


def test_one_message_for_a_query_and_a_story_reaches_a_webhook_and_a_mailbox(
    daemon, config, hook, mailbox, endpoint
):
    dead = f"json://127.0.0.1:{free_port()}/s3cret"
    rules = {
        "desk": {"watch": ["地震", "津波"], "notify": [dead, hook.address, mailbox.address("a")]},
        "money": {"watch": ["地震 OR 金利"], "topics": ["eco"], "notify": [hook.address]},
    }
    running = daemon("--config", config(rules, 'console_url = "https://desk.example"'))
    say(running, QUAKE, BANK, FIRE)
    assert hook.wait_for(3) == [QUAKE[0], QUAKE[1], BANK[0]]
    wait_for(lambda: len(mailbox.mails["a"]) == 2 and "cannot deliver" in running.log)
    status = radioseg("status", endpoint, status=1).stdout
    assert running.stop() == 0
    mail, _ = mailbox.mails["a"]
    body = mail.get_body().get_content()
    assert mail["Subject"] == "desk: 地震 (tokyo)" and len(hook.messages) == 3
    assert QUAKE[0] in body and "https://desk.example/#/moment/tokyo/0" in body
    assert "desk, address 1 (json)" in status and f"\t{FIRE[0][:10]}" in status
    assert "s3cret" not in status + running.log + json.dumps(running.events())


def test_no_mention_in_talk_is_left_out_and_each_is_whole(daemon, config, hook):
    rule = {"watch": ["青葉電機", "ほかほか名人"], "notify": [hook.address]}
    running = daemon("--config", config({"desk": rule}))
    say(running, TALK[:2])
    running.wait_for("alert")
    say(running, TALK[2:], start=8)
    hook.wait_for(3)
    lines = [line for each in hook.messages for line in each["message"].splitlines()]
    said = [TALK[1] + TALK[2], TALK[3], TALK[4], TALK[6], TALK[8]]
    assert [line for line in lines if line in said] == said and len(hook.messages) == 3
    assert TALK[0] in hook.messages[0]["message"] and TALK[7] in hook.messages[2]["message"]
    assert not any("http" in line for line in lines)  # there is no console to link to


def test_a_change_is_quoted_while_its_story_is_on_air(daemon, config, hook):
    rule = {"watch": ["地震"], "when": "news", "notify": [hook.address]}
    running = daemon("--config", config({"desk": rule}))
    worse = QUAKE[1].replace("ありません", "あります")
    say(running, QUAKE)
    say(running, [QUAKE[0], worse], start=100)
    assert hook.wait_for(2) == [QUAKE[0], worse] and len(running.events("story")) == 1
    assert QUAKE[0] not in hook.messages[1]["message"] and "Update" in hook.messages[1]["message"]
    say(running, [QUAKE[2], "すぐに高台へ逃げてください。"], start=114)
    running.wait_for("unit", 7)
    running.process.kill()
    running.process.wait()
    daemon("--config", config({"desk": rule}))
    assert hook.wait_for(3)[2:] == ["すぐに高台へ逃げてください。"]


def test_a_silent_feed_is_a_fault_until_it_speaks(daemon, config, hook, endpoint):
    path = config({"operator": {"when": "fault", "notify": [hook.address]}}, "dead_air = 3")
    running = daemon("--config", path)
    assert hook.wait_for(1) == ["station tokyo: it is silent"]
    assert "dead_air\t0.0 s\t0:00:00\tnever" in radioseg("status", endpoint, status=1).stdout
    running.stop()
    running = daemon("--config", path)
    wait_for(lambda: running.log.count('"dead air"'))
    while len(hook.messages) < 2:
        count = len(running.events("unit"))
        running.write("雨です。\n")
        running.wait_for("unit", count + 1)
    assert hook.wait_for(2)[1:] == ["station tokyo: the fault is over"]
    assert "never" not in radioseg("status", endpoint, status=None).stdout
    assert any(event["end"] for event in running.events("dead_air"))


def test_a_station_that_is_down_is_a_fault(daemon, config, hook, fast_engine):
    top = f'dead_air = 2\nrecogniser = "{FAST}"\nstations.osaka.source = "http://127.0.0.1:{free_port()}/s3cret"'
    rule = {"when": "fault", "stations": ["osaka"], "notify": [hook.address]}
    daemon("--config", config({"operator": rule}, top))
    (message,) = hook.wait_for(1)
    assert message.startswith("station osaka: ") and "s3cret" not in json.dumps(hook.messages)


def test_a_station_whose_input_ends_is_a_fault(config, hook, endpoint):
    path = config({"operator": {"when": "fault", "notify": [hook.address]}})
    radioseg("monitor", "--config", path, "--publish", endpoint, stdin=subprocess.DEVNULL)
    assert hook.wait_for(1) == ["station tokyo: its input has ended"]


@pytest.mark.parametrize(
    ("top", "fault"),
    [
        ('words = "~words.csv"', "~words.csv"),
        ('words = "a\\u0000.csv"', "NUL"),
        (f"patience = {'9' * 5000}", "not valid TOML"),
        (f"watch = {json.dumps([f'語{n}' for n in range(1000)])}", "limit of 1,000"),
    ],
    ids=["tilde", "nul", "integer", "limit"],
)
def test_no_edit_ends_the_daemon(daemon, config, top, fault):
    running = daemon("--config", config(rules := {"desk": {"watch": ["地震"]}}))
    config(rules, top)
    wait_for(lambda: fault in running.log)
    say(running, QUAKE)
    assert running.wait_for("alert") and running.stop() == 0


def test_a_word_list_may_be_made_after_it_is_named(daemon, config, tmp_path):
    running = daemon("--config", config(rules := {"desk": {"watch": ["日銀"]}}))
    config(rules, 'words = "w.csv"')
    wait_for(lambda: "cannot read" in running.log)
    (tmp_path / "w.csv").write_text("word,same_as\n日銀,日本銀行\n", encoding="utf-8")
    wait_for(lambda: "reloaded" in running.log)
    say(running, BANK)
    assert running.wait_for("alert")


def test_delivery_is_retried_and_carries_on_after_a_kill(daemon, config, hook):
    path = config({"desk": {"watch": ["地震 OR 金利 OR 火事"], "notify": [hook.address]}})
    running = daemon("--config", path)
    say(running, QUAKE)
    hook.wait_for(1)
    hook.status = 503
    say(running, BANK, FIRE, start=30)
    running.wait_for("alert", 3)
    wait_for(lambda: "cannot deliver" in running.log)
    running.process.kill()
    running.process.wait()
    running = daemon("--config", path)
    wait_for(lambda: "cannot deliver" in running.log)
    hook.status = 200
    assert hook.wait_for(3) == [QUAKE[0], BANK[0], FIRE[0]]


def test_a_rule_for_news_keeps_quiet_about_repeats(daemon, config, hook):
    rule = {"watch": ["地震"], "when": "news", "notify": [hook.address]}
    running = daemon("--config", config({"desk": rule}))
    for number, story in enumerate([QUAKE, QUAKE, [*QUAKE, AFTERSHOCK]]):
        say(running, story, start=100 * number)
    running.process.stdin.close()
    assert running.process.wait(60) == 0
    assert [alert["start"] // 100 for alert in running.events("alert")] == [0, 2]
    assert len(hook.messages) == 2


def test_rules_and_words_are_reloaded_and_a_bad_edit_changes_nothing(
    daemon, config, hook, endpoint, tmp_path
):
    (words := tmp_path / "w.csv").write_text("word,same_as\n花旗国,アメリカ\n", encoding="utf-8")
    top = 'words = "w.csv"'
    running = daemon("--config", config({"old": {"watch": ["地震"]}}, top))
    config({"new": {"watch": ["日銀"], "notify": [hook.address]}}, top)
    wait_for(lambda: "reloaded" in running.log)
    say(running, ["花旗国の大統領が、きょう、ワシントンで演説しました。"])
    running.wait_for("unit")
    words.write_text("word,same_as\n日銀,日本銀行\n", encoding="utf-8")
    wait_for(lambda: running.log.count("reloaded") == 2)
    config({"new": {"watch": ["(金利"]}}, top)
    wait_for(lambda: "bracket is not closed" in running.log)
    say(running, QUAKE, BANK, start=10)
    assert hook.wait_for(1) == [BANK[0]]
    assert "old rules and words stay" in radioseg("status", endpoint, status=1).stdout
    running.stop()
    assert [alert["rule"] for alert in running.events("alert")] == ["new"]
    assert not running.events("gap")


def test_a_test_message_can_be_sent(config, hook):
    path = config({"desk": {"watch": "地震", "notify": hook.address}})
    assert radioseg("notify", "--config", path).stdout == "desk, address 1 (json): sent\n"
    hook.status = 500
    assert "failed" in radioseg("notify", "desk", "--config", path, status=1).stdout


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"notify": ["nosuch://s3cret"]}, "address 1 is not"),
        ({"notify": ["https://hooks.example/s3cret"]}, "jsons://"),
        ({"notify": ["slack://s3cret/#news"]}, "xoxb-"),
        ({"when": "fault"}, "no watch"),
        ({"watch": []}, "needs a query"),
        ({"stations": ["osaka"]}, "no station osaka"),
        ({"topics": ["XYZ"]}, "no topic XYZ"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(config, rule, message):
    said = refusal("monitor", "--config", config({"desk": {"watch": ["地震"], **rule}}))
    assert message in said and "s3cret" not in said


def test_words_from_the_air_stay_text():
    text = "@everyone <!channel> [a](http://x)\r\nBcc: x"
    alert = AlertEvent(station="a", start=1, end=2, word=text, text=text, rule="r", match="sound")
    title, body = compose([alert], [text], "", None, Wording("en"))
    assert not set("@<[\r\n") & set(title + body.splitlines()[0]) and "://" not in body
    assert len(body.splitlines()) == 3 and "Only the sound matched" in body

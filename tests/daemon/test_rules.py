"""The real daemon, with a real webhook and a real mail server."""

import json
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from radioseg_stream import AlertEvent
from radioseg_stream.notify.message import compose
from tests.daemon.servers import http_server
from tests.support import (
    AFTERSHOCK,
    BANK,
    FIRE,
    QUAKE,
    as_line,
    free_port,
    radioseg,
    refusal,
    units_of,
    wait_for,
)


class Hook:
    def __init__(self):
        self.status, self.messages = 200, []

    def __call__(self, request):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        status = self.status
        self.messages += [body] * (status == 200)
        request.reply(status=status)

    def wait_for(self, count):
        wait_for(lambda: len(self.messages) >= count)
        return [each["message"].splitlines()[0] for each in self.messages]


@pytest.fixture
def hook():
    with http_server(hook := Hook()) as url:
        hook.address = url.replace("http", "json") + "/s3cret"
        yield hook


@pytest.fixture
def config(tmp_path):
    def config(rules, top=""):
        text = f'{top}\nstations.tokyo.source = "-"\n'
        text += "".join(
            f"rules.{name}.{key} = {json.dumps(value)}\n"
            for name, rule in rules.items()
            for key, value in rule.items()
        )
        (tmp_path / "d.toml").write_text(text)
        return tmp_path / "d.toml"

    return config


def say(running, *stories, start=0):
    running.write("".join(map(as_line, units_of(*stories, start=start))))


def test_one_message_for_a_story_reaches_a_webhook_and_a_mailbox(daemon, config, hook, endpoint):
    mails = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            mails.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    mail = f"mailto://127.0.0.1:{server.port}?from=radio@example.org&to=desk@example.org"
    dead = f"json://127.0.0.1:{free_port()}/s3cret"
    rules = {
        "desk": {"watch": ["地震", "津波"], "notify": [dead, hook.address, mail]},
        "money": {"watch": ["地震 OR 金利"], "topics": ["eco"], "notify": [hook.address]},
    }
    try:
        running = daemon("--config", config(rules))
        say(running, QUAKE, BANK, FIRE)
        assert sorted(hook.wait_for(2)) == sorted([QUAKE[0], BANK[0]])
        wait_for(lambda: mails and "cannot deliver" in running.log)
        status = radioseg("status", endpoint, status=1).stdout
        assert running.stop() == 0
    finally:
        server.stop()
    (mail,) = mails
    body = mail.get_body().get_content()
    assert mail["Subject"] == "desk: 地震 (tokyo)" and len(hook.messages) == 2
    assert QUAKE[0] in body and "/#/moment/tokyo/0" in body
    assert "desk, address 1 (json)" in status and f"\t{FIRE[0][:10]}" in status
    assert "s3cret" not in status + running.log + json.dumps(running.events())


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
    title, body = compose(alert, None)
    assert not set("@<[\r\n") & set(title + body.splitlines()[0]) and "://" not in body
    assert len(body.splitlines()) == 3 and "Only the sound matched" in body

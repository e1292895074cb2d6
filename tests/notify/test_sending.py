import json
import socket
from email.utils import formatdate

import pytest
from apprise.plugins import N_MGR

from radioseg_stream.notify.addresses import recipients_of
from radioseg_stream.notify.sending import _tuned, send
from tests.daemon.receivers import Hook
from tests.daemon.servers import certified
from tests.support import free_port
from tools.endurance.receivers import DROP, Mailbox

LINK = "https://desk.example/#/moment/tokyo_fm-1/12.5"


@pytest.fixture
def hook():
    with Hook().serving() as hook:
        yield hook


def sent(address, body="地震です。"):
    (recipient,) = recipients_of(address)
    return send(recipient, "desk", body)


@pytest.mark.parametrize(
    ("status", "kind"),
    [(200, "sent"), (400, "refusal"), (401, "refusal"), (404, "doubt"), (DROP, "doubt")]
    + [(status, "outage") for status in (408, 429, 500, 503)]
    + [(status, "refusal") for status in (301, 302, 303)],
)
def test_a_refusal_is_told_from_an_outage(hook, status, kind):
    hook.status, hook.headers = status, {"Location": "/elsewhere"}
    assert sent(hook.address).kind == kind and len(hook.requests) == 1


def test_a_redirect_that_keeps_the_message_is_followed(hook):
    hook.status, hook.headers = lambda _: 200 if hook.requests else 308, {"Location": "/new"}
    assert sent(hook.address).kind == "sent" and hook.wait_for(1) == ["地震です。"]


def test_no_server_is_an_outage_and_no_answer_a_doubt():
    assert sent(f"json://127.0.0.1:{free_port()}").kind == "outage"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert sent(f"json://127.0.0.1:{silent.getsockname()[1]}?rto=0.2").kind == "doubt"


def test_retry_after_may_be_a_date(hook):
    hook.status, hook.headers = 503, {"Retry-After": formatdate(4e9, usegmt=True)}
    assert sent(hook.address).rest == 3600


def test_certificates_are_checked_against_the_users_own(tmp_path, monkeypatch):
    tls, certificate = certified(tmp_path, "a")
    with Hook().serving(tls) as hook, Mailbox(free_port()).serving(tls_context=tls) as mailbox:
        addresses = hook.address, mailbox.address("a").replace("mailto", "mailtos")
        assert all("certificate" in sent(address).reason for address in addresses)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert [sent(address).kind for address in addresses] == ["sent", "sent"]


def test_teams_gets_a_link_that_works(hook):
    assert sent(f"workflow://127.0.0.1:{hook.port}/flow/sign", LINK).kind == "outage"  # TLS only
    (recipient,) = recipients_of(f"workflow://127.0.0.1:{hook.port}/flow/sign")
    payloads = []
    recipient.service.send = lambda body, title, **_: payloads.append(body) or True
    send(recipient, "desk", f"地震です。\n{LINK}")
    assert payloads == [f"地震です。\n\n[{LINK}]({LINK})"]


def test_slack_gets_a_preview_in_each_channel(hook):
    for recipient in recipients_of("slack://T1/B2/c3/#news/desk"):
        recipient.service.webhook_url = f"http://127.0.0.1:{hook.port}"
        assert send(recipient, "desk", "地震です。").kind == "sent"
    assert [(each["channel"], each["text"]) for each in hook.messages] == [
        (channel, "desk\n地震です。") for channel in ("#news", "#desk")
    ]


def test_ntfy_gets_each_topic(hook):
    for recipient in recipients_of(f"ntfy://127.0.0.1:{hook.port}/a/b?mode=private"):
        assert send(recipient, "desk", "地震です。").kind == "sent"
    assert sorted(each["topic"] for each in hook.messages) == ["a", "b"]


def test_a_login_may_be_a_mail_address():
    (recipient,) = recipients_of("mailtos://me@example.org:p@ss@mail.example?to=a@example.org")
    service = recipient.service
    assert (service.user, service.password) == ("me@example.org", "p@ss")
    assert service.smtp_host == "mail.example" and "p@ss" not in json.dumps(repr(recipient))


def test_every_service_can_be_made_ready():
    """Most need a real token to be made, so each is made bare: nothing may be set that it bars."""
    kinds = {N_MGR[scheme] for scheme in N_MGR.schemas()}
    for kind in kinds:
        service = object.__new__(kind)
        service.verify_certificate, service.is_redirect_wanted = True, False
        assert _tuned(service, "").socket_read_timeout == 30, kind
    assert len(kinds) > 100


@pytest.mark.parametrize(
    "address",
    [
        "mailto://127.0.0.1?from=a@example.org&to=b@example.org,typo.example.org",
        "mailto://127.0.0.1?from=a@example.org&to=b@example.org&cc=c＠example.org",
        "ntfy://127.0.0.1/desk/ニュース?mode=private",
    ],
)
def test_a_mistyped_recipient_is_not_left_out_in_silence(address):
    with pytest.raises(ValueError, match="mistyped"):
        recipients_of(address)


def test_a_body_that_is_cut_off_does_not_undo_the_answer(hook):
    hook.headers = {"Content-Length": "999"}
    assert sent(hook.address).kind == "sent"

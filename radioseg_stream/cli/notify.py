"""radioseg notify"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from radioseg_stream.daemon.config import DaemonConfig, read_config
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import AlertEvent
from radioseg_stream.notify.message import compose
from radioseg_stream.notify.sending import send
from radioseg_stream.wording import Wording


def notify(
    rules: Annotated[list[str] | None, Argument(help="Rules' names.  [default: all]")] = None,
    *,
    config: Annotated[Path, Option(help="The daemon's TOML file.")],
) -> None:
    """Exits 1 if any address fails."""
    settings = DaemonConfig.parse(read_config(config), f"{config}: ")
    addressed = {name: rule for name, rule in settings.addressed.items() if rule.notify}
    for name in set(rules or ()) - addressed.keys():
        raise RadiosegError(f"{config} has no rule {name} with an address")
    if not addressed:
        raise RadiosegError(f"{config} has no rule with an address")
    failed = False
    for name in rules or addressed:
        alert = AlertEvent(
            station="radioseg",
            start=0,
            end=0,
            word=next(iter(getattr(addressed[name], "watch", ())), "test"),
            text="これはテストです。 This is a test.",
            rule=name,
            aired=datetime.now().astimezone().isoformat(timespec="seconds"),
        )
        for recipient in addressed[name].recipients(name):
            outcome = send(
                recipient, *compose([alert], [alert.text], "", None, Wording(settings.language))
            )
            failed |= outcome.kind != "sent"
            print(f"{recipient.label}: {f'failed: {outcome.reason}' if outcome.reason else 'sent'}")
    raise Exit(int(failed))

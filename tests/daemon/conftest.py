import json

import pytest

from tests.daemon.receivers import Hook
from tests.support import free_port
from tools.endurance.receivers import Mailbox


@pytest.fixture
def hook():
    with Hook().serving() as hook:
        yield hook


@pytest.fixture
def mailbox():
    with Mailbox(free_port()).serving() as mailbox:
        yield mailbox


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

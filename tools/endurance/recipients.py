"""The people of a fault run: three webhooks and two mailboxes, and whether each was told once.

Each warning has a number, so any message shows which it holds.
"""

import json
import re
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager

from tools.endurance.receivers import DROP, Hook, Mailbox
from tools.running import free_endpoint

WARNING = re.compile(r"噴火の情報、第(\d+)号")
AT_A_KILL = 1.0  # seconds before one, besides the receiver's delay, in which an answer may be lost
SLOWEST = 5


def quoted(body):
    """The warnings that a message is about, and not those that it has as context."""
    return set(WARNING.findall(body.partition("radio, ")[0]))


class Recipients:
    def __init__(self):
        self.hooks = [Hook() for _ in range(3)]
        self.mailbox = Mailbox(int(free_endpoint().rpartition(":")[2]))
        self.warnings, self.alerts, self.kills = 0, set(), []
        self.reported = defaultdict(set)  # as not delivered in the daemon's log, by recipient
        self.name, self.is_mistyped = "desk", False

    @contextmanager
    def serving(self):
        with ExitStack() as stack:
            for each in (*self.hooks, self.mailbox):
                stack.enter_context(each.serving())
            self.nowhere = free_endpoint().replace("tcp", "json")
            yield self

    def rules(self):
        notify = [*(hook.address for hook in self.hooks), self.mailbox.address("a", "b")]
        notify[0] = self.nowhere if self.is_mistyped else notify[0]
        return f'[rules.{self.name}]\nwatch = ["噴火の情報"]\nnotify = {json.dumps(notify)}\n'

    def next_warning(self):
        self.warnings += 1
        return f"えー、噴火の情報、第{self.warnings}号なんですけどね。"

    def alerted(self, text):
        self.alerts.update(WARNING.findall(text))

    def read_log(self, lines):
        for line in lines:
            if b"was not delivered" in line:
                entry = json.loads(line)
                self.reported[entry["to"].partition(", ")[2]].update(quoted(entry["text"]))

    def misbehave(self, chance):
        if chance.random() < 0.3:
            answer = chance.choice([None, None, "451 Try later", "550 No such user"])
            self.mailbox.answers[chance.choice("ab")] = answer
            return
        hook = chance.choice(self.hooks)
        hook.status = chance.choice([200, 200, 200, 200, 301, 400, 404, 429, 503, DROP])
        hook.delay = chance.choice([0, 0, SLOWEST])
        hook.headers = {"Retry-After": "2", "Location": "/moved"}

    def edit(self, chance):
        if chance.random() < 0.5:
            self.name = f"desk{chance.randrange(1000)}"
        if chance.random() < 0.7:
            self.is_mistyped = not self.is_mistyped

    def mend(self):
        self.mailbox.answers, self.is_mistyped = {}, False
        for hook in self.hooks:
            hook.status, hook.delay = 200, 0

    def _tries(self):
        """For each recipient, by its label: when it took which text, and whether it answered."""
        for number, hook in enumerate(self.hooks, 1):
            taken = [(at, b["message"], s == 200) for at, s, b in hook.requests if s in (200, DROP)]
            yield f"address {number} (json)", taken
        for number, person in enumerate("ab", 1):
            texts = (mail.get_body().get_content() for mail in self.mailbox.mails[person])
            taken = zip(self.mailbox.times[person], texts, strict=True)
            yield f"address 4 (mailto), recipient {number}", [(*each, True) for each in taken]

    def verdict(self):
        counts = Counter(alerts=len(self.alerts), untold=0, copies_without_cause=0)
        for label, tries in self._tries():
            copies = defaultdict(list)
            for at, text, answered in tries:
                is_lost = any(-AT_A_KILL < kill - at < AT_A_KILL + SLOWEST for kill in self.kills)
                for number in quoted(text):
                    copies[number].append(answered and not is_lost)
            lacking = self.alerts - copies.keys()
            reported = lacking & self.reported[label]
            counts["delivered"] += len(self.alerts & copies.keys())
            counts["reported"] += len(reported)
            counts["untold"] += len(lacking - reported)
            counts["second_copies"] += sum(len(each) - 1 for each in copies.values())
            counts["copies_without_cause"] += sum(sum(each[:-1]) for each in copies.values())
        return not counts["untold"] and not counts["copies_without_cause"], counts

"""What the tests of rules share."""

from tests.support import as_line, units_of, wait_for
from tools.endurance import receivers


class Hook(receivers.Hook):
    def wait_for(self, count):
        """The first line of each message."""
        wait_for(lambda: len(self.messages) >= count)
        return [each["message"].splitlines()[0] for each in self.messages]


def say(running, *stories, start=0):
    running.write("".join(map(as_line, units_of(*stories, start=start))))

"""radioseg devices"""

import sys

from radioseg_stream.outputs import terminal
from radioseg_stream.sources.live.cards import input_devices


def devices() -> None:
    rows = [
        (f"card:{d['index']}", d["max_input_channels"], int(d["default_samplerate"]), d["name"])
        for d in input_devices()
    ]
    terminal.print_table(("Source", "Channels", "Rate", "Name"), rows)
    if not rows:
        print("No sound card here can record.", file=sys.stderr)

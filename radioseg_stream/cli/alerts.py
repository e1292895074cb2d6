"""radioseg alerts"""

import sys
from itertools import islice
from typing import Annotated

from typer import Option

from radioseg_stream.cli.asking import Sources, open_archive
from radioseg_stream.cli.options import Json, Only
from radioseg_stream.outputs import terminal
from radioseg_stream.store.narrowing import Narrowing

_SHOWN = 50


def alerts(
    sources: Sources = None,
    *,
    rule: Annotated[str | None, Option(help="Only this rule's.")] = None,
    limit: Annotated[
        int | None, Option(min=1, help="[default: 50 on the screen, otherwise all]")
    ] = None,
    json: Json = False,
    narrowing: Annotated[Narrowing, Only("stations", "topics", "since", "until")],
) -> None:
    """The latest come first."""
    every = open_archive(sources).alerts(**narrowing.filters())
    found = (alert for alert in every if rule in (None, alert.rule))
    if json:
        for alert in islice(found, limit):
            terminal.show([alert], True)
    elif shown := list(islice(found, limit or _SHOWN)):
        rows = ((terminal.when(a), a.station, a.rule or "-", a.word, a.text) for a in shown)
        terminal.print_table(("Aired", "Station", "Rule", "Query", "Text"), rows)
        if next(found, None):
            print(f"These are the latest {len(shown)}. For more, give --limit.", file=sys.stderr)
    else:
        print("No alerts found.", file=sys.stderr)

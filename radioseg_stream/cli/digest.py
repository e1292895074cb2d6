"""radioseg digest"""

import json as json_module
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from radioseg_stream.cli.asking import Sources, open_archive
from radioseg_stream.cli.options import Json, Only
from radioseg_stream.outputs.digest import make_digest
from radioseg_stream.outputs.digest_text import as_lines, as_table
from radioseg_stream.outputs.pages import single_page
from radioseg_stream.plumbing.files import refuse_existing, refuse_input, write_text
from radioseg_stream.settings import Settings
from radioseg_stream.store.narrowing import Narrowing


def digest(
    sources: Sources = None,
    *,
    narrowing: Narrowing,
    queries: Annotated[
        list[str] | None, Option("--query", help="Give this query's airtime too. Repeatable.")
    ] = None,
    limit: Annotated[int, Option(min=1, help="The number of threads.")] = 20,
    json: Json = False,
    markdown: Annotated[Path | None, Option(help="Write it as Markdown.")] = None,
    html: Annotated[Path | None, Option(help="Write it as a page, with charts.")] = None,
    csv: Annotated[Path | None, Option(help="Write the airtime as a table for Excel.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace files that exist.")] = False,
    settings: Annotated[Settings, Only("model", "words")],
) -> None:
    """Without a period, it covers a journal's last 24 hours, or all of any other source."""
    for path in filter(None, (markdown, html, csv)):
        refuse_input(path, sources or ())
        refuse_existing(path, overwrite)
    result = make_digest(open_archive(sources, settings), narrowing.filters(), queries or (), limit)
    if markdown:
        write_text(markdown, as_lines(result, markdown=True), overwrite=overwrite)
    if html:
        write_text(html, single_page("digest", "radioseg", asdict(result)), overwrite=overwrite)
    if csv:
        write_text(csv, as_table(result), overwrite=overwrite)
    if json:
        print(json_module.dumps(asdict(result)))
    elif not any(each.stories for each in result.airtime):
        print("No stories found.", file=sys.stderr)
    elif not (markdown or html or csv):
        sys.stdout.writelines(as_lines(result, markdown=False))

"""radioseg digest"""

import json as json_module
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from radioseg_stream.cli.asking import Sources, open_archive
from radioseg_stream.cli.options import Json, Only
from radioseg_stream.errors import RadiosegError
from radioseg_stream.outputs.digest import By, make_digest
from radioseg_stream.outputs.digest_text import as_lines, as_table
from radioseg_stream.plumbing.files import refuse_existing, refuse_input, write_text
from radioseg_stream.settings import Settings
from radioseg_stream.sources.live.origins import origin_of
from radioseg_stream.store.narrowing import Narrowing
from radioseg_stream.wording import Language, Wording


def digest(
    sources: Sources = None,
    *,
    narrowing: Narrowing,
    queries: Annotated[
        list[str] | None,
        Option("--query", help="Count its mentions, and keep only its threads. Repeatable."),
    ] = None,
    by: Annotated[By | None, Option(help="Count mentions by day or week.")] = None,
    language: Annotated[Language | None, Option(help="[default: the locale's]")] = None,
    console_url: Annotated[str | None, Option(help="Link each thread to this console.")] = None,
    limit: Annotated[int, Option(min=1, help="The number of threads.")] = 20,
    json: Json = False,
    markdown: Annotated[Path | None, Option(help="Write it as Markdown.")] = None,
    html: Annotated[Path | None, Option(help="Write it as a page, with charts.")] = None,
    csv: Annotated[
        Path | None, Option(help="Write a table for Excel: airtime, or with --by, mentions.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace files that exist.")] = False,
    settings: Annotated[Settings, Only("model", "words")],
) -> None:
    """Without a period or --by, it covers only the last 24 hours of a journal."""
    paths = [path for path in (markdown, html, csv) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise RadiosegError("--markdown, --html and --csv each need a file of their own")
    for path in paths:
        refuse_input(path, sources or ())
        refuse_existing(path, overwrite)
    if by and not queries:
        raise RadiosegError("--by counts mentions, so it needs a --query")
    if console_url and not (origin_of(console_url) and console_url.isprintable()):
        raise RadiosegError("--console-url takes an http(s) URL")
    archive, say = open_archive(sources, settings), Wording(language)
    result = make_digest(archive, narrowing.filters(), queries or (), limit, by)
    if markdown:
        write_text(markdown, as_lines(result, say, True, console_url), overwrite=overwrite)
    if html:
        from radioseg_stream.outputs.digest_page import as_page

        write_text(html, as_page(result, archive, language, console_url), overwrite=overwrite)
    if csv:
        write_text(csv, as_table(result, by is not None), overwrite=overwrite)
    if json:
        print(json_module.dumps(asdict(result)))
    elif not (markdown or html or csv):
        sys.stdout.writelines(as_lines(result, say, False, console_url))

"""A digest for the terminal, as Markdown, as a page for mail, and as tables."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from radioseg_stream.outputs.digest import Digest, ThreadSummary
from radioseg_stream.outputs.spreadsheet import Cell, spreadsheet
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.plumbing.times import shown
from radioseg_stream.wording import Wording

_BAR = 24  # characters
_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")


class Item(NamedTuple):
    title: str
    story: str
    details: list[str]


class Section(NamedTuple):
    """It has items, or a table whose first row is its heading."""

    title: str
    items: Sequence[Item] = ()
    table: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()


def title_of(digest: Digest, say: Wording) -> str:
    period = (
        (say("{} to {}", shown(digest.since), shown(digest.until)),)
        if digest.since and digest.until
        else ()
    )
    return ": ".join([say("Digest"), *period])


def sections(digest: Digest, say: Wording) -> Iterator[Section]:
    """What was asked comes first."""
    if queries := [each.name for each in digest.airtime if each.by == "query"]:
        yield Section(say("Mentions"), table=_counts(digest, queries, say))
    if digest.mentions:
        places = Counter[tuple[str, ...]]()
        for each in digest.mentions:
            places[each.query, each.station, say.name(each.kind)] += each.count
        head = [say(name) for name in ("Query", "Station", "Kind", "Mentions")]
        yield Section("", table=[head, *([*key, str(n)] for key, n in places.most_common())])
    more = [say("And {} more threads.", digest.more_threads)] * bool(digest.more_threads)
    items = [_item(thread, say) for thread in digest.threads]
    yield Section(
        say("Threads, by airtime"), items, notes=more if items else [say("Nothing found.")]
    )
    for by in dict.fromkeys(each.by for each in digest.airtime):
        rows = [each for each in digest.airtime if each.by == by]
        most = max(each.seconds for each in rows)
        table = [[say(name) for name in ("Time", "Share", "Stories", "Name")]] + [
            [
                clock(r.seconds),
                _bar(r.seconds, most),
                str(r.stories),
                say.name(r.name) if by == "topic" else r.name,
            ]
            for r in rows
        ]
        whole = [say("This is all the airtime, whatever the query.")] * (by == "station")
        yield Section(say(f"Airtime by {by}"), table=table, notes=whole if queries else ())


def _counts(digest: Digest, queries: list[str], say: Wording) -> list[list[str]]:
    counts = Counter[tuple[str, str | None]]()
    for each in digest.mentions:
        counts[each.query, each.period] += each.count
    undated = [None] * (not digest.periods or any(period is None for _, period in counts))
    most, other = max(counts.values(), default=0), say("Undated" if digest.periods else "Total")
    return [[say(name) for name in ("Period", "Share", "Mentions", "Query")]] + [
        [period or other, _bar(counts[query, period], most), str(counts[query, period]), query]
        for query in queries
        for period in (*digest.periods, *undated)
    ]


def _item(thread: ThreadSummary, say: Wording) -> Item:
    def where(station: str, aired: str | None) -> str:
        return say("{} at {}", station, shown(aired)) if aired else station

    first = where(thread.first_station, thread.first_aired)
    details = [thread.lead] if thread.lead else []
    details.append(
        say("First on {}; airings: {}, {}", first, thread.airings, clock(thread.seconds))
    )
    if thread.earlier_changes:
        details.append(say("{} earlier updates are left out.", thread.earlier_changes))
    for change in thread.changes:
        more = f" {say('(more new sentences: {})', change.more)}" * bool(change.more)
        details.append(
            say("New on {}: {}", where(change.station, change.aired), change.text) + more
        )
    return Item(f"{thread.headline} ({say.name(thread.topic)})", thread.story, details)


def _bar(value: float, most: float) -> str:
    return "█" * round(_BAR * value / (most or 1))


def story_link(console: str, story: str) -> str:
    return f"{console.rstrip('/')}/#/story/{quote(story, safe='')}"


def as_lines(digest: Digest, say: Wording, markdown: bool, console: str | None) -> Iterator[str]:
    text: Callable[[object], str] = _escaped if markdown else one_line
    yield f"{'# ' * markdown}{text(title_of(digest, say))}\n"
    for section in sections(digest, say):
        yield f"\n{'## ' * markdown}{section.title}\n\n" if section.title else "\n"
        for number, (title, story, details) in enumerate(section.items, 1):
            yield f"{number}. {text(title)}\n"
            link = [f"<{story_link(console, story)}>"] if console else []
            yield from (
                f"   {'-' if markdown else ' '} {line}\n" for line in (*map(text, details), *link)
            )
        for number, row in enumerate(section.table):
            if markdown:
                yield f"| {' | '.join(map(text, row))} |\n" + ("|---" * len(row) + "|\n") * (
                    not number
                )
            elif not section.title:
                yield "  ".join(map(text, row)) + "\n"
            elif number:
                yield f"{row[0]:>10}  {row[1]:<{_BAR}}  {row[2]:>5}  {text(row[3])}\n"
        yield from (f"\n{note}\n" for note in section.notes)


def as_mail(digest: Digest, say: Wording, console: str | None, inert: Callable[[str], str]) -> str:
    """With no script, and no style that a mail reader would drop."""

    def tag(name: str, *inner: str, style: str = "") -> str:
        return f"<{name}{f' style={style!r}' * bool(style)}>{''.join(inner)}</{name}>\n"

    def text(value: str) -> str:
        return html.escape(inert(value))

    def entry(item: Item) -> str:
        link = console and html.escape(story_link(console, item.story))
        title = tag("b", f'<a href="{link}">{text(item.title)}</a>' if link else text(item.title))
        return tag(
            "li", title, *(tag("div", text(each)) for each in item.details), style="margin:10px 0"
        )

    parts = [tag("h2", text(title_of(digest, say)))]
    for section in sections(digest, say):
        rows = (
            tag(
                "tr",
                *(
                    tag("td" if n else "th", text(c) + " ", style="padding:1px 8px;text-align:left")
                    for c in row
                ),
            )
            for n, row in enumerate(section.table)
        )
        parts += [tag("h3", section.title)] * bool(section.title)
        parts.append(
            tag("table", *rows) if section.table else tag("ol", *map(entry, section.items))
        )
        parts += [tag("p", note) for note in section.notes]
    body = tag("body", *parts, style="font-family:sans-serif;line-height:1.6;max-width:46em")
    return f'<!doctype html><html lang="{say.language}">{body}</html>'


def as_table(digest: Digest, is_counted: bool) -> Iterator[str]:
    """Mentions, with a zero for a period that has none; or else airtime."""
    if not is_counted:
        rows = ((each.by, each.name, each.seconds, each.stories) for each in digest.airtime)
        return spreadsheet(("by", "name", "seconds", "stories"), rows)
    said = {(each.query, each.period) for each in digest.mentions}
    queries = [each.name for each in digest.airtime if each.by == "query"]
    counts: list[Sequence[Cell]] = [
        *((m.period, m.query, m.station, m.kind, m.count) for m in digest.mentions),
        *((p, q, None, None, 0) for q in queries for p in digest.periods if (q, p) not in said),
    ]
    counts.sort(key=lambda row: str(row[0]))
    return spreadsheet(("period", "query", "station", "kind", "mentions"), counts)


def _escaped(text: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))

// `ofThread` gives a thread's link and its button to play. `more` is given the words for those left out.
function digestView(digest, ofThread, more = (text) => make("p.soft", {}, text)) {
  const where = (station, aired) => (aired ? `${station}, ${dated(aired)}` : station);
  const threads = digest.threads.map((each) => {
    const { link, play } = ofThread(each);
    return keyed(each.thread, coloured(make("article", {},
      make("div.facts", {}, play, topicChip(each.topic), make("b", {}, `${say("Airtime")} ${duration(each.seconds)}`),
        make("span", {}, counted(each.airings, "airing", "airings")),
        make("span", {}, `${say("First on")} ${where(each.first_station, each.first_aired)}`)),
      japanese("h3", link ? make("a", { href: link }, each.headline) : each.headline),
      each.lead && japanese("p", each.lead),
      each.earlier_changes > 0 && make("p.soft", {}, `${each.earlier_changes} ${say("earlier updates are left out")}`),
      each.changes.map((change) => make("p.new", {}, make("span.tag", {}, say("New")), " ", japanese("span", change.text), " ",
        make("span.soft", {}, where(change.station, change.aired), change.more > 0 && ` · ${change.more} ${say("more new sentences")}`)))), each.topic));
  });
  const charts = ["topic", "station"].map((by) => {
    const rows = digest.airtime.filter((row) => row.by === by).slice(0, 30);
    const longest = Math.max(1, ...rows.map((row) => row.seconds));
    return rows.length > 0 && [make("h2", {}, say(`Airtime by ${by}`)), make("div.panel", {}, rows.map((row) => {
      const bar = make("div.bar");
      bar.style.width = `${(100 * row.seconds) / longest}%`;
      return [make("div.spread", {}, make("span", {}, by === "topic" ? topicName(row.name) : row.name),
        make("span.soft", {}, `${duration(row.seconds)} · ${counted(row.stories, "story", "stories")}`)),
      by === "topic" ? coloured(bar, row.name) : bar];
    }))];
  });
  return [digest.since && make("p.soft", {}, `${dated(digest.since)} – ${dated(digest.until)}`), digest.notes.map((note) => make("p.soft", {}, note)),
    digest.airtime.filter((row) => row.by === "query").map((row) => mentionsView(digest, row)),
    make("div.columns", {},
      make("section", {}, make("h2", {}, say(threads.length ? "Threads, by airtime" : "No stories found")), threads,
        digest.more_threads > 0 && more(`${digest.more_threads} ${say("more threads")}`)),
      make("aside", {}, charts, digest.airtime.some((row) => row.by === "query") && make("p.soft", {}, say("Whatever the query"))))];
}

// A bar for each day or week, divided by kind; and a table by station.
function mentionsView({ mentions, periods }, { name: query, seconds, stories }) {
  const own = mentions.filter((each) => each.query === query), total = (rows) => rows.reduce((sum, each) => sum + each.count, 0);
  const byPeriod = Map.groupBy(own, (each) => each.period), kinds = [...new Set(own.map((each) => each.kind))];
  const most = Math.max(1, ...[...byPeriod.values()].map(total)), ofKind = (rows, kind) => total(rows.filter((each) => each.kind === kind));
  const shade = (kind) => (kind === "news" ? "INT" : `(${kind})`), name = (kind) => (kind === "news" ? say("News") : topicName(shade(kind)));
  const bars = [...periods, ...(periods.length && byPeriod.has(null) ? [null] : [])].map((period) => {
    const rows = byPeriod.get(period) ?? [];
    return make("div.lane.count", {}, make("time", {}, period ?? say("Undated")), make("div", {}, kinds.map((kind) => {
      const bar = coloured(make("i", { title: `${name(kind)}: ${ofKind(rows, kind)}` }), shade(kind));
      bar.style.width = `${(88 * ofKind(rows, kind)) / most}%`;
      return bar;
    }), ` ${total(rows)}`));
  });
  const row = (head, rows) => make("tr", {}, make("th", {}, head), kinds.map((kind) => make("td", {}, ofKind(rows, kind))), make("td", {}, total(rows)));
  return [make("h2", {}, `${say("Mentions")}: `, japanese("span", query), ` (${total(own)})`),
    make("p.soft.answer", {}, `${say("Airtime")} ${duration(seconds)} · ${counted(stories, "story or segment", "stories and segments")}`), (own.length > 0 || bars.length > 0) && make("div.panel.mentions", {}, bars,
    own.length > 0 && make("table", {}, make("tr", {}, make("th"), kinds.map((kind) => make("th", {}, coloured(make("span.topic", {}, name(kind)), shade(kind)))), make("th", {}, say("Total"))),
      [...Map.groupBy(own, (each) => each.station)].sort().map(([station, rows]) => row(station, rows))))];
}

if (document.body.dataset.kind === "digest") {
  ownTopics = DATA.airtime.filter((row) => row.by === "topic" && row.name !== "none").map((row) => row.name).sort();
  const ofThread = ({ story }) => ({ link: DATA.links[story], play: DATA.audio[story] && playButton(() => [player.start(DATA.audio[story]), player.mark({})]) });
  player.onerror = () => player.tell(say("This browser could not play it"));
  begin(() => $("view").replaceChildren(make("div", {}, digestView(DATA, ofThread))));
}

function digestView(digest, threadLink) {
  const where = (station, aired) => (aired ? `${station}, ${dated(aired)}` : station);
  const threads = digest.threads.map((each) => coloured(make("article", {},
    make("div.facts", {}, topicChip(each.topic), make("b", {}, clock(each.seconds)),
      make("span", {}, counted(each.airings, "airing", "airings")),
      make("span", {}, `${say("First on")} ${where(each.first_station, each.first_aired)}`)),
    japanese("h3", threadLink ? make("a", { href: threadLink(each.thread) }, each.headline) : each.headline),
    each.changes.map((change) => make("p.new", {}, make("span.tag", {}, say("New")), " ", japanese("span", change.text), " ",
      make("span.soft", {}, where(change.station, change.aired))))), each.topic));
  const charts = ["query", "topic", "station"].map((by) => {
    const rows = digest.airtime.filter((row) => row.by === by).slice(0, 30);
    const longest = Math.max(1, ...rows.map((row) => row.seconds));
    return rows.length > 0 && [make("h2", {}, say(`Airtime by ${by}`)), make("div.panel", {}, rows.map((row) => {
      const bar = make("div.bar");
      bar.style.width = `${(100 * row.seconds) / longest}%`;
      return [make("div.spread", {}, make("span", {}, by === "topic" ? topicName(row.name) : row.name),
        make("span.soft", {}, `${clock(row.seconds)} · ${counted(row.stories, "story", "stories")}`)),
      by === "topic" ? coloured(bar, row.name) : bar];
    }))];
  });
  return make("div.columns", {},
    make("section", {}, make("h2", {}, say(threads.length ? "Threads, by airtime" : "No stories found")), threads,
      digest.more_threads > 0 && make("p.soft", {}, `${digest.more_threads} ${say("more threads")}`)),
    make("aside", {}, charts));
}

if (document.body.dataset.kind === "digest") {
  ownTopics = DATA.airtime.filter((row) => row.by === "topic" && row.name !== "none").map((row) => row.name).sort();
  begin(() => $("view").replaceChildren(digestView(DATA)));
}

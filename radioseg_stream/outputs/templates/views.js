// The console's views. Each is given the parts and the parameters of its address, and returns nodes.
const filled = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));
const address = (parts, values = {}) => `#/${parts.map(encodeURIComponent).join("/")}?${filled(values)}`.replace(/\?$/, "");
const linksOf = (story, values) => ({ story: storyLink(story, values), thread: story.thread && address(["thread", story.thread]) });
const momentLink = (station, time) => address(["moment", station, time]);
const storyLink = (story, values) => (story.on_air ? momentLink(story.station, story.start) : address(["story", story.id], values));
const audioLink = (event, [start, end]) => `api/v1/audio?${new URLSearchParams({ station: event.recording ?? event.station, start, end })}`;
const localDate = (moment) => new Date(moment).toLocaleDateString("sv");
const midnight = (date, days = 0, hours = 0) => {
  const moment = new Date(`${date}T00:00`);
  return new Date(moment.getFullYear(), moment.getMonth(), moment.getDate() + days, hours);
};

class Refusal extends Error {}

async function ask(view, values = {}) {
  const answer = await fetch(`api/v1/${view}?${filled(values)}`, { signal: AbortSignal.timeout(view === "now" ? 5000 : 120000) });
  const data = await answer.json();
  if (!answer.ok) throw new Refusal(data.error);
  return data;
}

let known; // the stations and topics that have stories
async function about(fresh = false) {
  if (fresh || !known) ({ topics: ownTopics } = known = await ask("about"));
  return known;
}

const narrowed = ({ station, kind, topic, from, to }) => ({ station, kind, topic, from: from && midnight(from).toJSON(), to: to && midnight(to, 1).toJSON() });
const choice = (name, label, value, options) => make("select", { name, ariaLabel: say(label) },
  options.map(([key, text]) => make("option", { value: key, selected: key === (value ?? "") }, text)));

function form(view, ...fields) {
  const node = make("form.row", {}, fields);
  node.onsubmit = (event) => {
    event.preventDefault();
    location.hash = address([view], Object.fromEntries(new FormData(node)));
  };
  return node;
}

async function filters(values) {
  const { stations, topics } = await about(true);
  const date = (name, label) => make("label.soft", {}, `${say(label)} `, make("input", { type: "date", name, value: values[name] ?? "" }));
  return [choice("station", "Station", values.station, [["", say("All stations")], ...stations.map((each) => [each, each])]),
    choice("kind", "Kind", values.kind, [["", say("All kinds")], ["news", say("News")], ...[...KINDS.keys()].map((each) => [each.slice(1, -1), topicName(each)])]),
    choice("topic", "Topic", values.topic, [["", say("All topics")], ...topics.map((each) => [each, topicName(each)])]),
    date("from", "From"), date("to", "To")];
}

const faultOf = (error) => {
  if (error instanceof Refusal) return make("p.fault", { role: "alert" }, error.message);
  throw error;
};
const headlineRow = (story, when) => make("div", {}, make("time", {}, when), topicChip(story.topic),
  make("a", { href: storyLink(story), lang: "ja" }, story.headline));

// The stories of a page of hits, each with its own as lines.
function storiesOf({ items, audio }) {
  const partsOf = ({ sentence, marks, match }) => {
    const letters = [...sentence], parts = [];
    let done = 0;
    for (const [start, end, how] of marks) {
      if (start >= done) parts.push([letters.slice(done, start).join(""), null], [letters.slice(start, (done = end)).join(""), how]);
    }
    return [...parts, [letters.slice(done).join(""), marks.length ? null : match]];
  };
  return [...Map.groupBy(items, (item) => (item.piece ?? item).id)].map(([id, hits]) => asStory(hits[0].piece ?? hits[0], {
    offset: id in audio ? -audio[id] : null, lines: hits.filter((hit) => hit.piece).map((hit) => ({ start: hit.start, parts: partsOf(hit) })) }));
}

function storyPage({ piece, lines, why, gaps, audio }, time) {
  const story = asStory(piece, { lines, why, gaps, offset: audio === null ? null : -audio }), card = storyCard(story, linksOf(story));
  const save = (href, label) => make("a.button", { href, download: "" }, say(label));
  player.stories = story.on_air ? [] : [story];
  card.append(make("div.row", {},
    audio === null ? make("span.soft", {}, say("Its audio is not kept")) : save(audioLink(story, [story.start - 0.3, story.end + 0.3]), "Save the clip"),
    save(`api/v1/pieces/${encodeURIComponent(story.id)}/transcript`, "Save the text")), ...transcript(story));
  (time ? lines.findLast((line) => line.start <= Number(time)) : lines.find(hasHit))?.node.classList.add("current");
  return card;
}

const alertCard = ({ alert, audio }) => coloured(make("article.alert", {},
  make("div.facts", {}, audio && make("button.play", { id: `alert-${alert.seq}`, onclick: () => player.start(audioLink(alert, audio)) }, `▶ ${say("Play")}`),
    make("b", {}, alert.rule ? `${alert.rule}: ${alert.word}` : alert.word),
    make("a", { href: momentLink(alert.station, alert.start) }, `${alert.station}, ${dated(alert.aired)}`),
    alert.match === "sound" && make("span.tag", {}, say("Only the sound matched"))),
  japanese("p", alert.text)), alert.topic);

function stationCard({ name, status, open, lines, stories }) {
  const state = status?.state ?? "stopped", onAir = status && open;
  return coloured(make("article.station", {},
    make("div.facts", {}, make("h2", {}, name), onAir && topicChip(open.to_topic), make(`span.state.${state}`, {}, say(state.replace("_", " ")))),
    status && make("p.soft", {}, `${say("Last heard:")} ${status.last_heard ? dated(status.last_heard) : say("never")}`),
    status?.error && make("p.fault", {}, status.error),
    onAir ? japanese("h3", make("a", { href: momentLink(name, open.time) }, status.on_air || "…")) : make("h3.soft", {}, say("No story is on air")),
    japanese("div.words", lines.map((line) => make("div", {}, marked(line)))),
    make("div.list", {}, stories.map((each) => headlineRow(each, each.aired && timeOfDay(each.aired).slice(0, 5))))),
  onAir ? open.to_topic : null);
}

function lanes(stories, first, last, label) {
  const place = (node, start, length) => {
    Object.assign(node.style, { left: `${(100 * (start - first)) / (last - first)}%`, width: length && `${(100 * length) / (last - first)}%` });
    return node;
  };
  const step = [60, 300, 600, 1800, 3600, 10800, 21600].find((each) => (last - first) / each <= innerWidth / 85) ?? 86400;
  const ticks = Array.from({ length: Math.min(50, Math.ceil((last - first) / step)) }, (_, number) => first + number * step);
  return make("div.panel", {},
    make("div.lane", {}, make("span"), make("div.track.axis", {}, ticks.map((time) => place(make("time", {}, label(time)), time)))),
    [...Map.groupBy(stories, (story) => story.lane)].sort().map(([station, own]) => make("div.lane", {}, make("b", {}, station),
      make("div.track", {}, own.map(({ link, time, length, topic, headline }) => place(coloured(
        make("a", { href: link, tabIndex: -1, title: `${label(time)} ${topicName(topic)}: ${headline}` }), topic), time, length))))),
    make("div.facts", {}, [...new Set(stories.map((story) => story.topic))].sort().map(topicChip)));
}

const VIEWS = {
  async now() {
    const { running, faults, undelivered, stations, alerts } = await ask("now");
    return [!running && make("p.fault", {}, say("The daemon is not running")),
      Object.entries(faults).map(([what, fault]) => make("p.fault", {}, `${what}: ${fault}`)),
      undelivered.map((message) => make("p.fault", {}, `${say("Not delivered:")} ${message}`)),
      make("div.columns", {}, make("section", {}, make("h2", {}, say("Now")), make("div.stations", {}, stations.map(stationCard))),
        make("aside", {}, make("h2", {}, say("Alerts")), alerts.length ? alerts.map(alertCard) : make("p.soft", {}, say("No alerts yet"))))];
  },

  async day(_, values) {
    const { latest } = await about(true), date = values.date ?? localDate(latest);
    const [hour, hours] = values.hour ? [Number(values.hour), 1] : [0, 24];
    const [from, to] = [midnight(date, 0, hour), midnight(date, 0, hour + hours)];
    const { items } = await ask("pieces", { text: "false", limit: 10000, ...(latest && { from: from.toJSON(), to: to.toJSON() }) });
    const stories = items.map((piece) => asStory(piece, {
      time: latest ? Date.parse(piece.aired) / 1000 : piece.start, length: piece.end - piece.start,
      lane: latest ? piece.station : piece.recording ?? piece.station, link: storyLink(piece) }));
    const label = latest ? (time) => timeOfDay(time * 1000).slice(0, 5) : clock;
    const grain = latest ? 600 : 1, ends = stories.map((story) => story.time + story.length);
    const first = latest ? Math.floor(Math.min(...stories.map((story) => story.time)) / grain) * grain : 0;
    const turn = (days, text) => make("a.button", { href: address(["day"], { date: localDate(midnight(date, days)) }) }, text);
    const picker = form("day", turn(-1, `‹ ${say("Earlier")}`), make("input", { type: "date", name: "date", value: date, ariaLabel: say("Date") }),
      choice("hour", "Hours", values.hour, [["", say("Whole day")], ...Array.from({ length: 24 }, (__, each) => [`${each}`, `${each}:00`])]),
      make("button", {}, say("Show")), turn(1, `${say("Later")} ›`));
    return [latest && picker, !stories.length ? make("p.soft", {}, say("Nothing found")) : [
      lanes(stories, first, Math.ceil(Math.max(...ends) / grain) * grain, label),
      make("h2", {}, `${say("Latest")} (${Math.min(500, stories.length)} / ${stories.length})`),
      make("div.panel.list", {}, stories.slice(0, 500).map((each) => headlineRow(each, `${label(each.time)} ${each.lane}`)))]];
  },

  async search(_, values) {
    const fields = form("search",
      make("input", { id: "search", type: "search", name: "q", value: values.q ?? "", ariaLabel: say("Search"), placeholder: say("Words, with AND, OR, NOT, brackets and quotes") }),
      await filters(values), make("label", {}, make("input", { type: "checkbox", name: "subject", checked: !!values.subject }), ` ${say("By subject")}`),
      make("button", {}, say("Search")));
    const asked = { q: values.q, ...narrowed(values), ...(values.subject ? { limit: 20 } : { after: values.after }) };
    const results = values.q && await ask(values.subject ? "similar" : "search", asked).then((page) => {
      const stories = (player.stories = storiesOf(page));
      for (const story of stories) storyCard(story, linksOf(story, { q: !values.subject && values.q })).append(...transcript(story));
      return [page.notes.map((note) => make("p.soft", {}, note)),
        page.near.length > 0 && make("div.row.near", {}, say("Nearly the same sound:"),
          page.near.map((word) => make("a", { href: address(["search"], { ...values, q: `"${word}"` }), lang: "ja" }, word))),
        stories.length ? stories.map((story) => story.card) : make("p.soft", {}, say("Nothing found")),
        page.next && make("a.button", { href: address(["search"], { ...values, after: page.next }) }, say("More"))];
    }, faultOf);
    return [fields, results];
  },

  async digest(_, values) {
    const label = say("Airtime of a query");
    return [form("digest", await filters(values), make("input", { type: "search", name: "q", value: values.q ?? "", placeholder: label, ariaLabel: label }),
      choice("by", "Count", values.by, [["", say("Whole period")], ["day", say("By day")], ["week", say("By week")]]), make("button", {}, say("Show"))),
      await ask("digest", { q: values.q, by: values.q && values.by, limit: 30, ...narrowed(values) })
        .then((digest) => digestView(digest, ({ thread }) => ({ link: address(["thread", thread]) })), faultOf)];
  },

  async thread([id]) {
    const stories = (await ask("pieces", { thread: id, text: "false", limit: 500 })).items.reverse();
    if (!stories.length) return [make("p.soft", {}, say("Nothing found"))];
    return [make("h2", {}, `${say("Thread")}: ${counted(stories.length, "airing", "airings")}`),
      stories.map((story) => storyCard(story, { story: linksOf(story).story }))];
  },

  async story([id], { q, t }) {
    return [storyPage(await ask(`pieces/${encodeURIComponent(id)}`, { q }), t)];
  },

  async moment([station, time]) {
    const told = await ask("moment", { station, time });
    if (!told.piece.on_air) return location.replace(address(["story", told.piece.id], { t: time }));
    return [told.alerts.filter(({ alert }) => Math.abs(alert.start - time) < 0.01).map(alertCard), storyPage(told, time)];
  },
};

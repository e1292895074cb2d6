// What is on air, and the alerts.
const playAlert = (alert) => listen({ station: inputOf(alert), time: alert.start }, alert.end - alert.start + AFTER_ALERT);

const alertCard = ({ alert, audio }) => keyed(`${inputOf(alert)} ${alert.start} ${alert.rule} ${alert.word} ${alert.seq}`, coloured(make("article.alert", {},
  make("div.facts", {}, audio && playButton(() => playAlert(alert)),
    make("b", {}, alert.rule ? `${alert.rule}: ${alert.word}` : alert.word),
    make("a", { href: momentLink(inputOf(alert), alert.start) }, `${alert.station}, ${alert.aired ? dated(alert.aired) : clock(alert.start)}`),
    alert.relation && make("span.tag", {}, say(alert.relation)),
    alert.match === "sound" && make("span.tag", {}, say("Only the sound matched"))),
  japanese("p", alert.text, /[、,]$/.test(alert.text) && "…")), alert.topic));

function stationCard({ name, status, open, lines, stories }) {
  const state = status?.state ?? "stopped", onAir = status && open;
  return keyed(name, coloured(make("article.station", {},
    make("div.facts", {}, make("h2", {}, name), onAir && topicChip(open.to_topic), make(`span.state.${state}`, {}, say(state.replace("_", " ")))),
    status && make("p.soft", {}, `${say("Last heard:")} ${status.last_heard ? dated(status.last_heard) : say("never")}`),
    status?.error && make("p.fault", {}, inOwnWords(status.error)),
    onAir ? japanese("h3", make("a", { href: momentLink(name, open.time) }, `${status.on_air ?? ""}…`)) : make("h3.soft", {}, say("No story is on air")),
    japanese("div.words", lines.map((line) => make("div", {}, marked(line)))),
    make("div.list", {}, stories.map((each) => headlineRow(each, each.aired && timeOfDay(each.aired).slice(0, 5))))),
  onAir ? open.to_topic : null));
}

VIEWS.now = {
  load: () => ask("now"),
  poll: () => POLL,
  draw: ({ running, faults, undelivered, stations, alerts }) => [
    !running && make("p.fault", {}, say("The daemon is not running")),
    Object.entries(faults).map(([what, fault]) => make("p.fault", {}, `${inOwnWords(what)}: ${inOwnWords(fault)}`)),
    undelivered.map((message) => make("p.fault", {}, `${say("Not delivered:")} ${inOwnWords(message)}`)),
    make("div.columns.now", {}, make("section", {}, make("h2", {}, say("Now")), make("div.stations", {}, stations.map(stationCard))),
      make("aside", {}, make("div.spread", {}, make("h2", {}, say("Alerts")), alerts.length > 0 && make("a", { href: address(["alerts"]) }, say("All alerts"))),
        alerts.length ? alerts.map(alertCard) : make("p.soft", {}, say("No alerts yet"))))],
};

VIEWS.alerts = {
  async load(_, values) {
    await about();
    return orRefusal(Promise.resolve(values).then(narrowed).then(async (asked) => ({ ...await ask("alerts", asked), asked })));
  },
  poll: (page) => DATA.live && !page.isLonger && 3 * POLL,
  draw: (page, values) => [form("alerts", stationChoice(values), dates(values), make("button", {}, say("Show"))),
    page.refusal ? faultNode(page.refusal)
      : [page.items.length ? page.items.map((alert) => alertCard({ alert, audio: known.has_audio })) : nothing(), nextPage(page, "alerts", page.asked)]],
};

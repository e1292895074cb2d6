// A moment: the story or segment that holds it, with the sentence of that moment marked.
const LEAD_IN = 10; // seconds at most of a sentence that are played before the line that was meant

function momentView(told, time) {
  const story = storyOf(told), { lines } = story, input = inputOf(story);
  const alerts = told.alerts.filter(({ alert }) => Math.abs(alert.start - time) < 0.01);
  const isInside = time >= story.start - 1 && time <= story.end + 1;
  let at = time > story.start || alerts.length ? lines.findLastIndex((line) => line.start <= time + 0.01) : lines.findIndex(hasHit);
  story.target = lines[at];
  const leadsIn = (line) => line?.start > story.target?.start - LEAD_IN && !/[。！？!?]$/.test(line.parts.map(([text]) => text).join(""));
  while (leadsIn(lines[at - 1])) at--;
  story.from = lines[at]?.start;

  const name = fileName(story.station, story.aired ? airedAt(story, story.start) : story.start, story.aired);
  const turn = (start, text) => start !== null && make("a.button", { href: momentLink(input, start) }, text);
  const card = storyCard(story, linksOf(story));
  card.append(make("div.row", {},
    player.canPlay(story)
      ? saveButton("Save the clip", () => [apiLink("audio", { station: input, start: story.start - 0.3, end: story.end + 0.3 }), `${name}.mp3`])
      : make("span.soft", {}, say("Its audio is not kept")),
    saveButton("Save the text", () => [`api/v1/pieces/${encodeURIComponent(story.id)}/transcript`, `${name}.txt`]),
    story.aired && make("a.button", { href: address(["day"], { date: dateOf(story.aired), hour: `${parseInt(timeOfDay(story.aired), 10)}` }) }, say("This hour"))),
  ...transcript(story, inOwnWords));
  card.dataset.key = "piece"; // its start may yet move, while it is on air
  return [time !== null && !isInside && make("p.soft", {}, say("Nothing was heard then. This is the nearest")), alerts.map(alertCard), card,
    make("div.spread", {}, turn(told.earlier, `‹ ${say("Earlier")}`) || make("span"), turn(told.later, `${say("Later")} ›`))];
}

function inZone(time) {
  const asIfUtc = /^\d{4}-\d\d-\d\d([T ][\d:.]+)?$/.test(time) && Date.parse(`${time.replace(" ", "T")}${time[10] ? "" : "T00:00"}Z`);
  return asIfUtc ? stamp(instant("1970-01-01", asIfUtc / 1000)) : time;
}

// Its time is in seconds of the input, or else it is an air time.
VIEWS.moment = {
  load: ([station, time], { q }) => ask("moment", { station, q, ...(Number.isNaN(Number(time)) ? { at: inZone(time) } : { time }) }),
  poll: ({ piece }) => DATA.live && piece.on_air && POLL,
  draw: (told) => momentView(told, told.time),
};

VIEWS.story = {
  load: ([id], { q }) => ask(`pieces/${encodeURIComponent(id)}`, { q }),
  draw: (told, { t }) => momentView(told, t ? Number(t) : null),
};

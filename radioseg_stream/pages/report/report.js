const OPENED = 20; // transcripts that a search opens by itself
const { stories } = DATA;
let query = "", hits = [], atHit = -1, tally = "", isBroken = false;

for (const story of stories) {
  Object.assign(story, asStory(story), { gaps: DATA.gaps.filter((gap) => gap.start >= story.start && gap.start < story.end) });
  story.lines = story.said.map(([start, end, text, heard]) => ({ start, end, heard, pieces: text.split("\t") }));
}

function addTranscript(story) {
  const details = make("details", {}, make("summary", {}, say("Transcript")));
  const fill = () => details.children.length > 1 || details.append(...transcript(story));
  details.ontoggle = () => details.open && fill();
  story.open = () => [fill(), (details.open = true)];
  story.shut = () => [(details.open = false), details.replaceChildren(details.firstChild)];
  return details;
}

function mark(line, words) {
  const matches = words.length ? matchesIn(line, words) : null;
  line.parts = [];
  line.pieces.forEach((piece, number) => {
    const match = matches?.[number], last = line.parts.at(-1);
    if (last && last[1] === match) last[0] += piece;
    else line.parts.push([piece, match]);
  });
}

function search(text) {
  let asked = { wanted: [], holds: () => true };
  try {
    if ((query = text).trim()) asked = parseQuery(text.slice(0, 1000));
  } catch {
    $("count").textContent = say("The query is not complete");
    return;
  }
  const found = stories.filter((story) => {
    story.shut();
    story.card.hidden = !asked.holds((word) => story.lines.some((line) => matchesIn(line, [word])));
    if (!story.card.hidden) story.lines.forEach((line) => mark(line, asked.wanted));
    return !story.card.hidden;
  });
  hits = found.flatMap((story) => story.lines.filter(hasHit).map((line) => [story, line]));
  atHit = -1;
  if (hits.length) found.slice(0, OPENED).forEach((story) => story.open());
  tally = `${text.trim() ? `${found.length} / ` : ""}${counted(stories.length, "story", "stories")}`;
  $("count").textContent = hits.length ? `${counted(hits.length, "hit", "hits")} · ${tally}` : tally;
  $("previous").hidden = $("next").hidden = !hits.length;
  chart.draw();
}

function step(by, takesFocus = false) {
  if (!hits.length) return;
  atHit = atHit < 0 && by < 0 ? hits.length - 1 : (atHit + by + hits.length) % hits.length;
  const [story, line] = hits[atHit];
  story.open();
  document.querySelector(".target")?.classList.remove("target");
  line.node.classList.add("target");
  line.node.scrollIntoView({ block: "center" });
  if (takesFocus) line.node.focus({ preventScroll: true });
  $("count").textContent = `${say("Hit {}", `${atHit + 1} / ${hits.length}`)} · ${tally}`;
}

function seek(time) {
  const story = stories.find((each) => time <= each.end) ?? stories.at(-1);
  if (!story) return;
  if (story.card.hidden) search(($("search").value = ""));
  story.card.scrollIntoView({ block: "nearest" });
  story.card.focus({ preventScroll: true });
  chart.moveTo(time, true);
  player.play(story, Math.max(time, story.start));
}

function draw() {
  const label = say("Search the stories");
  $("tools").replaceChildren(
    make("input", {
      id: "search", type: "search", value: query, placeholder: label, ariaLabel: label, oninput: (event) => search(event.target.value),
      onkeydown(event) {
        if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
        event.preventDefault();
        event.stopPropagation();
        step(event.key === "Enter" ? (event.shiftKey ? -1 : 1) : Number(atHit < 0), event.key === "ArrowDown");
      },
    }),
    make("button", { id: "previous", ariaLabel: say("Previous hit"), title: "p", onclick: () => step(-1) }, "↑"),
    make("button", { id: "next", ariaLabel: say("Next hit"), title: "n", onclick: () => step(1) }, "↓"),
    make("span.soft", { id: "count", ariaLive: "polite" }));
  $("view").replaceChildren(chart.panel(seek), make("section", {}, stories.map((story) => {
    const keywords = story.keywords.map((word) => make("button.tag", { tabIndex: -1, onclick: () => search(($("search").value = word)) }, word));
    storyCard(story).append(japanese("div.facts", keywords), addTranscript(story));
    return story.card;
  })));
  search(query);
}

Object.assign(player, {
  canPlay: (story) => story.offset != null && !isBroken,
  play(story, time) {
    if (this.canPlay(story)) this.start(DATA.audio, time + story.offset - 0.15);
  },
  ontime(heard) {
    const story = stories.findLast((each) => this.canPlay(each) && heard + 0.2 >= each.start + each.offset), time = heard + 0.2 - story?.offset;
    if (story && story !== this.heard?.story && time < story.end + 1) story.open();
    this.mark({ story, time });
    this.caption(story && [make("time", {}, whenIn(story, time)), time < story.end + 1 && [topicChip(story.topic), japanese("span.brief", story.headline)]]);
    if (story) chart.moveTo(time);
  },
  onerror(source) {
    isBroken = true;
    draw();
    this.tell(source.startsWith("data:") ? say("This browser could not play it") : say("The audio cannot be played. Keep {} beside this page", new URLSearchParams(`name=${source}`).get("name")));
  },
});
addEventListener("keydown", (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey || !["/", "n", "p"].includes(event.key)) return;
  event.preventDefault();
  event.key === "/" ? $("search").focus() : step(event.key === "n" ? 1 : -1, true);
});
if (DATA.audio) player.load(DATA.audio);
addEventListener("resize", chart.draw);
begin(draw);

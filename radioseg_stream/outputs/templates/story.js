// The player, the transcript and the card of a story.
// A story's `offset` turns a time in its stream into one in its audio. It is null without audio.
const player = {
  audio: $("audio"), source: null, stories: [], broken: new Set(), onmove() {}, onbroken() {},
  sourceOf: (story) => DATA.audio ?? `api/v1/pieces/${encodeURIComponent(story.id)}/audio${story.on_air ? `#${story.end}` : ""}`,
  canPlay(story) { return story.offset != null && !this.broken.has(this.sourceOf(story)); },
  load(source) {
    if (this.source !== source) Object.assign(this.audio, { src: (this.source = source), hidden: false });
  },
  start(source, time = 0) {
    $("notice").textContent = "";
    this.load(source);
    this.audio.currentTime = Math.max(0, time);
    this.audio.play().catch(() => {});
  },
  play(story, time) {
    if (this.canPlay(story)) this.start(this.sourceOf(story), time + story.offset - 0.15);
  },
};

player.audio.onerror = () => {
  player.broken.add(player.source);
  player.audio.hidden = true;
  $("notice").textContent = `${say("The audio cannot be played. It may have been moved or deleted:")} ${decodeURIComponent(player.source.slice(0, 200).replace(/%.?$/, ""))}`;
  player.onbroken();
};

player.audio.ontimeupdate = () => {
  const heard = player.audio.currentTime + 0.2;
  const story = player.stories.findLast((each) =>
    player.canPlay(each) && player.sourceOf(each) === player.source && heard >= each.start + each.offset);
  const time = story && heard - story.offset, inside = story && time < story.end + 1;
  if (inside && story.card && !story.card.classList.contains("playing")) story.open?.();
  const node = inside && story.lines.findLast((line) => line.start <= time)?.node;
  const old = document.querySelector(".current"), card = document.querySelector(".playing");
  if (old !== node) {
    old?.classList.remove("current");
    if (node) node.classList.add("current");
    if (node && old && isInView(old)) node.scrollIntoView({ block: "nearest" }); // unless the reader has left
  }
  card?.classList.remove("playing");
  if (inside) story.card?.classList.add("playing");
  if (story) player.onmove(time);
};

function isInView(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// The pages show a segment as they do a story.
const asStory = (piece, more) => ({
  ...piece, topic: piece.kind ? `(${piece.kind})` : piece.topic,
  headline: piece.headline || piece.keywords.join(" ") || piece.text?.slice(0, 30) || "…", ...more });

const marked = (line) => line.parts.map(([text, match]) =>
  (match ? make(`mark.${match}`, { title: match === "sound" ? say("Only the sound matched") : "" }, text) : text));
const hasHit = (line) => line.parts.some(([, match]) => match);

function transcript(story, lines = story.lines) {
  const timeOf = ({ start }) => make("time", {}, story.aired ? timeOfDay(Date.parse(story.aired) + 1000 * (Math.floor(start) - Math.floor(story.start))) : clock(start));
  for (const line of lines) {
    const parts = [timeOf(line), japanese("span", marked(line))];
    line.node = player.canPlay(story) ? make("button.line", { onclick: () => player.play(story, line.start) }, parts) : make("div.line", { tabIndex: -1 }, parts);
  }
  const gaps = (story.gaps ?? []).map((gap) => ({
    start: gap.start, node: make("p.soft.gap", {}, timeOf(gap), ` ${say("Not heard:")} ${clock(gap.end - gap.start)} (${gap.reason})`) }));
  return [...gaps, ...lines].sort((one, other) => one.start - other.start).map((each) => each.node);
}

// `links` has the addresses of the story and its thread, where there are such.
function storyCard(story, links = {}) {
  const facts = make("div.facts", {},
    player.canPlay(story) && make("button.play", { onclick: () => player.play(story, story.start) }, `▶ ${say("Play")}`),
    topicChip(story.topic),
    links.story && make("b", {}, story.station),
    make("time", {}, story.aired ? `${dated(story.aired)} (${clock(story.end - story.start)})` : `${clock(story.start)}–${clock(story.end)}`),
    story.programme && japanese("span", story.programme),
    story.on_air && make("span.tag", {}, say("Still on air")),
    story.relation && make("span.tag", {}, say(story.relation)),
    links.thread && make("a", { href: links.thread }, say("Thread")));
  story.card = make("article", { tabIndex: -1 }, facts,
    japanese("h3", links.story ? make("a", { href: links.story }, story.headline) : story.headline),
    (story.new ?? []).map((text) => make("p.new", {}, make("span.tag", {}, say("New")), " ", japanese("span", text))),
    story.why?.length > 0 && make("p.soft.why", {}, `${say("Why this topic")}: `, japanese("span", story.why.join("、"))));
  return coloured(story.card, story.topic);
}

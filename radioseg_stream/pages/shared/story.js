// The transcript and the card of a story. The pages show a segment as they do a story.
// A story's `offset` turns a time of its input into one in its audio. It is null without audio.
const asStory = (piece, more) => ({
  ...piece, topic: piece.kind ? `(${piece.kind})` : piece.topic,
  headline: piece.headline || piece.keywords.join(" ") || piece.text?.slice(0, 30) || "…", ...more });

const marked = (line) => line.parts.map(([text, match]) =>
  (match ? make(`mark.${match}`, { title: match === "sound" ? say("Only the sound matched") : "" }, text) : text));
const hasHit = (line) => line.parts.some(([, match]) => match);
const playButton = (onclick) => make("button.play", { onclick }, `▶ ${say("Play")}`);

function timed(node, story, { start, end }) {
  Object.assign(node.dataset, { key: `${inputOf(story)} ${start}`, input: inputOf(story), start, end });
  return node;
}

// Tab stops at the lines that matter, or else at the first.
function transcript(story, reasonOf = (text) => text) {
  const timeOf = ({ start }) => make("time", {}, whenIn(story, start));
  const matters = (line) => hasHit(line) || line === story.target, isPlain = !story.lines.some(matters);
  story.lines.forEach((line, number) => {
    const onclick = player.canPlay(story) ? () => player.play(story, line.start) : null;
    const tabIndex = matters(line) || (isPlain && !number) ? 0 : -1;
    line.node = timed(make(onclick ? "button.line" : "div.line", { onclick, tabIndex }, timeOf(line), japanese("span", marked(line))), story, line);
    line.node.classList.toggle("target", line === story.target);
  });
  const gaps = (story.gaps ?? []).map((gap) => ({
    start: gap.start, node: make("p.soft.gap", {}, timeOf(gap), ` ${say("Not heard:")} ${duration(gap.end - gap.start)} (${reasonOf(gap.reason)})`) }));
  return [...gaps, ...story.lines].sort((one, other) => one.start - other.start).map((each) => each.node);
}

// `links` has the addresses of the story and its thread, where there are such.
function storyCard(story, links = {}) {
  const facts = make("div.facts", {},
    player.canPlay(story) && playButton(({ target }) => {
      player.play(story, story.from ?? story.start);
      target.closest("article").querySelector(".current")?.scrollIntoView({ block: "nearest" });
    }),
    topicChip(story.topic),
    links.story && make("b", {}, story.station),
    make("time", {}, story.aired ? `${dated(story.aired)} (${duration(story.end - story.start)})` : `${clock(story.start)}–${clock(story.end)}`),
    story.programme && japanese("span", story.programme),
    story.on_air && make("span.tag", {}, say("Still on air")),
    story.relation && make("span.tag", {}, say(story.relation)),
    links.thread && make("a", { href: links.thread }, say("Thread")));
  story.card = make("article", { tabIndex: -1 }, facts,
    japanese("h3", links.story ? make("a", { href: links.story }, story.headline) : story.headline),
    (story.new ?? []).map((text) => make("p.new", {}, make("span.tag", {}, say("New")), " ", japanese("span", text))),
    story.why?.length > 0 && make("p.soft.why", {}, `${say("Why this topic")}: `, japanese("span", story.why.join("、"))));
  return coloured(timed(story.card, story, story), story.topic);
}

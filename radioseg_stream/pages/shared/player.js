// The one audio element, its caption, and the mark on the line that is heard.
// Each kind of page sets `play` and `ontime`, since it alone knows where a story's audio is.
const player = {
  audio: $("audio"), source: null, heard: null, play() {}, ontime() {}, onerror() {},
  canPlay: (story) => story.offset != null,
  load(source) {
    if (this.source !== source) Object.assign(this.audio, { src: (this.source = source), hidden: false });
  },
  start(source, time = 0) {
    this.tell("");
    this.load(source);
    this.audio.currentTime = Math.max(0, time);
    this.audio.play().catch(() => {});
  },
  tell(text) {
    $("notice").textContent = text;
  },
  // `time` is one of the story's input. Call it with nothing after the page has been drawn again.
  mark(heard = this.heard) {
    const { story, time } = (this.heard = heard) ?? {};
    const holds = (late) => ({ dataset }) => dataset.input === inputOf(story) && dataset.start <= time && time < Number(dataset.end) + late;
    const [line, card] = [[".line", 3], ["article", 1]].map(([what, late]) =>
      story && [...document.querySelectorAll(`${what}[data-input]`)].findLast(holds(late)));
    const old = document.querySelector(".current");
    for (const [node, name] of [[line, "current"], [card, "playing"]]) {
      document.querySelectorAll(`.${name}`).forEach((other) => other === node || other.classList.remove(name));
      node?.classList.add(name);
    }
    if (line && old && old !== line && isInView(old)) line.scrollIntoView({ block: "nearest" }); // unless the reader has left
  },
  caption(...nodes) {
    patch($("caption"), make("p.row", { id: "caption" }, nodes));
  },
};
const inputOf = (event) => event.recording ?? event.station;

function isInView(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

player.audio.ontimeupdate = player.audio.onended = () => player.ontime(player.audio.currentTime);
player.audio.onerror = () => {
  const { source } = player;
  Object.assign(player, { source: null }).audio.hidden = true;
  player.mark(null);
  player.caption();
  player.onerror(source);
};

// Space pauses and goes on, wherever it would not type or press something else. Arrows walk the lines.
for (const type of ["keydown", "keyup"]) {
  addEventListener(type, (event) => {
    const isOthers = event.target.matches("input, select, summary, audio, button:not(.line, .play)");
    if (event.key !== " " || isOthers || !player.heard) return;
    event.preventDefault();
    if (type === "keydown" && !event.repeat) player.audio.paused ? player.audio.play().catch(() => {}) : player.audio.pause();
  });
}
addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches(".line")) return;
  event.preventDefault();
  const lines = [...document.querySelectorAll("article:not([hidden]) .line")].filter((line) => !line.closest("details:not([open])"));
  lines[lines.indexOf(event.target) + step]?.focus();
});

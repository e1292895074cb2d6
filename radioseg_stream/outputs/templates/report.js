"use strict";
const $ = (id) => document.getElementById(id);
const { topics, units, gaps, stories } = JSON.parse($("data").textContent);
const audio = $("audio");
const hasAudio = audio.hasAttribute("src");
const PALETTE = ["#c8372d", "#a36a00", "#1f6fc4", "#7a4fc0", "#00838f", "#b8478a", "#2e8540", "#5566a8"];
const PAGE = 100; // stories added to the page at a time
const SPAN = 900; // seconds that the chart shows at a time
const first = hasAudio ? 0 : Math.min(units[0]?.[0] ?? Infinity, stories[0]?.start ?? Infinity, 1e12);
const last = Math.max(units.at(-1)?.[1] ?? 0, stories.at(-1)?.end ?? 0, first + 1);
const span = Math.min(SPAN, last - first);
const highest = units.reduce((most, unit) => Math.max(most, ...unit[2]), 1);
let from = first, now = first, found = stories, shown = 0, query = "";

function colour(topic) {
  const index = topics.indexOf(topic);
  return index < 0 ? "#77808a" : PALETTE[index] ?? `hsl(${index * 137.5} 55% 40%)`;
}

function clock(time) {
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  const minutes = last >= 3600 ? `${Math.floor(time / 3600)}:${two(time / 60)}` : Math.floor(time / 60);
  return `${minutes}:${two(time)}`;
}

// Width, case and the choice of hiragana or katakana make no difference to a search.
function plain(text) {
  return text.normalize("NFKC").toLowerCase()
    .replace(/[ぁ-ゖ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60));
}

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function addTopic(parent, topic) {
  add(parent, "span", topic ?? "no topic", "topic").style.setProperty("--topic", colour(topic));
}

function storyAt(time) {
  return stories.find((story) => time >= story.start - 0.5 && time <= story.end);
}

function moveTo(time) {
  now = time;
  if (time < from || time > from + span) from = Math.max(first, Math.min(time - span / 4, last - span));
  document.querySelector(".playing")?.classList.remove("playing");
  storyAt(time)?.card?.classList.add("playing");
  draw();
}

let clipStart = 0; // where the loaded clip lies in time, when stories have clips of their own
function seek(time) {
  const story = storyAt(time);
  if (!hasAudio && story?.clip) {
    if (audio.src !== story.clip) Object.assign(audio, { src: story.clip, hidden: false });
    clipStart = story.start - 0.3;
  }
  moveTo(time);
  if (hasAudio || story?.clip) {
    audio.currentTime = Math.max(0, time - clipStart - 0.2);
    audio.play().catch(() => {});
  }
}

function addCard(story) {
  const card = (story.card = add($("stories"), "article"));
  card.style.setProperty("--topic", colour(story.topic));
  const facts = add(card, "div", "", "facts");
  const playable = hasAudio || story.clip ? "▶ " : "";
  add(facts, "button", `${playable}${clock(story.start)}–${clock(story.end)}`, "play").onclick = () => seek(story.start);
  addTopic(facts, story.topic);
  if (story.sent) add(facts, "span", `ended ${new Date(story.sent).toLocaleString()}`);
  add(card, "h3", story.headline).lang = "ja";
  const keywords = Object.assign(add(card, "div", "", "facts"), { lang: "ja" });
  for (const keyword of story.keywords) {
    add(keywords, "button", keyword, "keyword").onclick = () => search(($("search").value = keyword));
  }
  const details = add(card, "details");
  add(details, "summary", "Transcript");
  details.open = query !== "" && found.length <= 10;
  for (const [time, text] of story.lines) {
    const line = add(details, "button", "", "line");
    add(line, "time", clock(time));
    const hit = query && query.split(/\s+/).some((word) => plain(text).includes(word));
    add(line, hit ? "mark" : "span", text).lang = "ja";
    line.onclick = () => seek(time);
  }
}

function show(start, count) {
  found.slice(start, start + count).forEach(addCard);
  shown = start + count;
  $("more").hidden = shown >= found.length;
}

function search(text) {
  query = plain(text).trim();
  const words = query.split(/\s+/);
  found = !query ? stories : stories.filter((story) => {
    story.text ??= plain([story.topic, story.headline, ...story.keywords, story.lines.map((l) => l[1]).join("")].join(" "));
    return words.every((word) => story.text.includes(word));
  });
  $("count").textContent = `${query ? `${found.length} of ` : ""}${stories.length} ${stories.length === 1 ? "story" : "stories"}`;
  $("stories").replaceChildren();
  show(0, PAGE);
  draw();
}

function reveal(story) {
  if (!found.includes(story)) return;
  if (!story.card?.isConnected) {
    $("stories").replaceChildren();
    show(found.indexOf(story), PAGE);
  }
  if (found.length > PAGE) return; // the list now starts near it, under the chart
  story.card.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

// Clears a canvas, draws its time axis and the playhead, and returns what is needed to draw on it.
function prepare(canvas, start, length) {
  const { clientWidth: width, clientHeight: full } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: full * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const x = (time) => ((time - start) / length) * width, height = full - 20;
  const steps = [5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];
  const step = steps.find((each) => (each / length) * width > 70) ?? 86400 * Math.ceil(length / 432000);
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = pen.strokeStyle = getComputedStyle(canvas).getPropertyValue("--soft");
  for (let time = Math.ceil(start / step) * step; time < start + length; time += step) {
    pen.fillRect(x(time), height, 1, 5);
    if (x(time) < width - 45) pen.fillText(clock(time), x(time) + 3, full - 4);
  }
  pen.fillRect(0, height, width, 1);
  return { pen, x, height };
}

function draw() {
  const ink = getComputedStyle(document.body).color, matches = new Set(found);
  let { pen, x, height } = prepare($("timeline"), first, last - first);
  pen.font = "bold 12px system-ui, sans-serif";
  for (const story of stories) {
    const width = x(story.end) - x(story.start), label = story.topic ?? "";
    pen.globalAlpha = matches.has(story) ? 1 : 0.15;
    pen.fillStyle = colour(story.topic);
    pen.fillRect(x(story.start), 3, Math.max(width, matches.size < 100 ? 2 : 0.5), height - 6);
    pen.fillStyle = "#fff";
    if (width > pen.measureText(label).width + 10) pen.fillText(label, x(story.start) + 5, height / 2 + 4);
  }
  Object.assign(pen, { globalAlpha: 1, fillStyle: ink, strokeStyle: ink });
  pen.fillRect(x(now), 0, 2, height);
  if (span < last - first) pen.strokeRect(x(from), 0.5, x(from + span) - x(from), height - 1);

  ({ pen, x, height } = prepare($("chart"), from, span));
  pen.globalAlpha = 0.2;
  for (const [start, end] of gaps) pen.fillRect(x(start), 0, x(end) - x(start), height);
  pen.globalAlpha = 1;
  pen.setLineDash([4, 3]);
  pen.beginPath();
  for (const story of stories.filter((each) => each.start >= from && each.start <= from + span)) {
    pen.moveTo(x(story.start), 0);
    pen.lineTo(x(story.start), height);
  }
  pen.stroke();
  pen.setLineDash([]);
  pen.lineWidth = 2;
  const near = units.filter((unit) => unit[1] > from - 30 && unit[0] < from + span + 30);
  topics.forEach((topic, index) => {
    pen.strokeStyle = colour(topic);
    pen.beginPath();
    for (const [start, end, scores] of near) {
      for (const time of [start, end]) pen.lineTo(x(time), height - 1 - (scores[index] / highest) * (height - 6));
    }
    pen.stroke();
  });
  pen.fillStyle = ink;
  pen.fillRect(x(now), 0, 2, height);
}

function turn(pages) {
  from = Math.max(first, Math.min(from + pages * span, last - span));
  draw();
}

$("timeline").onclick = (event) => {
  const time = first + (event.offsetX / event.target.clientWidth) * (last - first);
  reveal(storyAt(time));
  seek(time);
};
$("chart").onclick = (event) => seek(from + (event.offsetX / event.target.clientWidth) * span);
$("search").oninput = (event) => search(event.target.value);
$("more").onclick = () => show(shown, PAGE);
$("earlier").onclick = () => turn(-1);
$("later").onclick = () => turn(1);
$("pager").hidden = span >= last - first;
audio.ontimeupdate = () => moveTo(clipStart + audio.currentTime);
addEventListener("resize", draw);
topics.forEach((topic) => addTopic($("legend"), topic));
search("");

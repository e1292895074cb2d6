const $ = (id) => document.getElementById(id);
const DATA = JSON.parse($("data").textContent);
const TOPICS = new Map([ // name, colour, and the colour of text on it
  ["POL", ["Politics", "#7b3fb5"]], ["ECO", ["Economy", "#f0c419", "#111"]], ["INT", ["World", "#1763c6"]],
  ["SPR", ["Sport", "#1b7f3b"]], ["ACC", ["Accidents and crime", "#cf2a27"]], ["WEA", ["Weather and disasters", "#62cdf0", "#111"]],
  ["SOC", ["Society", "#8a5a2b"]], ["SCI", ["Science and culture", "#f5a3d0", "#111"]],
]);
const KINDS = new Map([ // in place of a topic, for what is not news
  ["(talk)", ["Talk", "#5d6b78"]], ["(advert)", ["Advert", "#b9c0c7", "#111"]], ["(music)", ["Music", "#3d7f78"]], ["(frame)", ["Announcements", "#d9d2c3", "#111"]],
]);
let ownTopics = DATA.topics ?? [];

function stored(key, value) {
  try {
    return value ? localStorage.setItem(key, value) : localStorage.getItem(key);
  } catch {
    return null; // a file's page may have no storage
  }
}
let language = DATA.language ?? stored("language") ?? (navigator.language.startsWith("ja") ? "ja" : "en");
const say = (text) => (language === "ja" && Object.hasOwn(JAPANESE, text) ? JAPANESE[text] : text);
const counted = (count, one, many) => `${count} ${say(count === 1 ? one : many)}`;

// Children are nodes or text. Nothing is ever parsed as markup.
function make(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const japanese = (tag, ...children) => make(tag, { lang: "ja" }, ...children);
const topicName = (topic) => say((TOPICS.get(topic) ?? KINDS.get(topic))?.[0] ?? (topic && topic !== "none" ? topic : "No topic"));

function topicColours(topic) {
  const palette = [...TOPICS.values()], at = ownTopics.indexOf(topic);
  const other = at < 0 ? "#68727d" : `hsl(${at * 137.5} 55% 36%)`;
  const [, colour = other, ink = "#fff"] = TOPICS.get(topic) ?? KINDS.get(topic) ?? palette[at] ?? [];
  return [colour, ink];
}

function coloured(node, topic) {
  const [colour, ink] = topicColours(topic);
  node.style.setProperty("--topic", colour);
  node.style.setProperty("--on-topic", ink);
  return node;
}
const topicChip = (topic) => coloured(make("span.topic", {}, topicName(topic)), topic);
const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
const clock = (time) => `${time >= 3600 ? `${Math.floor(time / 3600)}:${two(time / 60)}` : Math.floor(time / 60)}:${two(time)}`;
const dated = (aired) => new Date(aired).toLocaleString(language === "ja" ? "ja" : "en-GB", { dateStyle: "medium", timeStyle: "short" });
const timeOfDay = (moment) => new Date(moment).toLocaleTimeString("en-GB");

// `draw` makes the page, and makes it again when the language changes.
function begin(draw) {
  const root = document.documentElement;
  root.style.colorScheme = stored("scheme") ?? "";
  const redraw = () => {
    root.lang = language;
    $("choices").replaceChildren(
      make("button", { id: "language", onclick: switchLanguage }, language === "ja" ? "English" : "日本語"),
      make("button", { id: "scheme", onclick: switchScheme, ariaLabel: say("Light or dark") }, "◐"));
    draw();
  };
  function switchLanguage() {
    stored("language", (language = language === "ja" ? "en" : "ja"));
    redraw();
    $("language").focus();
  }
  function switchScheme() {
    const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    stored("scheme", (root.style.colorScheme = dark ? "light" : "dark"));
    dispatchEvent(new Event("resize")); // for canvases
  }
  for (const edge of ["header", "footer"]) { // so that nothing is scrolled to a place under them
    const node = document.querySelector(edge);
    new ResizeObserver(() => root.style.setProperty(`--${edge}`, `${node.offsetHeight}px`)).observe(node);
  }
  redraw();
}

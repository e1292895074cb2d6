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
const say = (text, value) => (language === "ja" && Object.hasOwn(JAPANESE, text) ? JAPANESE[text] : text).replace("{}", () => value ?? "{}");
const counted = (count, one, many) => `${count} ${say(count === 1 ? one : many)}`;

// Children are nodes or text. Nothing is ever parsed as markup.
function make(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const keyed = (key, node) => Object.assign(node.dataset, { key }) && node;

// Makes a node like a fresh one by changing only what differs, so that the focus, a selection, what
// was typed and a click under way all survive. Children are paired by their tag and key, in order.
function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) return old.data === fresh.data || (old.data = fresh.data);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name of ["onclick", "onchange", "onsubmit", "onpointerdown"]) old[name] = fresh[name];
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? (node.id || node.name || node.classList?.[0])}`;
  const spare = Map.groupBy([...old.childNodes].reverse(), keyOf);
  const children = [...fresh.childNodes].map((node) => {
    const same = spare.get(keyOf(node))?.pop();
    if (same) patch(same, node);
    return same ?? node;
  });
  for (const nodes of spare.values()) nodes.forEach((node) => node.remove());
  children.reduce((next, node) => (node === next ? next.nextSibling : [old.insertBefore(node, next), next][1]), old.firstChild);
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

const showZone = () => Object.assign($("zone"), { title: say("Times are in this zone"), textContent: zoneLabel() });

// `draw` makes the page, and makes it again when the language changes.
function begin(draw) {
  const root = document.documentElement;
  root.style.colorScheme = stored("scheme") ?? "";
  const redraw = () => {
    root.lang = language;
    $("choices").replaceChildren(make("span.soft", { id: "zone" }),
      make("button", { id: "language", onclick: switchLanguage }, language === "ja" ? "English" : "日本語"),
      make("button", { id: "scheme", onclick: switchScheme, ariaLabel: say("Light or dark") }, "◐"));
    showZone();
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
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => dispatchEvent(new Event("resize")));
  for (const edge of ["header", "footer"]) { // so that nothing is scrolled to a place under them
    const node = document.querySelector(edge);
    new ResizeObserver(() => root.style.setProperty(`--${edge}`, `${node.offsetHeight}px`)).observe(node);
  }
  redraw();
}

// Addresses, questions to the API, and the forms that the views share.
// A view has `load(parts, values)`, which gives its data, and `draw(data, values)`, which gives nodes.
// With `poll(data)`, it is loaded again after so many milliseconds, but for the fields in `kept`.
const VIEWS = {}, POLL = 1000, DAY = 86400;

const filled = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value || value === 0));
function address(parts, values = {}) {
  const tz = (zone !== OWN_ZONE || values.date || values.from || values.to) && zone; // so that it means the same to anyone
  return `#/${parts.map(encodeURIComponent).join("/")}?${filled({ ...values, tz })}`.replace(/\?$/, "");
}
const momentLink = (input, time, values) => address(["moment", input, time], values);
const storyLink = (story, values) => (story.on_air ? momentLink(inputOf(story), story.start, values) : address(["story", story.id], values));
const linksOf = (story, values) => ({ story: storyLink(story, values), thread: story.thread && address(["thread", story.thread]) });
const stamp = (time) => new Date(1000 * time).toJSON();

class Refusal extends Error {} // anything else that is thrown means that there was no answer

async function fetched(url, options = {}) {
  const answer = await fetch(url, { signal: AbortSignal.timeout(url.endsWith("/now?") ? 5000 : 120000), ...options });
  if (answer.status === 400 || answer.status === 404) throw new Refusal((await answer.json()).error);
  if (!answer.ok) throw new Error(answer.status);
  return answer;
}
const apiLink = (view, values = {}) => `api/v1/${view}?${filled(values)}`;
const ask = async (view, values) => (await fetched(apiLink(view, values))).json();

async function askAll(view, values) {
  const page = await ask(view, { ...values, limit: 10000 });
  return page.next ? [...page.items, ...await askAll(view, { ...values, after: page.next })] : page.items;
}

let isSubmitted = false; // whether the form that is shown has made the address, and so may stay
let known; // what there is to choose from
async function about() {
  ({ topics: ownTopics } = known = await ask("about"));
  return known;
}

// For a view that keeps its form when its question is refused.
const orRefusal = (answer) => answer.catch((error) => {
  if (error instanceof Refusal) return { refusal: error.message };
  throw error;
});
const faultNode = (text) => make("p.fault", { role: "alert" }, inOwnWords(text));
const troubleOf = (error) => (error instanceof Refusal ? inOwnWords(error.message) : say("No answer. Try again in a moment"));
const nothing = () => make("p.soft", {}, say("Nothing found"));
const notesOf = ({ notes }) => notes.map((note) => make("p.soft", {}, inOwnWords(note)));

function narrowed({ station, kind, topic, from, to }) {
  if ([from, to].some((date) => date && !Date.parse(`${date}T00:00Z`))) throw new Refusal("that is not a date");
  if (from && to && from > to) throw new Refusal("From is later than To");
  return { station, kind, topic, from: from && stamp(instant(from)), to: to && stamp(instant(to, DAY)) };
}

const choice = (name, label, value, options) => make("select", { name, ariaLabel: say(label) },
  options.map(([key, text]) => make("option", { value: key, selected: key === (value ?? "") }, text)));
const stationChoice = (values) => choice("station", "Station", values.station, [["", say("All stations")], ...known.stations.map((each) => [each, each])]);
const dates = (values) => [["from", "From"], ["to", "To"]].map(([name, label]) =>
  make("label.soft", {}, `${say(label)} `, make("input", { type: "date", name, value: values[name] ?? "" })));
const filters = (values) => [stationChoice(values),
  choice("kind", "Kind", values.kind, [["", say("All kinds")], ["news", say("News")], ...[...KINDS.keys()].map((each) => [each.slice(1, -1), topicName(each)])]),
  choice("topic", "Topic", values.topic, [["", say("All topics")], ...known.topics.map((each) => [each, topicName(each)])]), dates(values)];

const form = (view, ...fields) => make("form.row", {
  onchange: ({ target }) => target.matches("select, [type=checkbox]") && target.form.requestSubmit(),
  onsubmit(event) {
    event.preventDefault();
    const asked = address([view], Object.fromEntries(new FormData(event.target)));
    isSubmitted = asked !== location.hash;
    isSubmitted ? (location.hash = asked) : show();
  },
}, fields);

// `extend` adds to the view's data, so that the reader keeps the place.
const moreButton = (extend, label = say("More")) => make("button.more", { onclick: async ({ target }) => {
  if (target.ariaBusy) return;
  target.ariaBusy = "true";
  await extend().catch((error) => player.tell(troubleOf(error)));
  target.ariaBusy = null;
  redraw();
} }, label);

const nextPage = (page, view, asked) => page.next && moreButton(async () => {
  const { items, next, audio } = await ask(view, { ...asked, after: page.next });
  Object.assign(page, { items: [...page.items, ...items], next, isLonger: true, audio: { ...page.audio, ...audio } });
});

const headlineRow = (story, when) => keyed(story.id, make("div", {}, make("time", {}, when), topicChip(story.topic),
  make("a", { href: storyLink(story), lang: "ja" }, story.headline)));
const offsetIn = ({ audio }, { id }) => (id in audio ? -audio[id] : null);

// A lane for each station, with all that it aired, its gaps and its alerts; and a range to play or save.
// Times here are Unix times; or, if nothing has an air time, seconds of each recording.
const REFRESH = 15000, LISTED = 200, FIRST_RANGE = 300, DRAG = 6; // milliseconds; rows; seconds; pixels
let axis = null; // { isDated, first, last, date }, as it was last drawn

const laneOf = (event) => (axis.isDated ? event.station : inputOf(event));
const onAxis = (event, time) => (axis.isDated ? airedAt(event, time) : time);
const shown = (time) => (axis.isDated ? timeOfDay(1000 * time) : new Date(1000 * time).toJSON().slice(11, 19));

function spread(node, from, to = from) {
  const share = (time) => (100 * (Math.min(Math.max(time, axis.first), axis.last) - axis.first)) / (axis.last - axis.first);
  Object.assign(node.style, { left: `${share(from)}%`, width: to > from ? `${share(to) - share(from)}%` : "" });
  return node;
}

function movePlayhead() {
  const { story, time } = player.heard ?? {};
  for (const head of document.querySelectorAll(".playhead")) {
    const at = story && !!story.aired === axis.isDated && head.parentNode.dataset.key === laneOf(story) ? onAxis(story, time) : NaN;
    head.hidden = !(at >= axis.first && at <= axis.last);
    if (!head.hidden) spread(head, at);
  }
}

const whereOn = (station, time) => (axis.isDated ? { station, at: stamp(time) } : { station, time });
const linkOn = (station, time) => momentLink(station, axis.isDated ? stamp(Math.floor(time)) : Math.floor(time));

// A click plays from there, or without audio opens what was said there. A drag plays that range.
function track(day, lane, ...blocks) {
  const timeAt = ({ currentTarget, clientX }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return axis.first + Math.min(Math.max((clientX - left) / width, 0), 1) * (axis.last - axis.first);
  };
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.target.matches(".pin") || (!known.has_audio && event.target.href)) return;
    event.preventDefault();
    const time = timeAt(event), isDrag = day.pressed && Math.abs(event.clientX - day.pressed.x) > DRAG;
    if (!known.has_audio) return location.assign(linkOn(lane, time));
    const [from, to] = (isDrag ? [time, day.pressed.time].sort((one, other) => one - other) : [time, time + FIRST_RANGE]).map(Math.floor);
    setRange(day, { lane, from, to });
    listen(whereOn(lane, from), isDrag ? to - from : Infinity);
  };
  const onpointerdown = (event) => {
    day.pressed = { x: event.clientX, time: timeAt(event) };
    const isLink = event.button || event.ctrlKey || event.metaKey || event.target.matches(".pin") || !known.has_audio;
    if (!isLink) event.currentTarget.setPointerCapture(event.pointerId); // so that a drag may end outside it
  };
  return keyed(lane, make("div.track", { onclick, onpointerdown }, blocks,
    day.range?.lane === lane && spread(make("b.range"), day.range.from, day.range.to), make("u.playhead", { hidden: true })));
}

function setRange(day, change) {
  day.range = { ...day.range, ...change };
  amendAddress({ date: axis.date, ...Object.fromEntries(Object.entries(day.range).map(([name, value]) => [`range-${name}`, value])) });
  redraw();
  for (const [name, value] of [["lane", day.range.lane], ["from", shown(day.range.from)], ["to", shown(day.range.to)]]) {
    if ($(`range-${name}`) !== document.activeElement) $(`range-${name}`).value = value;
  }
}

function rangeTools(day, names) {
  const { lane, from, to } = (day.range ??= { lane: names[0], from: axis.first, to: Math.min(axis.first + FIRST_RANGE, axis.last) });
  const typed = (name) => ({ target: { valueAsNumber } }) => {
    const seconds = valueAsNumber / 1000, time = axis.isDated ? instant(axis.date, seconds) : seconds;
    if (seconds >= 0) setRange(day, { [name]: name === "to" && axis.isDated && time < from - DAY / 2 ? time + DAY : time });
  };
  const heardNow = (name) => () => {
    const { story, time } = player.heard ?? {};
    if (story) setRange(day, { lane: laneOf(story), [name]: Math.round(onAxis(story, time)) });
  };
  const end = (name, label, here) => make("span.row", {},
    make("label.soft", {}, `${say(label)} `, make("input", { id: `range-${name}`, type: "time", step: 1, value: shown(day.range[name]), onchange: typed(name) })),
    make("button", { onclick: heardNow(name) }, say(here)));
  const ends = axis.isDated ? { from: stamp(from), to: stamp(to) } : { start: from, end: to };
  return make("div.row.tools", {},
    Object.assign(choice("lane", "Station", lane, names.map((each) => [each, each])), { id: "range-lane", onchange: ({ target }) => setRange(day, { lane: target.value }) }),
    end("from", "From", "Start here"), end("to", "To", "End here"),
    to <= from ? faultNode("From is later than To") : [playButton(() => listen(whereOn(lane, from), to - from)),
      saveButton("Save the range", () => [apiLink("audio", { station: lane, ...ends }), `${fileName(lane, from, axis.isDated)}.mp3`]),
      make("a.button", { href: linkOn(lane, from) }, say("Transcript"))]);
}

function lanes(day, stories, values) {
  const label = (time) => (axis.isDated ? shown(time).slice(0, 5) : clock(time));
  const block = (tag, event, text, more) => spread(make(tag, { title: `${label(onAxis(event, event.start))} ${text}`, ...more }),
    onAxis(event, event.start), tag === "a.pin" ? undefined : onAxis(event, event.end));
  const link = (href) => ({ href, tabIndex: -1, draggable: false });
  const blocks = Map.groupBy([
    ...stories.map((each) => [each, coloured(block(each.on_air ? "a.open" : "a", each, `${topicName(each.topic)}: ${each.headline}`, link(storyLink(each))), each.topic)]),
    ...day.gaps.map((each) => [each, block(each.reason === RESTING ? "i.rest" : "i.lost", each, `${say("Not heard:")} ${duration(each.end - each.start)} (${inOwnWords(each.reason)})`)]),
    ...day.alerts.map((each) => [each, block("a.pin", each, `${each.word}: ${each.text}`, link(momentLink(inputOf(each), each.start)))]),
  ], ([event]) => laneOf(event));
  const names = [...new Set([...blocks.keys(), ...(DATA.live && axis.isDated ? known.stations : [])])].sort();

  const length = axis.last - axis.first, start = axis.isDated ? instant(axis.date) : 0;
  const step = [60, 300, 600, 1800, 3600, 7200, 10800, 21600, 28800].find((each) => length / each <= innerWidth / 85) ?? DAY;
  const first = start + Math.ceil((axis.first - start) / step) * step;
  const ticks = Array.from({ length: Math.min(50, Math.ceil((axis.last - first) / step - 0.4)) }, (_, number) => first + number * step);
  const tick = (time) => spread(axis.isDated && !values.hour
    ? make("a", { href: address(["day"], { date: axis.date, hour: `${parseInt(shown(time), 10)}` }), tabIndex: -1 }, label(time)) : make("time", {}, label(time)), time);
  const key = (tag, text) => make("span.key", {}, make(tag), say(text));
  return make("div.panel", {},
    make("div.lane", {}, make("span"), make("div.axis", {}, ticks.map(tick))),
    names.map((name) => make("div.lane", {}, make("b", {}, name), track(day, name, (blocks.get(name) ?? []).map(([, node]) => node)))),
    make("div.facts", {}, [...new Set(stories.map((story) => story.topic))].sort().reverse().map(topicChip),
      stories.some((each) => each.on_air) && key("i.open", "Still on air"), day.alerts.length > 0 && key("i.pin", "Alerts"),
      day.gaps.some((each) => each.reason !== RESTING) && key("i.lost", "Lost"), day.gaps.some((each) => each.reason === RESTING) && key("i.rest", "resting"),
      key("i.none", "Nothing was heard")),
    known.has_audio && [make("p.soft", {}, say("Click to play from there, or drag to choose a range")), rangeTools(day, names)]);
}

VIEWS.day = {
  kept: ["range", "listed", "pressed"],
  async load(_, values) {
    const { since, until } = await about(), isDated = !!since, date = values.date ?? (isDated ? dateOf(Date.parse(until) - 1000) : null);
    narrowed({ from: date });
    const hour = Math.min(23, Math.max(0, parseInt(values.hour, 10) || 0)), [from, to] = !isDated ? [] : [hour, values.hour ? hour + 1 : 24].map((each) => instant(date, 3600 * each));
    const period = isDated ? { from: stamp(from), to: stamp(to) } : {};
    const [pieces, gaps, alerts] = await Promise.all([askAll("pieces", { ...period, text: "false" }), askAll("gaps", period), askAll("alerts", period)]);
    // The axis leaves out only the time before anything is kept, and the time to come.
    const end = Math.max(Date.parse(until), DATA.live ? Date.now() : 0) / 1000;
    const [first, last] = !isDated ? [0, pieces.reduce((most, each) => Math.max(most, each.end), 1)]
      : values.hour ? [from, to] : [Math.max(from, Math.floor(Date.parse(since) / 3e5) * 300), Math.min(to, Math.ceil(end / 300) * 300)];
    const [lane, ...ends] = ["lane", "from", "to"].map((name) => values[`range-${name}`]);
    const range = lane && ends.every((each) => Math.abs(each) < 1e11) ? { lane, from: Number(ends[0]), to: Number(ends[1]) } : undefined;
    return { axis: { isDated, first, last, date }, pieces, gaps, alerts, range, listed: LISTED, isToday: DATA.live && to > Date.now() / 1000 };
  },
  poll: ({ isToday }) => isToday && REFRESH,
  draw(day, values) {
    const { isDated, date } = (axis = day.axis), stories = day.pieces.map((piece) => asStory(piece)), news = stories.filter((each) => !each.kind);
    const turn = (by, text) => {
      const time = 1000 * instant(date, values.hour ? 3600 * (Number(values.hour) + by) : DAY * (by + 0.5));
      return make("a.button", { href: address(["day"], { date: dateOf(time), hour: values.hour && `${parseInt(timeOfDay(time), 10)}` }) }, text);
    };
    const picker = isDated && form("day", turn(-1, `‹ ${say("Earlier")}`), make("input", { type: "date", name: "date", value: date, ariaLabel: say("Date") }),
      choice("hour", "Hours", values.hour, [["", say("Whole day")], ...Array.from({ length: 24 }, (_, each) => [`${each}`, `${each}:00`])]),
      make("button", {}, say("Show")), turn(1, `${say("Later")} ›`));
    if (!(axis.last > axis.first) || !(stories.length || day.gaps.length)) return [picker, nothing()];
    const listed = values.hour || !news.length ? stories : news;
    return [picker, lanes(day, stories, values),
      make("h2", {}, `${say(listed === news ? "News" : "All kinds")} (${listed.length})`),
      make("div.panel.list", {}, listed.slice(0, day.listed).map((each) => headlineRow(each, `${isDated ? whenIn(each, each.start).slice(0, 5) : clock(each.start)} ${laneOf(each)}`))),
      listed.length > day.listed && moreButton(async () => { day.listed += LISTED; })];
  },
};

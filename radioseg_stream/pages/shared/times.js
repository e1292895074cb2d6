// Air times are shown in one zone: the browser's, unless the console's address names another.
const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
let zone = OWN_ZONE;

const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
const clock = (time) => `${time >= 3600 ? `${Math.floor(time / 3600)}:${two(time / 60)}` : Math.floor(time / 60)}:${two(time)}`;

function duration(time) {
  const whole = Math.round(time), parts = [[Math.floor(whole / 3600), "h"], [Math.floor(whole / 60) % 60, "min"], [whole % 60, "s"]];
  const shown = parts.slice(0, whole >= 3600 ? 2 : 3).filter(([count, unit]) => count || (!whole && unit === "s"));
  return shown.map(([count, unit]) => [count, say(unit)]).flat().join(language === "ja" ? "" : " ");
}

const formats = new Map(); // making one is slow
function formatted(moment, locale, options) {
  const key = JSON.stringify([locale, zone, options]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, { timeZone: zone, ...options }));
  return formats.get(key).format(new Date(moment));
}
const dated = (moment) => formatted(moment, language === "ja" ? "ja" : "en-GB", { dateStyle: "medium", timeStyle: "short" });
const timeOfDay = (moment) => formatted(moment, "en-GB", { timeStyle: "medium" });
const dateOf = (moment) => formatted(moment, "sv", { dateStyle: "short" });
const zoneLabel = () => `${zone} (${formatted(Date.now(), "en", { timeZoneName: "shortOffset" }).split(" ").at(-1)})`;

// The Unix time, in seconds, at which the zone's clocks show so many seconds past a date's midnight.
function instant(date, seconds = 0) {
  const shown = Date.parse(`${date}T00:00Z`) + 1000 * seconds;
  const ahead = (moment) => Date.parse(`${dateOf(moment)}T${timeOfDay(moment)}Z`) - moment;
  return (shown - ahead(shown - ahead(shown))) / 1000;
}

// The Unix time of a time of an event's input. Its `aired` is in whole seconds.
const airedAt = (event, time) => Date.parse(event.aired) / 1000 + time - Math.floor(event.start);
const whenIn = (event, time) => (event.aired ? timeOfDay(1000 * airedAt(event, time)) : clock(time));

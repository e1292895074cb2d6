// Plays a station from a moment, piece after piece, and saves a range of it.
const LEAD = 0.15, AFTER_ALERT = 60, LONG_PAUSE = 20; // seconds: before a line, after an alert, and skipped with a word
let clip = null; // { story, until, isOver }: what is being played, and the time of its input at which to stop
let asking = 0;

const storyOf = ({ piece, lines, why, gaps, audio }) => asStory(piece, { lines, why, gaps, offset: audio === null ? null : -audio });
const sourceOf = (story) => (story.on_air && DATA.live
  ? apiLink("audio", { station: inputOf(story), start: -story.offset, end: story.end + 0.3 })
  : `api/v1/pieces/${encodeURIComponent(story.id)}/audio`);

// Without `until`, it stops at the end of the story.
player.play = (story, time, until = story.on_air ? Infinity : story.end) => {
  asking++;
  clip = { story, until };
  player.start(sourceOf(story), time + story.offset - LEAD);
  follow(time);
  if (time + story.offset < -2) player.tell(say("The audio of that line is not kept. This is what came next"));
};

// `where` is as the API's `moment` takes it. `seconds` is how long to play for.
async function listen(where, seconds) {
  const mine = ++asking;
  try {
    const told = await ask(where.id ? `pieces/${encodeURIComponent(where.id)}` : "moment", where.id ? {} : where), story = storyOf(told);
    if (mine !== asking) return;
    const time = told.time ?? story.start, from = Math.min(Math.max(time, story.start), story.end - 1);
    if (!player.canPlay(story)) return player.tell(say("Its audio is not kept"));
    player.play(story, Math.max(from, story.start), seconds && time + seconds);
    if (from > time + 5) player.tell(say("Nothing was heard then. This is what came next"));
  } catch (error) {
    player.tell(troubleOf(error));
  }
}

// From the clip that has been played to its end, or from wherever the listener has gone.
async function goOn(time, until) {
  const mine = ++asking, station = inputOf(clip.story);
  clip.isOver = true;
  try {
    let told = await ask("moment", { station, time });
    if (told.piece.end < time + 0.5 && told.later !== null) told = await ask("moment", { station, time: told.later });
    if (mine !== asking) return;
    const story = storyOf(told), hasMore = story.end >= time + 0.5 && story.start < until;
    if (!hasMore && story.on_air) return setTimeout(() => mine === asking && goOn(time, until), POLL);
    if (!hasMore || !player.canPlay(story)) return stop(hasMore ? "Its audio is not kept" : "Nothing follows");
    if (sourceOf(story) === player.source && !player.audio.paused) clip = { story, until };
    else player.play(story, Math.max(time, story.start) + LEAD, until);
    if (story.start > time + LONG_PAUSE) player.tell(say("Nothing was heard for {}", duration(story.start - time)));
  } catch (error) {
    player.audio.pause();
    player.tell(troubleOf(error));
  }
}

function stop(why) {
  Object.assign(clip, { isOver: true, why });
  player.audio.pause();
  follow(player.heard.time);
}

function follow(time) {
  const { story, why } = clip;
  player.mark({ story, time });
  player.caption(make("b", {}, story.station), make("time", {}, whenIn(story, time)), topicChip(story.topic),
    make("a.brief", { href: momentLink(inputOf(story), Math.max(story.start, Math.floor(time))), lang: "ja" }, story.headline),
    why && [make("span.soft", {}, say(why)), make("button", { id: "on", onclick: () => goOn(Math.min(time, story.end), Infinity) }, `${say("Go on")} ▶`)]);
  movePlayhead();
}

player.ontime = (heard) => {
  if (!clip || clip.isOver || player.audio.seeking) return;
  const { story, until } = clip, time = heard - story.offset, isDone = player.audio.ended || time > story.end + 0.2;
  follow(time + LEAD + 0.05);
  if (time < story.start - 2 || time > story.end + 2) goOn(time, Infinity);
  else if (time > until + 0.2 || (isDone && until <= story.end)) stop(until === story.end ? "It ends here" : "The range ends here");
  else if (isDone) goOn(Math.min(time, story.end), until);
};
player.audio.onplay = () => {
  if (!clip?.why) return;
  clip = { story: clip.story, until: player.audio.currentTime - clip.story.offset < clip.story.end - 1 ? clip.story.end : Infinity };
};

// The audio element does not say why, so the server is asked.
player.onerror = (source) => {
  clip = null;
  fetched(source, { headers: { Range: "bytes=0-0" } })
    .then(() => say("This browser could not play it"), (error) => (error instanceof Refusal ? say("Its audio is not kept") : troubleOf(error)))
    .then(player.tell);
};

const fileName = (station, time, isDated) =>
  `${station}_${isDated ? `${dateOf(1000 * time)}_${timeOfDay(1000 * time)}` : clock(time)}`.replace(/[^\p{L}\p{N}_-]+/gu, "-");

const saveButton = (label, question) => make("button", { async onclick() {
  try {
    const [url, download] = question();
    player.tell(say("Saving…"));
    const answer = await fetched(url), href = URL.createObjectURL(await answer.blob());
    const missing = Number(answer.headers.get("Seconds-Not-Kept"));
    make("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    player.tell(missing ? say("Saved, but {} of it is not kept", duration(missing)) : "");
  } catch (error) {
    player.tell(troubleOf(error));
  }
} }, say(label));

// The report's timeline, and its chart of scores.
const chart = (() => {
  const { topics, scores, gaps, stories } = DATA, SPAN = 900; // seconds that the chart shows at a time
  const first = stories[0]?.offset === 0 ? 0 : stories[0]?.start ?? 0;
  const last = Math.max(stories.at(-1)?.end ?? 0, first + 1), span = Math.min(SPAN, last - first);
  const highest = scores.reduce((most, unit) => Math.max(most, ...unit[2]), 1);
  const when = (time) => whenIn(stories[0] ?? {}, time);
  let from = first, now = first, following = true;

  // Clears a canvas, draws its time axis, and returns what is needed to draw on it.
  function prepare(canvas, start, length) {
    const { clientWidth: width, clientHeight: full } = canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: full * devicePixelRatio });
    const pen = canvas.getContext("2d"), x = (time) => ((time - start) / length) * width, height = full - 20;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const steps = [5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];
    const step = steps.find((each) => (each / length) * width > 70) ?? 86400 * Math.ceil(length / 432000);
    pen.font = "11px system-ui, sans-serif";
    const ink = (pen.fillStyle = pen.strokeStyle = getComputedStyle(canvas).color);
    const zero = stories[0]?.aired ? airedAt(stories[0], 0) - instant(dateOf(stories[0].aired)) : 0;
    for (let time = Math.ceil((start + zero) / step) * step - zero; time < start + length; time += step) {
      pen.fillRect(x(time), height, 1, 5);
      if (x(time) < width - 45) pen.fillText(when(time), x(time) + 3, full - 4);
    }
    return { pen, x, height, ink };
  }

  function drawTimeline() {
    const { pen, x, height, ink } = prepare($("timeline"), first, last - first);
    pen.font = "bold 12px system-ui, sans-serif";
    for (const story of stories) {
      const width = x(story.end) - x(story.start), label = topicName(story.topic), [colour, onIt] = topicColours(story.topic);
      Object.assign(pen, { globalAlpha: story.card.hidden ? 0.15 : 1, fillStyle: colour });
      pen.fillRect(x(story.start), 3, Math.max(width, 1), height - 6);
      pen.fillStyle = onIt;
      if (width > 30 && width > pen.measureText(label).width + 10) pen.fillText(label, x(story.start) + 5, height / 2 + 4);
    }
    Object.assign(pen, { globalAlpha: 1, fillStyle: ink });
    pen.fillRect(x(now), 0, 2, height);
    if (span < last - first) pen.strokeRect(x(from), 0.5, x(from + span) - x(from), height - 1);
  }

  function drawScores() {
    const { pen, x, height, ink } = prepare($("chart"), from, span);
    pen.globalAlpha = 0.25;
    for (const { start, end } of gaps) pen.fillRect(x(start), 0, x(end) - x(start), height);
    for (const story of stories) pen.fillRect(x(story.start), 0, 1, height);
    Object.assign(pen, { globalAlpha: 1, lineWidth: 2 });
    const near = scores.filter((unit) => unit[1] > from - 30 && unit[0] < from + span + 30);
    topics.forEach((topic, index) => {
      [pen.strokeStyle] = topicColours(topic);
      pen.beginPath();
      for (const [start, end, values] of near) {
        for (const time of [start, end]) pen.lineTo(x(time), height - 1 - ((values[index] ?? 0) / highest) * (height - 6));
      }
      pen.stroke();
    });
    pen.fillStyle = ink;
    pen.fillRect(x(now), 0, 2, height);
    $("period").textContent = `${when(from)}–${when(from + span)}`;
  }

  const draw = () => [drawTimeline(), drawScores()];
  const show = (start) => (from = Math.max(first, Math.min(start, last - span)));

  function moveTo(time, asked = false) {
    now = time;
    following ||= asked;
    if (following && (time < from || time > from + span)) show(time - span / 4);
    draw();
  }

  function panel(seek) {
    const along = (event) => event.offsetX / event.target.clientWidth;
    const turn = (id, pages, sign, label) => span < last - first &&
      make("button", { id, ariaLabel: say(label), onclick: () => [(following = false), show(from + pages * span), draw()] }, sign);
    const label = say("What the topic seemed at each moment. A story is judged as a whole");
    return make("section.panel", {},
      make("canvas", { id: "timeline", role: "img", ariaLabel: say("The stories in time"), onclick: (event) => seek(first + along(event) * (last - first)) }),
      make("div.row", {}, make("b", {}, label), turn("earlier", -1, "‹", "Earlier"), make("time", { id: "period" }), turn("later", 1, "›", "Later")),
      make("canvas", { id: "chart", role: "img", ariaLabel: label, onclick: (event) => seek(from + along(event) * span) }),
      make("div.facts", {}, topics.map(topicChip)));
  }
  return { draw, moveTo, panel };
})();

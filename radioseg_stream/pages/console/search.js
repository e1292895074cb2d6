// Search: by words, by subject, or by the filters alone.
const COUNTED = 500, FEW = 3; // sentences: past which they are not counted, and under which near words are offered

function partsOf({ sentence, marks, match }) {
  const letters = [...sentence], parts = [];
  let done = 0;
  for (const [start, end, how] of marks) {
    if (start >= done) parts.push([letters.slice(done, start).join(""), null], [letters.slice(start, (done = end)).join(""), how]);
  }
  return [...parts, [letters.slice(done).join(""), marks.length ? null : match]];
}

// The stories of a page of hits or pieces, each with its hits as lines.
const storiesOf = (page) => [...Map.groupBy(page.items, (item) => (item.piece ?? item).id).values()].map((items) => {
  const piece = items[0].piece ?? items[0], lines = items.filter((item) => item.piece).map((hit) => ({ ...hit, parts: partsOf(hit) }));
  return asStory(piece, { offset: offsetIn(page, piece), lines, from: lines[0]?.start });
});

async function found(values) {
  const q = values.q?.trim(), only = narrowed(values), view = !q ? "pieces" : values.subject ? "similar" : "search";
  const asked = { ...only, ...{ pieces: { text: "false", audio: "true" }, similar: { q, limit: 20 }, search: { q } }[view] };
  const page = { ...await ask(view, asked), view, asked };
  // The first page waits for neither of these.
  if (view === "search" && page.items.length < FEW) {
    ask("near", asked).then(({ items }) => [(page.near = items), redraw()], () => {});
  } else if (page.next) {
    ask("count", { ...only, q, limit: q ? COUNTED : 10000 }).then((total) => [(page.total = total), redraw()], () => {});
  }
  return page;
}

function tally({ next, total, items, view }, stories) {
  const { sentences, pieces, more } = next && total?.pieces >= stories.length ? total : { sentences: items.length, pieces: stories.length, more: next };
  const counts = [view === "search" && counted(sentences, "sentence", "sentences"), counted(pieces, "story or segment", "stories and segments")];
  return make("p.soft", { id: "count", ariaLive: "polite" }, say(more ? "Over {}" : "{}", counts.filter(Boolean).join(say(" in "))));
}

function results(page, values) {
  const stories = storiesOf(page);
  for (const story of stories) storyCard(story, linksOf(story, { q: page.view === "search" && values.q })).append(...transcript(story));
  return [notesOf(page),
    page.near?.length > 0 && make("div.row.near", {}, say("Nearly the same sound:"),
      page.near.map((word) => make("a", { href: address(["search"], { ...values, q: `"${word}"` }), lang: "ja" }, word))),
    stories.length ? [tally(page, stories), stories.map((story) => story.card)] : nothing(), nextPage(page, page.view, page.asked)];
}

VIEWS.search = {
  async load(_, values) {
    await about();
    return ["q", "station", "kind", "topic", "from", "to"].some((name) => values[name]?.trim()) ? orRefusal(found(values)) : {};
  },
  draw: (page, values) => [form("search",
    make("input", { id: "search", type: "search", name: "q", value: values.q ?? "", ariaLabel: say("Search"), placeholder: say("Words, with AND, OR, NOT, brackets and quotes") }),
    make("button", {}, say("Search")), filters(values),
    make("label", {}, make("input", { type: "checkbox", name: "subject", checked: !!values.subject }), ` ${say("By subject")}`)),
  page.refusal ? faultNode(page.refusal) : page.items && results(page, values)],
};

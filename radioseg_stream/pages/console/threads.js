// The digest, and one thread of it.
const THREADS = 30; // at first, and more at each asking

VIEWS.digest = {
  async load(_, values) {
    await about();
    const question = (only) => ({ ...only, q: values.q, by: values.q && values.by, tz: zone, limit: THREADS });
    return orRefusal(Promise.resolve(values).then(narrowed).then(question).then(async (asked) => ({ ...await ask("digest", asked), asked })));
  },
  draw(digest, values) {
    const label = say("Count the mentions of a query");
    const ofThread = ({ thread, story }) => ({ link: address(["thread", thread]), play: known.has_audio && playButton(() => listen({ id: story })) });
    const more = (text) => moreButton(async () =>
      Object.assign(digest, await ask("digest", { ...digest.asked, limit: Math.min(10000, 2 * digest.threads.length) })), text);
    return [form("digest", make("input", { type: "search", name: "q", value: values.q ?? "", placeholder: label, ariaLabel: label }),
      make("button", {}, say("Show")), filters(values),
      choice("by", "Count", values.by, [["", say("Whole period")], ["day", say("By day")], ["week", say("By week")]])),
    digest.refusal ? faultNode(digest.refusal) : digestView({ ...digest, notes: digest.notes.map(inOwnWords) }, ofThread, more)];
  },
};

VIEWS.thread = {
  async load([thread]) {
    const asked = { thread, text: "false", audio: "true", limit: 200 };
    return { ...await ask("pieces", asked), asked };
  },
  draw: (page) => (!page.items.length ? [nothing()] : [
    make("h2", {}, `${say("Thread")}: `, say(page.next ? "Over {}" : "{}", counted(page.items.length, "airing", "airings"))),
    nextPage(page, "pieces", page.asked),
    storiesOf(page).reverse().map((story) => storyCard(story, { story: storyLink(story) }))]),
};

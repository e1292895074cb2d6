const LIVE = new Set(["now", "moment"]), POLL = 1000; // milliseconds
let visit = 0, timer;

async function show(refreshing = false) {
  clearTimeout(timer);
  const mine = ++visit, [path, parameters] = location.hash.slice(2).split("?"), [asked, ...parts] = path.split("/");
  const name = Object.hasOwn(VIEWS, asked) ? asked : DATA.live ? "now" : "day";
  if (!refreshing) {
    const tabs = [...(DATA.live ? ["Now"] : []), "Day", "Search", "Digest"];
    $("tools").role = "navigation";
    $("tools").replaceChildren(...tabs.map((tab) =>
      make("a", { href: `#/${tab.toLowerCase()}`, ariaCurrent: tab.toLowerCase() === name ? "page" : null }, say(tab))));
  }
  let nodes, lost = false;
  try {
    if (!known && !LIVE.has(name)) await about();
    nodes = await VIEWS[name](parts.map(decodeURIComponent), Object.fromEntries(new URLSearchParams(parameters)));
  } catch (error) {
    lost = !(error instanceof Refusal || error instanceof URIError);
    nodes = [make("p.fault", { role: "alert" }, lost ? say("No answer. Trying again…") : error.message)];
  }
  if (mine !== visit) return;
  if (nodes) place(make("div", {}, nodes), refreshing);
  if (lost || LIVE.has(name)) timer = setTimeout(show, POLL, true);
}

function place(page, refreshing) {
  const view = $("view");
  if (refreshing && view.firstChild) return patch(view.firstChild, page);
  view.replaceChildren(page);
  scrollTo(0, 0);
  if (document.activeElement === document.body) ($("search") ?? view).focus({ preventScroll: true });
  view.querySelector(".current")?.scrollIntoView({ block: "center" });
}

// Changes only what differs, so that the focus, a selection and a click under way all survive.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const alike = old.nodeType === Node.ELEMENT_NODE && old.cloneNode().isEqualNode(fresh.cloneNode());
  if (!alike) return old.replaceWith(fresh);
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  after.forEach((node, number) => (before[number] ? patch(before[number], node) : old.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}

addEventListener("hashchange", () => show());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  $("search") ? $("search").focus() : (location.hash = "#/search");
});
player.onbroken = () => show();
if (DATA.live) about().catch(() => {}); // for the colours of a model's own topics
begin(show);

// Shows the view that the address names. Each entry of the history keeps its data and its place.
const KEPT = 20; // entries
const visits = new Map();
let visit = null, turn = 0, timer;

function parsed() {
  const [path, parameters] = location.hash.slice(2).split("?"), [asked, ...parts] = path.split("/");
  const values = Object.fromEntries(new URLSearchParams(parameters));
  return { name: Object.hasOwn(VIEWS, asked) ? asked : DATA.live ? "now" : "day", parts, values, hash: location.hash };
}

function useZone(name = OWN_ZONE) {
  try {
    zone = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    zone = OWN_ZONE;
    player.tell(say("The address names an unknown time zone"));
  }
}

function navigate() {
  if (visit?.isShown) visit.scroll = visit.lastScroll;
  const earlier = visits.get(history.state?.key), key = history.state?.key ?? `${Date.now()} ${turn}`;
  visit = earlier?.hash === location.hash ? earlier : parsed();
  [visit.isShown, visit.keepsForm, isSubmitted] = [false, isSubmitted, false];
  visits.delete(key);
  visits.set(key, visit);
  if (visits.size > KEPT) visits.delete(visits.keys().next().value);
  player.tell("");
  useZone(visit.values.tz);
  const { name, parts, values } = visit, lacksZone = !values.tz && (values.date || values.from || values.to) && !parts.length;
  history.replaceState({ key }, "", (visit.hash = lacksZone ? address([name], values) : location.hash) || undefined);
  drawTabs();
  if (visit.data) redraw();
  if (visit.data && !VIEWS[name].poll?.(visit.data)) turn++;
  else show();
}

// Loads the view again. When there is no answer, what was shown stays.
async function show(isPoll = false) {
  clearTimeout(timer);
  const mine = ++turn, view = VIEWS[visit.name], loaded = { lost: false, refusal: null };
  const slow = setTimeout(() => mine === turn && !(visit.data && view.poll) && ($("view").ariaBusy = "true"), 200);
  try {
    loaded.data = await view.load(visit.parts.map(decodeURIComponent), visit.values);
  } catch (error) {
    if (error instanceof Refusal || error instanceof URIError) Object.assign(loaded, { refusal: error.message, data: null });
    else loaded.lost = true;
  }
  clearTimeout(slow);
  if (mine !== turn) return;
  if (isPoll && !visit.lost && !view.poll(visit.data)) return; // the reader has asked for more meanwhile
  if (loaded.data) for (const name of view.kept ?? []) loaded.data[name] = visit.data?.[name] ?? loaded.data[name];
  Object.assign(visit, loaded);
  redraw();
  const wait = visit.lost ? POLL : visit.data && view.poll?.(visit.data);
  if (wait) timer = setTimeout(() => mine === turn && show(true), wait);
}

function redraw() {
  const { name, data, values, lost, refusal, isShown } = visit, view = $("view");
  if (!(data || lost || refusal)) return;
  const page = make("div", {}, make("div", {}, lost && faultNode(say("No answer. Trying again…")), refusal && faultNode(refusal)),
    data && VIEWS[name].draw(data, values));
  view.ariaBusy = null;
  isShown || visit.keepsForm ? patch(view.firstChild, page) : view.replaceChildren(page);
  player.mark();
  movePlayhead();
  if (isShown) return;
  visit.isShown = !!data;
  scrollTo(0, (visit.lastScroll = visit.scroll ?? 0));
  const left = visit.leftBy && [...view.querySelectorAll("a")].find((link) => link.href === visit.leftBy);
  if (left || (visit.name === "search" && !visit.keepsForm) || document.activeElement === document.body) (left || $("search") || view).focus({ preventScroll: true });
  if (visit.scroll === undefined) view.querySelector(".target")?.scrollIntoView({ block: "center" });
}

// For what a view has settled, without loading it again.
function amendAddress(values) {
  Object.assign(visit.values, values);
  history.replaceState(history.state, "", (visit.hash = address([visit.name], visit.values)));
}

function drawTabs() {
  const tabs = [...(DATA.live ? ["Now"] : []), "Day", "Search", "Alerts", "Digest"];
  patch($("tools"), make("div", { id: "tools", role: "navigation" }, tabs.map((tab) =>
    make("a", { href: address([tab.toLowerCase()]), ariaCurrent: tab.toLowerCase() === visit.name ? "page" : null }, say(tab)))));
  showZone();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
addEventListener("scroll", () => visit.isShown && (visit.lastScroll = scrollY));
$("view").addEventListener("click", ({ target }) => { Object.assign(visit, { leftBy: target.closest("a")?.href, lastScroll: scrollY }); });
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  $("search") ? $("search").focus() : (location.hash = address(["search"]));
});
about().then(() => visit.isShown && redraw(), () => {}); // for the colours of a model's own topics
begin(() => (visit ? [drawTabs(), redraw(), clip && follow(player.heard.time)] : navigate()));

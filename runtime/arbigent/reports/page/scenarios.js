// The list of scenarios, failures first, and its filters.
const MOST_OPEN = 5;
const NEEDS_A_LOOK = ["failed", "error", "healed"];

const cards = new Map();
const filter = { outcome: "", text: "", tag: "" };
const outcomeButtons = new Map();
const nothingMatches = h("p.empty", { role: "status" });
const search = h("input.control", {
  type: "search",
  placeholder: "Search scenarios, steps, actions and logs ( / )",
  "aria-label": "Search",
  input: () => applyFilter({ text: search.value }),
});
const tagChoice = h("select.control", { "aria-label": "Tag", change: () => applyFilter({ tag: tagChoice.value }) });

const anchor = (id) => `#${new URLSearchParams({ scenario: id })}`;

const hasWarnings = (scenario) => scenario.attempts.at(-1)?.result.steps?.some((step) => step.warnings);

function scenarioCard(scenario, open) {
  const summary = h("summary", {},
    icon(scenario.outcome),
    h("h2", {}, scenario.id),
    scenario.outcome !== "passed" && badge(scenario.outcome),
    scenario.flaky && scenario.outcome !== "flaky" && badge("flaky"),
    hasWarnings(scenario) && badge("warnings", "warned"),
    h("span.small.gist", {}, scenario.why?.problem.message ?? scenario.methods),
    scenario.tags.map((tag) => badge(tag, "plain")),
    timing(scenario.seconds),
    h("span.chevron", {}));
  return lazyDetails("details.card.scenario", summary, () => scenarioBody(scenario), open);
}

function searchText(scenario) {
  const steps = scenario.attempts.flatMap((attempt) => attempt.result.steps ?? []);
  const problems = [scenario.why?.problem, ...steps.map((step) => step.problem)].filter(Boolean);
  const words = problems.flatMap((problem) => [problem.message, problem.expected, problem.found]);
  const actions = steps.flatMap((step) => step.actions ?? []);
  return [
    scenario.id, scenario.tags, outline.get(scenario.id)?.note, words,
    plannedSteps(scenario.id).map((step) => step.title),
    steps.map((step) => [step.title, step.warnings, step.notes, step.errors]),
    steps.flatMap((step) => step.requests ?? []).map((one) => `${one.method} ${one.address} ${one.outcome}`),
    actions.map((action) => [action.summary, action.note, action.feedback]),
    scenario.attempts.map((attempt) => attempt.result.app_log),
  ].flat(Infinity).join("\n").toLowerCase();
}

function applyFilter(change) {
  Object.assign(filter, change);
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const scenario of run.scenarios) {
    const matches =
      (!filter.outcome || scenario.outcome === filter.outcome) &&
      (!filter.tag || scenario.tags.includes(filter.tag)) &&
      words.every((word) => (scenario.text ??= searchText(scenario)).includes(word));
    cards.get(scenario.id).hidden = !matches;
    shown += matches;
  }
  for (const [outcome, button] of outcomeButtons) button.setAttribute("aria-pressed", outcome === filter.outcome);
  nothingMatches.textContent = run.scenarios.length > 0 ? "No scenario matches." : "This run had no scenarios.";
  nothingMatches.hidden = shown > 0;
}

/** Screenshots push it away as they load, so it is held until the reader does something. */
const holder = new ResizeObserver(() => held.scrollIntoView());
let held;
for (const name of ["wheel", "keydown", "pointerdown", "mousedown"]) addEventListener(name, () => holder.disconnect(), true);

function holdInView(card) {
  held = card;
  card.scrollIntoView();
  holder.observe(card.parentElement);
}

function reveal(id) {
  const card = cards.get(id);
  if (!card) return;
  if (card.hidden) {
    search.value = tagChoice.value = "";
    applyFilter({ outcome: "", text: "", tag: "" });
  }
  card.open = true;
  holdInView(card);
  card.firstElementChild.focus({ preventScroll: true });
}

function filtersView(counts) {
  for (const [outcome, count] of [["", run.scenarios.length], ...counts]) {
    const attributes = { type: "button", "data-tone": outcome || "model", click: () => applyFilter({ outcome }) };
    const label = outcome ? outcome[0].toUpperCase() + outcome.slice(1) : "All";
    const button = h("button.control", attributes, outcome && icon(outcome), label, h("span.small", {}, number(count)));
    button.setAttribute("aria-label", `${label} ${count}`);
    outcomeButtons.set(outcome, button);
  }
  const tags = [...new Set(run.scenarios.flatMap((scenario) => scenario.tags))].sort();
  tagChoice.append(h("option", { value: "" }, "Any tag"), ...tags.map((tag) => h("option", { value: tag }, tag)));
  tagChoice.hidden = tags.length === 0;
  return [...outcomeButtons.values(), search, tagChoice];
}

function scenariosView() {
  const rank = (scenario) => run.outcomes.indexOf(scenario.outcome);
  run.scenarios.toSorted((a, b) => rank(a) - rank(b)).forEach((scenario, index) => {
    const open = run.scenarios.length === 1 || (index < MOST_OPEN && NEEDS_A_LOOK.includes(scenario.outcome));
    cards.set(scenario.id, scenarioCard(scenario, open));
  });
  return [h("div", {}, [...cards.values()]), nothingMatches];
}

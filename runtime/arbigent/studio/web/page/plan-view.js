// The plan as a graph: a card for each scenario, to the right of the one that it runs after.
import { copy, select } from "./actions.js";
import { h } from "./dom.js";
import { button, counted, emptyState } from "./parts.js";
import { treeRows } from "./project.js";
import { request, state, update } from "./store.js";
import { isSought, label, outcomeIcon, searchBox } from "./tree.js";

const MOST_STEPS_SHOWN = 8;
const LEGEND = { goal: "Goal or assert", maestro: "Flow", expect: "Check, capture or snapshot", device: "Set-up" };
const FAMILIES = { goal: "goal", assert: "goal", maestro: "maestro", device: "device" };
const ZOOMS = [0.2, 0.3, 0.45, 0.6, 0.8, 1, 1.25];

/** It lasts as long as the browser's tab. `folded` has the ids of scenarios whose dependants are hidden. */
const camera = { zoom: 1, left: 0, top: 0, folded: [], brief: false, ...JSON.parse(sessionStorage.getItem("plan")) };

function keep(changes) {
  sessionStorage.setItem("plan", JSON.stringify(Object.assign(camera, changes)));
}

function look(changes) {
  keep(changes);
  update();
}

/** What is in the middle stays there. */
function zoomTo(zoom) {
  const area = document.querySelector(".graph-area");
  const scaled = (start, size) => ((start + size / 2) * zoom) / camera.zoom - size / 2;
  const position = { left: scaled(area.scrollLeft, area.clientWidth), top: scaled(area.scrollTop, area.clientHeight) };
  look({ zoom });
  queueMicrotask(() => area.scrollTo(position));
}

function zoomControls() {
  const towards = (label, text, zoom) =>
    button(text, () => zoomTo(zoom), { "aria-label": label, "data-repeats": true, disabled: !zoom });
  return h(
    "div.segments",
    {},
    towards("Zoom out", "−", ZOOMS.findLast((zoom) => zoom < camera.zoom)),
    towards("Actual size", `${Math.round(camera.zoom * 100)}%`, 1),
    towards("Zoom in", "+", ZOOMS.find((zoom) => zoom > camera.zoom)),
  );
}

function folder({ entry, following }) {
  const isFolded = camera.folded.includes(entry.id);
  const folded = isFolded ? camera.folded.filter((id) => id !== entry.id) : [...camera.folded, entry.id];
  return button(isFolded ? `+${following}` : "−", () => look({ folded }), {
    look: "slim fold",
    "aria-label": `${isFolded ? "Show" : "Hide"} what runs after ${label(entry)}`,
    "aria-expanded": !isFolded,
  });
}

/**
 * Those that are sought, with their ancestors. A scenario shares a line with its first dependant, and `last` is the
 * line of its last one.
 */
function laidOut() {
  let line = 0;
  const all = treeRows();
  for (const row of all.toReversed())
    if ((row.isShown ||= isSought(row))) Object.assign(row.parent ?? {}, { isShown: true });
  for (const { parent, following = 0 } of all.filter((row) => row.parent).toReversed()) {
    parent.following = (parent.following ?? 0) + following + 1;
  }
  // A search looks into what is folded.
  const folded = new Set(state.search.trim() ? [] : camera.folded);
  for (const row of all) row.isFolded = row.parent && (row.parent.isFolded || folded.has(row.parent.entry.id));
  const rows = all.filter(({ entry, isShown, isFolded }) => entry.plan && isShown && !isFolded);
  rows.forEach((row, index) => {
    row.line = row.parent && row.parent === rows[index - 1] ? line : (line += 1);
    if (row.parent) row.parent.last = row.line;
  });
  return rows;
}

function card({ entry, depth, line, last, following }) {
  const nodes = camera.brief ? [] : entry.plan.nodes;
  const step = (node) =>
    h(
      "li",
      { "data-kind": FAMILIES[node.kind] ?? "expect", title: node.title },
      h("span.clipped", {}, node.cleanup ? `Finally: ${node.title}` : node.title),
      state.live.wrong_steps.includes(node.id)
        ? h("span.lack", { "data-tone": "failed" }, "failed")
        : node.route === "missing" && h("span.lack", { "data-tone": "warned" }, "no route"),
    );
  return [
    last > line && h("span.trunk", { style: `grid-area: ${line} / ${depth + 2} / ${last}` }),
    h(
      "div.cell",
      { style: `grid-area: ${line} / ${depth + 1}`, "data-follows": depth > 0, "data-leads": last !== undefined },
      h(
        "button.card",
        { type: "button", click: () => select(entry.key) },
        h("span.row", {}, outcomeIcon(entry.id), h("strong.clipped", {}, label(entry))),
        h(
          "ol",
          {},
          nodes.slice(0, MOST_STEPS_SHOWN).map(step),
          nodes.length > MOST_STEPS_SHOWN && h("li.small", {}, `and ${nodes.length - MOST_STEPS_SHOWN} more`),
        ),
      ),
      following > 0 && folder({ entry, following }),
    ),
  ];
}

export function planView() {
  const { scenarios, compiles } = state.project;
  if (scenarios.length === 0) {
    const why = compiles
      ? "Scenarios show here, each after the one that it depends on."
      : "It shows once the project has no errors.";
    return h("main", { key: "plan" }, emptyState("spark", "There is no plan yet", why));
  }
  const nodes = scenarios.flatMap((scenario) => scenario.nodes);
  const lacking = nodes.filter((node) => node.route === "missing").length;
  const facts = [
    counted(scenarios.length, "scenario"),
    counted(nodes.length, "step"),
    lacking > 0 && `${lacking} with no route`,
    !compiles && "as it was before the errors",
  ];
  const mermaid = () => request("graph").then((text) => text && copy(text, "the graph as Mermaid"));
  return h(
    "main.plan",
    { key: "plan" },
    h(
      "header.row.wrapping",
      {},
      searchBox(),
      h("span.muted.spacer", {}, facts.filter(Boolean).join(" · ")),
      h(
        "ul.row.legend",
        {},
        Object.entries(LEGEND).map(([kind, text]) => h("li.small", { "data-kind": kind }, text)),
      ),
      button(camera.brief ? "Show steps" : "Hide steps", () => look({ brief: !camera.brief })),
      zoomControls(),
      button("Copy as Mermaid", mermaid, { shape: "copy", disabled: !compiles }),
    ),
    h(
      "div.graph-area",
      {
        mounted: (area) => area.scrollTo(camera.left, camera.top),
        scroll: ({ target }) => keep({ left: target.scrollLeft, top: target.scrollTop }),
      },
      h("div.graph", { style: `zoom: ${camera.zoom}` }, laidOut().map(card)),
    ),
  );
}

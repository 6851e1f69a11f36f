// Reading the project: places in its files, its scenarios, and the diagnostics about them.
import { state } from "./store.js";

export const isMap = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
export const asList = (value) => (Array.isArray(value) ? value : value === undefined || value === null ? [] : [value]);
export const asText = (value) => (typeof value === "string" ? value : "");
export const fileNamed = (path) => state.project.files.find((file) => file.path === path);

/** A value's place in a file. It need not hold anything yet. */
export class Place {
  /** `heldAt` is where the value still is while its key is being renamed. */
  constructor(file, path = [], heldAt = path) {
    this.file = file;
    this.path = path;
    this.heldAt = heldAt;
    this.key = JSON.stringify([file, ...path]);
  }

  at(...steps) {
    return new Place(this.file, [...this.path, ...steps], [...this.heldAt, ...steps]);
  }

  get parent() {
    return new Place(this.file, this.path.slice(0, -1));
  }

  get last() {
    return this.path.at(-1);
  }

  get value() {
    const inside = (value, step) =>
      value && typeof value === "object" && Object.hasOwn(value, step) ? value[step] : undefined;
    return this.heldAt.reduce(inside, fileNamed(this.file)?.data) ?? undefined;
  }

  get items() {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.at(index)) : [];
  }

  holds({ file, path }) {
    return file === this.file && this.path.every((step, index) => path[index] === step);
  }

  get problems() {
    return state.project.diagnostics.filter((problem) => this.holds(problem));
  }

  change(op, details = {}) {
    return { op, file: this.file, path: this.path, ...details };
  }
}

export const root = () => new Place(state.project.name);
export const tagsOf = (value) => asList(value).map((tag) => asText(isMap(tag) ? tag.name : tag));

export function listed(list) {
  return state.project.files
    .flatMap((file) => new Place(file.path, [list]).items)
    .filter((place) => isMap(place.value));
}

const derived = new WeakMap();

/**
 * Every scenario. One with a `place` has a form; any other is a flow or a journey, or is in a file that cannot be
 * read.
 */
export function scenarios() {
  const { project } = state;
  if (derived.has(project)) return derived.get(project);
  const byId = new Map(project.scenarios.map((plan) => [plan.id, plan]));
  const byPlace = new Map(project.scenarios.map((plan) => [new Place(plan.file, plan.path.slice(0, 2)).key, plan]));
  const written = listed("scenarios").map((place) => {
    const { id, dependency, tags } = place.value;
    const plan = byId.get(id) ?? (id === undefined ? byPlace.get(place.key) : undefined);
    const words = JSON.stringify(place.value).toLowerCase();
    return {
      key: place.key,
      id: asText(id ?? plan?.id),
      place,
      file: place.file,
      dependency,
      tags: tagsOf(tags),
      plan,
      words,
    };
  });
  const others = project.scenarios
    .filter((plan) => !fileNamed(plan.file)?.data)
    .map((plan) => ({ ...plan, key: `id:${plan.id}`, plan, words: `${plan.id} ${plan.tags}`.toLowerCase() }));
  derived.set(project, [...others, ...written]);
  return derived.get(project);
}

/** Known by its id when it moves, and by its place when it is renamed. */
export function chosenScenario() {
  const there = scenarios().find((entry) => entry.key === state.selected);
  return there?.id === state.selectedId ? there : (scenarios().find(({ id }) => id === state.selectedId) ?? there);
}

export const selectedScenario = () => chosenScenario() ?? scenarios()[0];

/** Depth first, each under its dependency, without recursion: a chain may be thousands long. */
export function treeRows() {
  const ids = new Set(scenarios().map((entry) => entry.id));
  const dependants = Map.groupBy(scenarios(), (entry) => (ids.has(entry.dependency) ? entry.dependency : null));
  const rows = new Map();
  // Scenarios in a cycle are under no root.
  for (const start of [...(dependants.get(null) ?? []), ...scenarios()]) {
    const pending = [{ entry: start, depth: 0 }];
    while (pending.length > 0) {
      const row = pending.pop();
      if (rows.has(row.entry)) continue;
      rows.set(row.entry, row);
      for (const entry of (dependants.get(row.entry.id) ?? []).toReversed())
        pending.push({ entry, depth: row.depth + 1, parent: row });
    }
  }
  return [...rows.values()];
}

/** The plan's nodes that a scenario runs, those of its ancestors first. */
export function chainNodes(entry) {
  const plans = new Map(state.project.scenarios.map((plan) => [plan.id, plan]));
  const chain = [];
  for (let plan = entry.plan; plan; plan = plans.get(plan.dependency)) chain.unshift(plan);
  return chain.flatMap((plan) => plan.nodes);
}

/**
 * The node that a step became. A call has none of its own, and while there are errors the places may be out of date.
 */
export function nodeOf(entry, step) {
  if (!state.project.compiles) return undefined;
  const isOwn = (node) =>
    step.holds(node) &&
    !["initializationMethods", "initializeMethods", "steps", "finally"].includes(node.path[step.path.length]);
  return entry?.plan?.nodes.findLast(isOwn);
}

/** The step that a node came from, or its scenario where that is itself the step. */
export function writtenStep(id) {
  const node = state.project.scenarios.flatMap((plan) => plan.nodes).find((one) => one.id === id);
  const path = node?.path.slice(0, ["steps", "finally"].includes(node.path[2]) ? 4 : 2) ?? [];
  const isOwn = path.length > 1 && !String(node.path[path.length]).startsWith("initializ");
  return isOwn ? Object.assign(new Place(node.file, path), { title: node.title }) : undefined;
}

export function freeName(wanted, taken) {
  let name = wanted;
  for (let number = 2; taken.includes(name); number += 1) name = `${wanted}-${number}`;
  return name;
}

export const errorsIn = (problems) => problems.filter((problem) => problem.severity === "error");

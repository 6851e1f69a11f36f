// What one scenario did: its attempts, their steps, and the actions in each step.
function actionRow(action) {
  const remarks = [action.note, action.feedback].filter(Boolean).map((text) => h("p.note", {}, text));
  const call = action.api_call && h("a", { href: address(action.api_call) }, "API call");
  const source = joined(action.status === "failed" && action.position && place(action.position), spending(action.usage));
  return h("li.action", { style: `--depth: ${Math.min(action.depth ?? 0, 8)}` },
    icon(action.status ?? "passed"),
    h("div", {},
      h("code", {}, action.summary),
      remarks,
      (source || call) && h("p.small", {}, source, source && call && " · ", call)),
    action.screenshot && picture({ path: action.screenshot, label: action.summary, target: action.target }),
    timing(action.seconds));
}

/** A step can fail after all its actions went well. Without this row it would show only ticks. */
function endingRow({ problem, status, actions }) {
  if (!problem || actions.some((action) => action.status === status)) return null;
  return h("li.action", { style: "--depth: 0" }, icon(status), h("div", {}, problem.message));
}

function requestList({ requests, errors }) {
  if (!requests && !errors) return null;
  const line = (one) => h("li", { "data-failed": one.failed || undefined }, h("code", {}, `${one.method} ${one.address}`), ` ${one.outcome}`);
  return h("details.requests", { open: Boolean(errors || requests.some((one) => one.failed)) || undefined },
    h("summary.small", {}, joined(requests && `Requests: ${requests.length}`, errors && `Errors: ${errors.length}`)),
    requests && h("ul.small", {}, requests.map(line)),
    errors && h("pre.block", {}, errors.join("\n")));
}

function stepRow(tag, step, tone, ...details) {
  return h(`${tag}.step-row`, {},
    icon(tone), h("span.small.kind", {}, step.kind), h("span.title", {}, step.title), details, h("span.chevron", {}));
}

function stepView(step, attempt) {
  const tone = step.warnings && stepTone(step) === "passed" ? "warned" : stepTone(step);
  const summary = stepRow("summary", step, tone,
    step.method && badge(step.method),
    ["skipped", "warned"].includes(tone) && badge(tone),
    timing(step.seconds));
  const explained = step.problem?.message === attempt.why?.problem.message;
  const body = () => h("div.step-body", {},
    h("p.small", {}, joined(place(step.position), step.engine && `${step.engine} engine`, spending(step.usage))),
    step.problem && !explained && problemBox(tone, { problem: step.problem, position: step.problem.position }),
    step.notes?.map((note) => h("p.note", {}, note)),
    step.warnings?.map((warning) => h("p.note.warning", {}, `Warning: ${warning}`)),
    step.actions && h("ol", {}, step.actions.map(actionRow), explained && endingRow(step)),
    requestList(step),
    attachments(step.attachments, attempt.picture));
  const hasMore = Boolean(step.actions || step.notes || step.requests || step.errors || step.attachments?.some((item) => item.path !== attempt.picture));
  return lazyDetails("details", summary, body, tone !== "passed" && tone !== "skipped" && (hasMore || !explained));
}

/** The steps of a scenario's chain as the plan has them, each with the scenario that owns it. */
function plannedSteps(id) {
  const chain = new Map();
  for (let owner = id; outline.has(owner) && !chain.has(owner); owner = outline.get(owner).dependency) {
    chain.set(owner, outline.get(owner).steps ?? []);
  }
  return [...chain].reverse().flatMap(([owner, steps]) => steps.map((step) => ({ ...step, scenario: owner })));
}

function stepList(scenario, attempt) {
  const done = attempt.result.steps ?? [];
  const reached = new Set(done.map((step) => step.node));
  const steps = [
    ...done.filter((step) => !step.cleanup),
    ...plannedSteps(scenario.id).filter((step) => !reached.has(step.node)),
    ...done.filter((step) => step.cleanup),
  ];
  const rows = [];
  let group = [scenario.id, undefined];
  for (const step of steps) {
    if (step.scenario !== group[0] || step.cleanup !== group[1]) {
      group = [step.scenario, step.cleanup];
      const role = step.cleanup ? "Finally " : step.scenario === scenario.id ? "Scenario " : "Dependency ";
      rows.push(h("li.eyebrow", {}, role, h("code", {}, step.scenario)));
    }
    const unreached = () => stepRow("div.muted", step, "unreached", h("span.small", {}, "not reached"));
    rows.push(h("li", {}, step.status ? stepView(step, attempt) : unreached()));
  }
  return rows.length > 0 && h("ol.steps", {}, rows);
}

/** The picture that says most about an attempt: where a snapshot differs, else the screen at the end. */
function mainFigure(attempt) {
  const views = viewsOf(attempt.result.steps?.find((step) => step.status === "failed")?.attachments);
  const difference = views.find((view) => view.kind === "snapshot-diff");
  if (difference) return figure({ ...difference, label: "Where it differs" });
  const label = attempt.why ? "Screen at the failure" : "Last screen";
  return attempt.picture && figure({ path: attempt.picture, label });
}

function attemptView(scenario, attempt) {
  const { result } = attempt;
  const last = attempt === scenario.attempts.at(-1);
  const why = (last && scenario.why) || attempt.why;
  return h("div.attempt", {},
    h("div.story", {},
      why && problemBox(last ? scenario.outcome : result.status, why),
      stepList(scenario, attempt),
      result.app_log && h("section", {},
        h("h3.eyebrow", {}, "App log"), h("pre.block", {}, result.app_log.join("\n"))),
      attachments(result.attachments, attempt.picture)),
    mainFigure(attempt));
}

function scenarioBody(scenario) {
  const { attempts } = scenario;
  const device = attempts.at(-1)?.result.device;
  const note = outline.get(scenario.id)?.note;
  const shown = h("div", {}, attempts.length === 0 && scenario.why && problemBox(scenario.outcome, scenario.why));
  const show = (chosen) => {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
    shown.replaceChildren(attemptView(scenario, attempts[chosen]));
  };
  const buttons = attempts.map(({ result }, index) =>
    h("button.control", { type: "button", "data-tone": result.status, click: () => show(index) },
      icon(result.status), `Attempt ${index + 1}`));
  if (attempts.length > 0) show(attempts.length - 1);
  return h("div.body", {},
    h("p.small", {}, joined(place(scenario.position), device, scenario.methods, spending(scenario.usage))),
    note && h("p.note", {}, note),
    attempts.length > 1 && h("div.attempts", { role: "group", "aria-label": "Attempts" }, buttons),
    shown);
}

// Which elements a person can operate, including those that only a script makes so.

const PRESS_EVENTS = setOf("click dblclick mousedown mouseup pointerdown pointerup touchstart touchend contextmenu");
const NATIVE_CONTROLS = setOf("button input select textarea summary option");
const CONTROL_ROLES = setOf(`button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option
  combobox textbox searchbox slider spinbutton treeitem`);
const DRAG_CURSORS = /^(move|grab|grabbing|all-scroll|(se|col|row)-resize)$/;
const DRAG_CLASSES = /\bui-(draggable|sortable|slider)-handle\b/;

const TYPING_EVENTS = setOf("keydown keypress keyup beforeinput textInput input selectionchange");

// A page cannot be asked for its listeners, so they are noted as they are added.
const listening = new WeakMap();
const hearingKeys = new WeakSet();
EventTarget.prototype.addEventListener = new Proxy(listen, {
  apply(add, target, args) {
    const result = Reflect.apply(add, target, args);
    const owner = target ?? window;
    if (PRESS_EVENTS.has(args[0])) listening.set(owner, (listening.get(owner) ?? 0) + 1);
    else if (TYPING_EVENTS.has(args[0])) hearingKeys.add(owner);
    return result;
  },
});

const pressListenersOn = (target) =>
  (listening.get(target) ?? 0) + Boolean(target.onclick || target.onmousedown || target.ondblclick || target.oncontextmenu);
const hasPressListener = (element) => pressListenersOn(element) > 0;

/** All that an event at this element passes. */
function eventPathOf(element) {
  const path = [window, document];
  for (let part = element; part; part = parentOf(part)) path.push(part, ...(part.shadowRoot ? [part.shadowRoot] : []));
  return path;
}

const isEditor = (element) => element.isContentEditable === true && !element.parentElement?.isContentEditable;
const isToggle = (element) => element?.localName === "input" && ["checkbox", "radio"].includes(element.type);

function isDeclaredControl(element) {
  const tag = element.localName;
  if (NATIVE_CONTROLS.has(tag) || (tag === "a" && element.hasAttribute("href"))) return true;
  return CONTROL_ROLES.has(element.getAttribute("role")) || isEditor(element);
}

function isDraggable(element, cursor, parentCursor) {
  return (
    element.getAttribute("draggable") === "true" ||
    (cursor !== parentCursor && DRAG_CURSORS.test(cursor)) ||
    DRAG_CLASSES.test(element.getAttribute("class") || "")
  );
}

const isTwin = (a, b) => b?.localName === a.localName && b.classList[0] === a.classList[0];

/** Whether an element's listener is there for its children: an app's root, a list, a calendar. */
function delegates(element, box) {
  const first = element.firstElementChild;
  if (element === document.body || (first && areaOf(box) > (innerWidth * innerHeight) / 3)) return true;
  if (element.matches("ul, ol, table, tbody, form")) return true;
  return !element.matches("tr") && element.childElementCount > 2 && isTwin(first, first.nextElementSibling);
}

/** The checkbox, radio button or file field that a label is drawn in place of. */
function controlDrawnBy(label) {
  const control = label.control;
  if (!isToggle(control) && control?.type !== "file") return null;
  const box = control.getBoundingClientRect();
  const parked = box.right + scrollX <= 0 || box.bottom + scrollY <= 0;
  const style = styleOf(control);
  return isThin(box) || parked || style.visibility !== "visible" || isClippedAway(style) ? control : null;
}

/** The usual ways of keeping something for screen readers only. */
function isClippedAway(style) {
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  return /^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath);
}

let hoverRules = { count: -1, rules: [], shown: "" };

/** The style rules of the form `host:hover shown` that make something appear. */
function rulesThatReveal() {
  const lists = [...document.styleSheets].map(readableRules);
  const count = lists.reduce((sum, list) => sum + list.length, 0);
  if (count === hoverRules.count) return hoverRules;
  const rules = [];
  for (const list of lists) {
    for (const rule of list) {
      if (rule.media && rule.cssRules && matchMedia(rule.media.mediaText).matches) lists.push(rule.cssRules);
      if (!rule.selectorText?.includes(":hover")) continue;
      const { display, visibility, opacity } = rule.style;
      if (!((display && display !== "none") || visibility === "visible" || Number(opacity) > 0)) continue;
      for (const selector of rule.selectorText.split(",")) {
        const [host, rest] = selector.split(/(?<!\\):hover/);
        if (rest?.trim() && [host, host + rest].every((part) => CSS.supports(`selector(${part})`))) {
          rules.push({ host, shown: host + rest });
        }
      }
    }
  }
  hoverRules = { count, rules, shown: rules.map((rule) => rule.shown).join(",") };
  return hoverRules;
}

function readableRules(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return []; // It comes from another origin.
  }
}

/** The element that, under the pointer, makes this hidden one appear. */
function hoverHostOf(element, { rules, shown }) {
  if (!shown || !element.matches(shown)) return null;
  return element.parentElement?.closest(rules.find((rule) => element.matches(rule.shown)).host);
}

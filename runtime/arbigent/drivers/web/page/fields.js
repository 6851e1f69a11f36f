// Gets fields ready for the real keyboard, and sets those that no keyboard can fill the same way everywhere.

const TEXT_INPUTS = setOf("text search email url tel password number");
const VALUE_FORMATS = {
  __proto__: null, date: "2030-12-31", time: "23:59", "datetime-local": "2030-12-31T23:59", month: "2030-12",
  week: "2030-W52", color: "#3366ff", range: "a number within its range",
};
const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable]";
// A click that is meant to find a field would do something else on these.
const NEVER_A_FIELD = "a[href], input, :is(button, [role=button]):not([role=combobox], [aria-haspopup])";
// React replaces this on each element, and ignores a value that was set through its own.
const setInputValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;

function takesText(element) {
  if (element.localName === "input") return TEXT_INPUTS.has(element.type);
  return element.localName === "textarea" || element.isContentEditable === true;
}

const isField = (element) => takesText(element) || element.localName === "select" || element.type in VALUE_FORMATS;

/** The field that an element is, labels or wraps. */
function fieldOf(element) {
  if (isField(element)) return element;
  const inside = element.control ? [element.control] : (element.shadowRoot || element).querySelectorAll(FIELDS);
  return inside.length === 1 && isField(inside[0]) ? inside[0] : null;
}

function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

function setValue(field, text) {
  const before = field.value;
  setInputValue.call(field, text);
  if (field.value.toLowerCase() !== text.toLowerCase()) {
    setInputValue.call(field, before);
    return { refused: `this ${field.type} field takes a value such as ${VALUE_FORMATS[field.type]}` };
  }
  announceChange(field);
  return { done: true };
}

/** Terminals, games and code editors catch keys in a field that nobody sees, and draw the text themselves. */
function catchesKeys(field) {
  return isThin(field.getBoundingClientRect()) || !field.checkVisibility({ opacityProperty: true });
}

/** Only where no script listens, and the browser itself treats no character as special, are keys and text the same. */
function needsEveryKey(field, text) {
  if (catchesKeys(field) || field.isContentEditable || field.type === "number" || text.includes("\n")) return true;
  if (field.maxLength >= 0 && field.maxLength < field.value.length + text.length) return true;
  const hears = (part) => hearingKeys.has(part) || [...TYPING_EVENTS].some((type) => part[`on${type}`]);
  return eventPathOf(field).some(hears);
}

const FOCUS_MOVE_MS = 300;
let typing = null;

const contentOf = (field) => field?.value ?? field?.textContent ?? "";
const lettersOf = (text) => [...text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")];

function typingState() {
  const field = focusedElement();
  return field ? `${numberOf(field)} ${field.selectionStart} ${contentOf(field)}` : "";
}

/** A letter or digit that changed nothing was dropped. Masks drop punctuation as a matter of course. */
function judgeLastKey() {
  const state = typingState();
  if (typing.key && state === typing.state) typing.dropped = true;
  Object.assign(typing, { key: "", state });
}

function noteKey({ key }) {
  if (!typing) return;
  judgeLastKey();
  typing.key = [...key].length === 1 && lettersOf(key).length ? key : "";
  typing.fields.add(focusedElement());
}

/** Let the page finish with the keys so far. `paced` says that it needs such a pause after every key. */
async function afterKeys({ text, isLast }) {
  const watch = typing;
  if (!watch) return {};
  const pause = (ms) => new Promise((resolve) => later(resolve, ms));
  const isFull = (field) => field?.maxLength > 0 && field.selectionStart >= field.maxLength;
  const until = now() + FOCUS_MOVE_MS;
  if (watch.awaitsFrame) await nextFrame({ fromNow: true });
  watch.awaitsFrame = false;
  const isBetweenFields = () => !isLast && !watch.dropped && (isFull(focusedElement()) || focusedElement() === document.body);
  while ((quickTimersDue || isBetweenFields()) && now() < until) await pause(1);
  judgeLastKey();
  const field = focusedElement();
  if (!isLast) {
    const paced = watch.putsOff || watch.fields.size > 1 || !watch.fields.has(field) || !contentOf(field).includes(text);
    return { paced: paced || watch.overflows, leftFields: !field || !(takesText(field) || isFrame(field)) };
  }
  typing = null;
  const wanted = lettersOf(text);
  const held = lettersOf([...watch.fields].map(contentOf).join(""));
  const arrived = held.reduce((count, letter) => count + (letter === wanted[count]), 0) === wanted.length;
  return { dropped: watch.dropped && !arrived && !watch.isUnseen, limit: isFull(field) ? field.maxLength : 0 };
}

/** Put the caret where the text is to go. `{frame}` says that the focus is further in. */
function prepareTyping({ target, text, clear, atEnd }) {
  typing = null;
  let field = focusedElement();
  if (target) {
    const { element, moved } = confirmTarget(target);
    if (moved) return { moved };
    field = fieldOf(element);
    if (!field) return element.matches(NEVER_A_FIELD) ? { refused: `${sketch(element)} takes no text` } : { needsClick: true };
    const found = field.matches(":disabled") ? {} : approach(element, null);
    if (found.moved) return found;
  } else if (field && isFrame(field)) return { frame: numberOf(field) };
  if (!field || field === document.body && !field.isContentEditable) {
    return { refused: "no field has the focus", hint: "tap the field itself first, as by its id: a label that is not tied to it gives it no focus" };
  }
  if (!isField(field)) {
    // Canvases and the like read keys themselves. On a button or a link, a space would be a click.
    return isDeclaredControl(field) ? { refused: `${sketch(field)} takes no text` } : { everyKey: true };
  }
  if (field.matches(":disabled")) return { refused: "the field is disabled" };
  if (field.readOnly) return { refused: "the field is read-only" };
  if (field.localName === "select") return chooseByLabel(field, text);
  field.focus({ preventScroll: true });
  if (field.type in VALUE_FORMATS) {
    const result = setValue(field, text);
    return result.refused && !target ? { everyKey: true } : result;
  }
  // A page may pass the focus on to a field of its own choosing, but keys must not fall on anything else.
  field = focusedElement();
  if (!field || !takesText(field)) return { refused: "the field does not keep the focus" };
  if (clear && field.select) field.select();
  else if (clear) getSelection().selectAllChildren(field);
  else if (target || atEnd) getSelection().modify("move", "forward", "documentboundary");
  const everyKey = needsEveryKey(field, text);
  if (everyKey && text) {
    const overflows = field.maxLength > 0 && field.maxLength < text.length;
    typing = { fields: new Set([field]), overflows, isUnseen: catchesKeys(field), putsOff: false, dropped: false };
    listen.call(window, "keydown", noteKey, true);
  }
  return { everyKey, filled: Boolean(contentOf(field)) };
}

function chooseOption(select, option) {
  if (select.matches(":disabled") || option.matches(":disabled")) return { refused: `"${option.label}" is disabled` };
  select.blur(); // Closes the list, if a click has opened it.
  select.focus({ preventScroll: true });
  option.selected = true;
  announceChange(select);
  return { done: true };
}

function chooseByLabel(select, label) {
  const options = [...select.options].filter((option) => !option.hidden);
  const wanted = squeeze(label);
  const option =
    options.find((one) => squeeze(one.label) === wanted) ||
    options.find((one) => squeeze(one.label).toLowerCase() === wanted.toLowerCase());
  if (option) return chooseOption(select, option);
  const some = options.slice(0, 20).map((one) => `"${one.label}"`).join(", ");
  return { refused: `the list has no option "${label}"; it has ${some || "none"}${options.length > 20 ? " and more" : ""}` };
}

function selectOption({ target, label }) {
  const { element, moved } = confirmTarget(target);
  if (moved) return { moved };
  const select = element.closest("select") || fieldOf(element);
  if (select?.localName !== "select") return { refused: "this is not a native list: click it, then click the option" };
  const found = approach(select, null);
  return found.moved ? found : chooseByLabel(select, label);
}

/** Where some words first stand, as `[start, end]`. Whole words come before parts of words. No words stand for all. */
function spanOf(words, whole) {
  if (!squeeze(words)) return [0, whole.length];
  const source = squeeze(words).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/ /g, "\\s*");
  const found = new RegExp(`(?<![\\p{L}\\p{N}])${source}(?![\\p{L}\\p{N}])`, "u").exec(whole) || new RegExp(source).exec(whole);
  return found && [found.index, found.index + found[0].length];
}

function selectableTexts(node) {
  if (node.nodeType === Node.TEXT_NODE) return styleOf(parentOf(node)).userSelect === "none" ? [] : [node];
  const shows = node.nodeType === Node.ELEMENT_NODE && styleOf(node).display !== "none";
  return shows ? [...childrenOf(node)].flatMap(selectableTexts) : [];
}

function selectText({ target, text }) {
  const { element, moved } = confirmTarget(target);
  if (moved) return { moved };
  const found = approach(element, null);
  if (found.moved) return found;
  const isPlain = typeof element.selectionStart === "number";
  const texts = isPlain ? [] : selectableTexts(element);
  const span = spanOf(text, isPlain ? element.value : texts.map((node) => node.data).join(""));
  if (!span || span[0] === span[1]) return { refused: "it holds no such text that can be selected" };
  (isPlain ? element : closest(element, isEditor))?.focus({ preventScroll: true });
  const edge = (offset, isEnd) => {
    for (const node of texts) {
      if (offset < node.length + isEnd) return [node, offset];
      offset -= node.length;
    }
  };
  if (isPlain) element.setSelectionRange(...span);
  else getSelection().setBaseAndExtent(...edge(span[0], false), ...edge(span[1], true));
  // Many toolbars look at the selection only when the mouse is let go.
  element.dispatchEvent(new MouseEvent("mouseup", { bubbles: true, composed: true }));
  return {};
}

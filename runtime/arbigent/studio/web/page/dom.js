// Views are functions from the state to a description, and `patch` makes the page match it. Text is never markup.
const SVG = "http://www.w3.org/2000/svg";

/** `selector` is a tag with classes. A function among the attributes handles the event of that name. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  if (classes.length > 0) attributes = { ...attributes, class: classes.join(" ") };
  return { tag, attributes, children };
}

/** A child is known by its key, or else by where it was written, which the length of a list before it does not change. */
function identified(children, found = new Map(), position = "") {
  children.forEach((child, index) => {
    if (Array.isArray(child)) return identified(child, found, `${position}${index}.`);
    if (!child?.tag && (typeof child !== "string" || child === "")) return;
    const key = child.attributes?.key;
    let identity = `${child.tag} ${key === undefined ? `at ${position}${index}` : `key ${key}`}`;
    if (found.has(identity)) identity += ` at ${position}${index}`;
    found.set(identity, child);
  });
  return found;
}

export function patch(parent, children) {
  const wanted = identified(children);
  const kept = new Map();
  for (const node of [...parent.childNodes]) wanted.has(node.identity) ? kept.set(node.identity, node) : node.remove();
  let next = parent.firstChild;
  for (const [identity, child] of wanted) {
    const node = kept.get(identity) ?? Object.assign(create(child), { identity });
    // Moving an element takes the focus from it, so the others move around it.
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else parent.insertBefore(node, next);
    update(node, child);
  }
}

function create(view) {
  if (!view?.tag) return document.createTextNode("");
  const element = ["svg", "path"].includes(view.tag)
    ? document.createElementNS(SVG, view.tag)
    : document.createElement(view.tag);
  return Object.assign(element, { attributesGiven: {}, isNew: true });
}

function update(node, view) {
  if (!view?.tag) {
    if (node.data !== view) node.data = view;
    return;
  }
  const { key, value, checked, mounted, ...attributes } = view.attributes;
  const old = node.attributesGiven;
  node.attributesGiven = { key, ...attributes };
  for (const name in { ...old, ...attributes })
    if (name !== "key" && old[name] !== attributes[name]) set(node, name, attributes[name]);
  patch(node, view.children);
  if (checked !== undefined) node.checked = checked;
  const isTyping = node === document.activeElement && node.localName !== "select";
  // A value may arrive just after Tab has brought the focus, and is then selected as Tab would have done.
  const isLate = isTyping && value && node.value === "" && !node.wasTypedIn;
  if (value !== undefined && (!isTyping || isLate) && (node.value !== value || node.isNew)) node.value = value;
  if (isLate) node.select();
  if (node.isNew && value !== undefined) node.addEventListener("input", () => (node.wasTypedIn = true));
  if (node.isNew && mounted) queueMicrotask(() => mounted(node));
  node.isNew = false;
}

function set(element, name, value) {
  if (typeof value === "function") element.addEventListener(name, dispatch, { passive: false });
  else if (name === "style") element.style.cssText = value ?? "";
  else if (value === undefined || value === null || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else element.setAttribute(name, value);
}

function dispatch(event) {
  const handler = event.currentTarget.attributesGiven[event.type];
  if (handler) handler(event);
}

// The attributes of one element: its own, and the computed ones that screen/dialects/web.py lists.

const LONGEST_ATTRIBUTE = 500;
const DROPPED_ATTRIBUTES = /^(style|d|points|srcdoc|srcset|on[a-z]+|:.*)$/;
const CAPTIONED_INPUTS = { __proto__: null, submit: "Submit", reset: "Reset", button: "", image: "" };

function attributesOf(element) {
  const attributes = { __proto__: null };
  for (const name of element.getAttributeNames()) {
    if (DROPPED_ATTRIBUTES.test(name)) continue;
    attributes[name] = (element.getAttribute(name) || "").slice(0, LONGEST_ATTRIBUTE).toWellFormed();
  }
  return attributes;
}

function markPosition(attributes, box, place) {
  if (place.invisible || isThin(overlap(box, place.clip))) attributes[":hidden"] = "true";
  else if (areaOf(overlap(box, place.port)) === 0) attributes[":scrolled-away"] = "true";
  if (areaOf(box) > 0 && areaOf(overlap(box, place.port)) === 0) attributes[":clipped"] = "true";
}

function markState(element, attributes) {
  const tag = element.localName;
  if (element.matches(":disabled")) attributes[":disabled"] = "true";
  if (isToggle(element)) attributes[":checked"] = element.indeterminate ? "mixed" : String(element.checked);
  else if (tag === "input" && element.type in CAPTIONED_INPUTS) {
    attributes[":value"] = element.value.toWellFormed();
    attributes[":caption"] = attributes[":value"] || CAPTIONED_INPUTS[element.type];
  } else if (element.type === "file") attributes[":value"] = [...element.files].map((file) => file.name).join(", ");
  else if (tag === "input" || tag === "textarea") attributes[":value"] = element.value.toWellFormed();
  else if (tag === "select") attributes[":value"] = [...element.selectedOptions].map((one) => one.label).join(", ");
  else if (tag === "summary") attributes[":expanded"] = String(Boolean(element.parentElement?.open));
  else if (isEditor(element)) {
    attributes[":editor"] = "true";
    attributes[":value"] = element.innerText.replace(/\n$/, "").toWellFormed();
  }
  if (element.matches(":user-invalid")) attributes[":invalid"] = element.validationMessage;
}

/** A label that is drawn in place of its hidden control takes on the control's role, state and ids. */
function standIn(label, attributes) {
  const control = controlDrawnBy(label);
  if (!control) return false;
  markState(control, attributes);
  attributes[":stands-for"] = control.getAttribute("role") || control.type;
  attributes[":control-id"] = control.getAttribute("data-testid") || control.id;
  if (control.ariaLabel) attributes[":label"] = control.ariaLabel.toWellFormed();
  return true;
}

function markSurroundings(read, element, attributes, style, place) {
  const tag = element.localName;
  // What is kept for screen readers lies outside the flow, and does not part the words around it.
  const isAside = attributes[":hidden"] && (style.position === "absolute" || style.position === "fixed");
  const inLine = style.display === "inline" || style.display === "contents" || isAside;
  if (inLine && tag !== "br") attributes[":inline"] = "true";
  if (place.shadow) attributes[":shadow"] = "true";
  if (element === read.focused && tag !== "body") attributes[":focused"] = "true";
  if (place.disabled || attributes["aria-disabled"] === "true") attributes[":disabled"] = "true";
  if (canScroll(element, "y", style) || canScroll(element, "x", style)) markScrolling(element, attributes);
  if (isFrame(element)) attributes[":origin"] = frameOrigin(element).join(" ");
}

function markScrolling({ scrollLeft, scrollTop, scrollHeight, clientHeight }, attributes) {
  attributes[":scrollable"] = "true";
  if (scrollLeft || scrollTop) attributes[":scrolled-by"] = `${Math.round(scrollLeft)} ${Math.round(scrollTop)}`;
  const sides = [scrollTop >= 1 && "above", scrollHeight - clientHeight - Math.abs(scrollTop) > 1 && "below"];
  if (sides.some(Boolean)) attributes[":more"] = sides.filter(Boolean).join(" and ");
}

/** Says whether a script or a style sheet has made a control of the element. `content` counts what it holds. */
function markScripted({ node, tag, attributes, box }, cursor, parentCursor, content) {
  if (tag === "body" || (tag === "label" && node.control)) return false;
  if (isDraggable(node, cursor, parentCursor)) {
    attributes[":draggable"] = "true";
    return true;
  }
  const pointed = cursor === "pointer" && parentCursor !== "pointer";
  if (!content.controls) {
    if (pointed || (hasPressListener(node) && !delegates(node, box))) attributes[":clickable"] = "true";
  } else if (content.looseTexts && (pointed || (node.onclick && node.matches(ROWS)))) {
    // Without words of its own it would be a mere wrapper, and its controls say it all.
    attributes[":clickable"] = "around";
  }
  return Boolean(attributes[":clickable"]);
}

function markName(read, { node, attributes }, isWordless) {
  let name = attributes[":label"] || givenName(node, attributes, read.labels);
  if (!name && isWordless && !attributes[":caption"]) {
    name = unseenName(node);
    if (!name && !attributes.placeholder) {
      attributes[":looks"] = looksOf(node).toWellFormed();
      if (!isField(node)) attributes[":classes"] = iconClasses(node).join(" ").toWellFormed();
    }
  }
  if (name) attributes[":label"] = name.toWellFormed();
}

/** The hint goes on a host's first text, which is what a model is shown and can point at. */
function markHoverHosts({ rows, hoverHosts }) {
  if (!hoverHosts.size) return;
  const waiting = [];
  for (const { node, tag, index, parent, attributes } of rows) {
    waiting[index] = hoverHosts.has(node) ? { told: false } : waiting[parent];
    if (tag !== "#text" || waiting[index]?.told !== false || attributes[":hidden"] || !attributes.text.trim()) continue;
    rows[parent].attributes[":reveals"] = "true";
    waiting[index].told = true;
  }
}

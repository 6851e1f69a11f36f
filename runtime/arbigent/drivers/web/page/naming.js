// What an element is called, apart from the text that it shows.

const LONGEST_NAME = 300;
const LONGEST_LOOKS = 70;
const LONGEST_ROW = 500;
const ROWS = "li, tr, article, [role=row], [role=listitem]";
const ICON = "img, use, [class]";
const CAPTIONS = { __proto__: null, fieldset: ":scope > legend", table: ":scope > caption", svg: ":scope > title" };
const TICKING = /\d+(:\d+)+|\d+\s*(%|(ms|s|secs?|seconds?|m|mins?|minutes?)\b)/g;

/** A label's words, without those of the field inside it. */
function wordsOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("select, textarea, script, style")) return "";
  const given = node.getAttribute("aria-label") || node.getAttribute("alt");
  if (given) return ` ${given} `;
  let words = "";
  for (const child of childrenOf(node)) {
    const silent = child.nodeType === Node.ELEMENT_NODE && (child.ariaHidden === "true" || styleOf(child).display === "none");
    if (!silent) words += wordsOf(child);
  }
  return styleOf(node).display === "inline" && node.localName !== "br" ? words : ` ${words} `;
}

/** Each control's labels. `element.labels` searches the whole document every time. */
function labelsIn(root, labels) {
  const byId = (label) => root.getElementById(label.htmlFor);
  for (const label of queryAll(root, "label")) {
    const control = label.htmlFor ? byId(label) : label.control;
    if (control) labels.set(control, [...(labels.get(control) || []), label]);
  }
  return labels;
}

function givenName(element, attributes, labels) {
  const root = attributes["aria-labelledby"] && element.getRootNode();
  const references = root ? attributes["aria-labelledby"].split(/\s+/).map((id) => root.getElementById(id)) : [];
  const caption = CAPTIONS[element.localName];
  return (
    squeeze(references.filter(Boolean).map(wordsOf).join(" ")) ||
    squeeze(attributes["aria-label"]) ||
    squeeze(labels.get(element)?.map(wordsOf).join(" ")) ||
    squeeze(attributes.alt) ||
    squeeze(caption && element.querySelector(caption)?.textContent)
  ).slice(0, LONGEST_NAME);
}

/** For a control that shows no text: what a screen reader would say, or its tooltip. */
function unseenName(element) {
  const inside = element.matches("input, select, textarea") || isEditor(element) ? "" : wordsOf(element);
  const tooltip = element.getAttribute("title") || element.querySelector("[title]")?.getAttribute("title");
  return (squeeze(inside) || squeeze(tooltip)).slice(0, LONGEST_NAME);
}

/** For a control with no name at all: whatever tells one icon from another. */
function looksOf(element) {
  if (isField(element)) return element.getAttribute("name") || "";
  const icon = element.querySelector(ICON);
  const source = (part) => part?.getAttribute("src") || part?.getAttribute("href") || "";
  const picture = source(element.localName === "img" ? element : icon).match(/^(?!data:).*?([^/#]*)$/)?.[1];
  const drawn = ["::before", "::after"].map((part) => styleOf(element, part).content.match(/^"(.+)"$/)?.[1]);
  const shape = element instanceof SVGGeometryElement && element.localName;
  const colour = element.getAttribute("fill") || element.style?.backgroundColor;
  const clues = [...drawn, shape, colour, picture, ...iconClasses(element)];
  // Icon fonts draw private characters, which mean nothing without the font.
  return squeeze(clues.filter(Boolean).join(" ").replace(/\p{Co}/gu, "")).slice(0, LONGEST_LOOKS);
}

const iconClasses = (element) => [element, element.querySelector(ICON)].filter(Boolean).flatMap(tellingClasses);

/** Of `btn btn-close`, the second. */
function tellingClasses(element) {
  const names = [...element.classList].slice(0, 12).filter((name) => !/^ui-(corner|state|widget)/.test(name));
  return names.filter((name) => !names.some((other) => other !== name && other.startsWith(name))).slice(-3);
}

function isRow(element) {
  if (element.matches(ROWS)) return true;
  if (!element.classList.length || element.childElementCount < 2) return false;
  return isTwin(element, element.nextElementSibling) || isTwin(element, element.previousElementSibling);
}

function digest(text) {
  let sum = 0;
  for (const letter of text.replace(TICKING, "")) sum = (Math.imul(sum, 31) + letter.codePointAt(0)) | 0;
  return sum;
}

/**
 * A digest of an element's words and its row's. Frameworks reuse a row's elements for other data, so the same
 * element with another seal is not the same target. Clocks and countdowns are left out.
 */
function sealOf(element, rows = new Map()) {
  const rowDigest = (part) => {
    if (!part) return 0;
    if (!rows.has(part)) {
      const words = isRow(part) ? part.textContent : "";
      rows.set(part, words.trim() ? digest(words.length > LONGEST_ROW ? "" : words) : rowDigest(parentOf(part)));
    }
    return rows.get(part);
  };
  const own = isEditor(element) ? "" : element.textContent.slice(0, LONGEST_ROW);
  return `${digest(own + (element.getAttribute("aria-label") || ""))}/${rowDigest(parentOf(element))}`;
}

const CSS_STRING = /"((?:[^"\\]|\\.)*)"/gs;
let drawingRules = { count: -1, hosts: "" };

/** A selector for all that the style sheets may draw words on. Asking every element would double the time of a read. */
function hostsOfDrawnText() {
  const sheets = [...document.styleSheets, ...(document.adoptedStyleSheets ?? [])];
  const lists = sheets.map(readableRules);
  const count = lists.reduce((sum, list) => sum + list.length + 1, 0);
  if (count === drawingRules.count) return drawingRules.hosts;
  const hosts = lists.some(Array.isArray) ? ["*"] : [];
  for (const list of lists) {
    for (const rule of list) {
      const inner = rule.styleSheet ? readableRules(rule.styleSheet) : rule.cssRules;
      if (Array.isArray(inner)) hosts.push("*");
      else if (inner?.length) lists.push(inner);
      const content = rule.style?.content;
      if (!content || /^(none|normal)$/.test(content) || !/[\p{L}\p{N}]/u.test(content)) continue;
      const host = rule.selectorText?.replace(/(^|[\s,>+~])(?=::)/g, "$1*").replace(/::(before|after)/g, "") ?? "&";
      hosts.push(/&|::|:scope/.test(host) ? "*" : host);
    }
  }
  drawingRules = { count, hosts: hosts.includes("*") ? "*" : hosts.join(",") };
  return drawingRules.hosts;
}

/** The words of `::before` or `::after`. Bullets, asterisks and the glyphs of icon fonts are none. */
function drawnText(element, part) {
  const style = styleOf(element, part);
  if (!style.content.includes('"') || /(counters?|url|image-set)\(/.test(style.content.replace(CSS_STRING, ""))) return "";
  const unseen = style.display === "none" || style.visibility !== "visible" || style.opacity === "0";
  const shrunk = style.fontSize === "0px" || style.transform.startsWith("matrix(0, 0,") || isClippedAway(style);
  if (unseen || shrunk || /icon|symbols|awesome/i.test(style.fontFamily.split(",")[0])) return "";
  const shown = style.content.match(/^(?:"(?:[^"\\]|\\.)*"|[^"/])*/s)[0];
  const unescape = (_, code, letter) => letter ?? String.fromCodePoint(parseInt(code, 16));
  const strings = [...shown.matchAll(CSS_STRING)].map((found) => found[1].replace(/\\(?:([\da-f]{1,6}) ?|(.))/gis, unescape));
  const text = squeeze(strings.join("").replace(/\p{Co}/gu, ""));
  return /[\p{L}\p{N}]/u.test(text) && !/^[a-z]$/i.test(text) ? text : "";
}

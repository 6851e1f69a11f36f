// Reads a frame into rows `[parent's index, tag, attributes, left, top, width, height, number]`, parents first.

const CHILDLESS = setOf("textarea select iframe frame video audio canvas img progress meter");
const NEVER_DRAWN = setOf("script style noscript template defs title desc metadata symbol clipPath mask");
const OVERLAID = "select, input:is([type=checkbox], [type=radio], [type=file], [type=range])";

const textRange = document.createRange();

function addRow(read, parent, node, tag, attributes, box) {
  const row = { index: read.rows.length, parent: parent ? parent.index : -1, node, tag, attributes, box };
  read.rows.push(row);
  return row;
}

/** Says whether the text shows. */
function readText(read, node, parent, place) {
  const attributes = { __proto__: null, text: node.data.toWellFormed() };
  if (place.shadow) attributes[":shadow"] = "true";
  if (!node.data.trim()) {
    addRow(read, parent, node, "#text", attributes, new DOMRect(parent.box.left, parent.box.top));
    return false;
  }
  textRange.selectNodeContents(node);
  let box = textRange.getBoundingClientRect();
  if (place.anchor) box = restingBox(node, box, place.anchor);
  markPosition(attributes, box, place);
  addRow(read, parent, node, "#text", attributes, box);
  return !attributes[":hidden"];
}

/** Says whether the element shows text of its own. */
function readChildren(read, row, place) {
  const element = row.node;
  if (element.shadowRoot) {
    labelsIn(element.shadowRoot, read.labels);
    noteAnimations(element.shadowRoot, read);
    place.shadow = true;
  } else if (element.localName === "slot" && element.assignedNodes?.().length) {
    place.shadow = element.assignedNodes()[0].getRootNode() !== document;
  }
  let showsText = false;
  let inLine = Boolean(row.attributes[":inline"]);
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.ELEMENT_NODE) {
      const added = readElement(read, child, row, place);
      if (added) inLine = Boolean(added.attributes[":inline"]);
    } else if (child.nodeType === Node.TEXT_NODE && (inLine ? child.data : child.data.trim())) {
      if (readText(read, child, row, place)) showsText = true;
      inLine = true;
    }
  }
  return showsText;
}

function readOptions(read, row, place) {
  const select = row.node;
  const isList = select.multiple || select.size > 1;
  const inside = isList && placeInside(select, styleOf(select), row.box, place);
  for (const option of select.options) {
    if (option.hidden) continue;
    const attributes = attributesOf(option);
    const box = isList ? option.getBoundingClientRect() : row.box;
    if (option.selected) attributes[":selected"] = "true";
    if (option.matches(":disabled")) attributes[":disabled"] = "true";
    if (place.shadow) attributes[":shadow"] = "true";
    if (!isList) attributes[":folded"] = "true";
    else if (row.attributes[":hidden"]) attributes[":hidden"] = "true";
    else if (!areaOf(overlap(box, inside.port))) attributes[":scrolled-away"] = "true";
    const added = addRow(read, row, option, "option", attributes, box);
    const text = { __proto__: null, text: option.label.toWellFormed() };
    if (attributes[":hidden"]) text[":hidden"] = "true";
    addRow(read, added, option.firstChild || option, "#text", text, box);
  }
}

const drawnNodes = { "::before": new WeakMap(), "::after": new WeakMap() };

/** Text that CSS draws has no node and no box, so it gets a stand-in, and its element's place. */
function readDrawn(read, row, place, part) {
  const element = row.node;
  const text = drawnText(element, part);
  if (!text) return;
  if (!drawnNodes[part].has(element)) {
    const node = { nodeType: Node.TEXT_NODE, parentElement: element, get isConnected() { return element.isConnected; } };
    drawnNodes[part].set(element, node);
  }
  const attributes = { __proto__: null, ":caption": text.toWellFormed() };
  const { left, top, width, height } = row.box;
  const box = new DOMRect(left, top, Math.max(width, 2), Math.max(height, 2));
  markPosition(attributes, box, place);
  addRow(read, row, drawnNodes[part].get(element), "#drawn", attributes, box);
  read.candidates.push({ element, attributes, box, place, takesPointer: styleOf(element).pointerEvents !== "none" });
}

function noteHoverHost(read, element) {
  const host = hoverHostOf(element, read.hover);
  if (host) read.hoverHosts.add(host);
}

function readElement(read, element, parent, outer) {
  const tag = element.localName;
  if (NEVER_DRAWN.has(tag)) return null;
  const style = styleOf(element);
  if (style.display === "none") {
    noteHoverHost(read, element);
    return null;
  }
  read.fading = isFading(element, style) || read.fading;
  const place = placeOfElement(read, element, style, parent, outer);
  if (place.invisible && !outer.invisible) noteHoverHost(read, element);
  const live = element.getBoundingClientRect();
  const box = place.anchor ? restingBox(element, live, place.anchor) : live;
  const attributes = attributesOf(element);
  // The page itself, and what has no box of its own, show through their children.
  const boxless = !parent || style.display === "contents";
  if (place.invisible || !boxless) markPosition(attributes, box, place);
  markSurroundings(read, element, attributes, style, place);
  const declared = isDeclaredControl(element) || (tag === "label" && standIn(element, attributes));
  if (declared) markState(element, attributes);

  const row = addRow(read, parent, element, tag, attributes, box);
  const mayDraw = place.shadow || element.shadowRoot || (read.drawing && element.matches(read.drawing));
  const draws = mayDraw && !place.invisible && !CHILDLESS.has(tag) && tag !== "input" && !element.isContentEditable;
  if (draws) readDrawn(read, row, place, "::before");
  const content = readContent(read, row, style, place, declared);
  if (draws) readDrawn(read, row, place, "::after");
  const shows = !attributes[":hidden"];
  const isControl = shows && (declared || (!place.inControl && markScripted(row, style.cursor, outer.cursor, content)));
  if (isControl) {
    read.controls++;
    read.looseTexts -= content.looseTexts;
  }
  markName(read, row, isControl && !content.texts && !content.controls);
  if ((content.ownText && !place.inControl) || attributes.role === "alert") markTone(attributes, style);
  if (isControl || content.ownText) attributes[":seal"] = sealOf(element, read.seals);
  const isPicture = tag === "img" || (attributes[":label"] && !content.texts && !content.controls);
  if (isControl || content.ownText || (shows && (isPicture || isFrame(element)))) {
    const takesPointer = style.pointerEvents !== "none";
    const isLive = isControl && !attributes[":disabled"];
    read.candidates.push({ element, attributes, box, place, takesPointer, isControl: isLive });
  }
  // Drawings have thousands of strokes that say nothing.
  const isStroke = element instanceof SVGElement && tag !== "svg" && read.rows.length === row.index + 1;
  if (isStroke && !isControl && !attributes.id && !attributes[":label"]) read.rows.pop();
  return row;
}

/** What holds for an element and is handed down to its children. */
function placeOfElement(read, element, style, parent, outer) {
  const place = { ...placeOf(style, outer) };
  if (parent && read.restless.has(element)) place.anchor ||= parent.box;
  // A transparent native control lies over the picture of one, and takes the clicks. What blinks counts as shown.
  const transparent = style.opacity === "0" && !element.matches(OVERLAID) && !place.anchor;
  place.faded ||= transparent || isClippedAway(style);
  place.invisible = place.faded || style.visibility !== "visible";
  if (element.localName === "dialog" && element.matches(":modal")) read.modals.push(element);
  place.inModal ||= element === read.modals.at(-1);
  return place;
}

/** Read an element's children, and count the controls and texts among them. Loose texts are in no control. */
function readContent(read, row, style, place, isControl) {
  const { texts, looseTexts, controls } = read;
  const element = row.node;
  let ownText = false;
  if (row.tag === "select") readOptions(read, row, place);
  else if (!CHILDLESS.has(row.tag) && childrenOf(element).length && style.contentVisibility !== "hidden") {
    const inside = placeInside(element, style, row.box, place);
    inside.cursor = style.cursor;
    inside.inControl ||= isControl;
    inside.disabled ||= row.attributes["aria-disabled"] === "true";
    ownText = readChildren(read, row, inside);
  }
  if (ownText) {
    read.texts++;
    read.looseTexts++;
  }
  return {
    ownText,
    texts: read.texts - texts,
    looseTexts: read.looseTexts - looseTexts,
    controls: read.controls - controls,
  };
}

// By hand, because old libraries give arrays a `toJSON` that would be called.
function serialise({ parent, tag, attributes, box, node }) {
  const bounds = [box.left, box.top, box.width, box.height].map(Math.round).join();
  return `[${parent},${stringify(tag)},${stringify(attributes)},${bounds},${numberOf(node)}]`;
}

let lastRead = { rows: "", version: 0 };

/** The frame as one JSON text. Its rows are left out when they are those of the version that the caller has. */
function read({ known }) {
  const state = {
    rows: [], candidates: [], modals: [], texts: 0, looseTexts: 0, controls: 0, moving: false, fading: false,
    restless: new Set(), hoverHosts: new Set(), seals: new Map(),
    labels: labelsIn(document, new Map()), hover: rulesThatReveal(), focused: focusedElement(),
    drawing: hostsOfDrawnText(),
  };
  noteAnimations(document, state);
  const root = document.body || document.documentElement;
  if (root) readElement(state, root, null, pagePlace());
  markCovered(state.candidates, state.modals);
  markHoverHosts(state);
  nodesLastRead = new Map(state.rows.map(({ node }) => [numberOf(node), node]));
  const rows = state.rows.map(serialise).join();
  if (rows !== lastRead.rows) lastRead = { rows, version: lastRead.version + 1 };
  watchForFrame();
  const version = `${documentId}/${lastRead.version}`;
  const head = stringify({
    __proto__: null, document: documentId, version, url: location.href, title: String(document.title).toWellFormed(),
    width: innerWidth, height: innerHeight, busy: state.moving || isLoadingOrLeaving(),
    reacting: state.fading || timersDue > 0 || frames.due > 0, unheardTap: unheardTap(),
  });
  return `{"head":${head},"rows":${version === known ? "null" : `[${rows}]`}}`;
}

function selectCss({ css }) {
  try {
    return { document: documentId, numbers: [...queryAll(document, css)].map(numberOf) };
  } catch {
    return { refused: `"${css}" is not a valid CSS selector` };
  }
}

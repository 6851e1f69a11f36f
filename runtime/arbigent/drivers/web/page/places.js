// Where an element may show, as handed down the tree. Outside `clip` it is cut off for good; outside `view` it has
// only been scrolled away; `port` is `view` before the viewport is applied.

const SCROLLS = setOf("auto scroll");

function pagePlace() {
  const leftToRight = styleOf(document.documentElement).direction !== "rtl";
  const clip = { ...EVERYWHERE, left: leftToRight ? -scrollX : -Infinity, top: -scrollY };
  const limits = { clip, view: viewport(), port: EVERYWHERE };
  return { ...limits, positioned: limits, cursor: "auto" };
}

/** Positioned elements escape the overflow of some of their ancestors. */
function placeOf(style, outer) {
  if (style.position === "absolute") return { ...outer, ...outer.positioned };
  if (style.position !== "fixed") return outer;
  return { ...outer, clip: viewport(), view: viewport(), port: EVERYWHERE, fixed: true };
}

function clipsContent(element, style) {
  if (style.overflow === "visible" || style.display === "inline" || style.display === "contents") return false;
  // The body's overflow belongs to the viewport, unless the root has its own.
  return element !== document.body || styleOf(document.documentElement).overflow !== "visible";
}

function placeInside(element, style, box, place) {
  let { clip, view, port, positioned } = place;
  if (clipsContent(element, style)) {
    const reachable = !isThin(overlap(box, clip));
    const edges = { ...EVERYWHERE };
    clip = { ...clip };
    for (const [overflow, start, end] of [[style.overflowX, "left", "right"], [style.overflowY, "top", "bottom"]]) {
      if (overflow === "visible") continue;
      edges[start] = box[start];
      edges[end] = box[end];
      const scrolls = reachable && SCROLLS.has(overflow);
      clip[start] = scrolls ? -Infinity : Math.max(clip[start], box[start]);
      clip[end] = scrolls ? Infinity : Math.min(clip[end], box[end]);
    }
    view = overlap(view, edges);
    port = overlap(port, edges);
  }
  if (style.position !== "static" || style.transform !== "none") positioned = { clip, view, port };
  return { ...place, clip, view, port, positioned };
}

function canScroll(element, axis, style = styleOf(element)) {
  if (!SCROLLS.has(axis === "x" ? style.overflowX : style.overflowY) || !clipsContent(element, style)) return false;
  return axis === "x" ? element.scrollWidth > element.clientWidth + 1 : element.scrollHeight > element.clientHeight + 1;
}

/** The nearest thing that scrolls, from `start` outwards, the page included. */
function scrollerOf(start, axis) {
  const inner = closest(start, (part) => part !== document.documentElement && canScroll(part, axis));
  const page = document.scrollingElement;
  const overflows = axis === "x" ? page?.scrollWidth > innerWidth : page?.scrollHeight > innerHeight;
  return inner || (overflows ? page : null);
}

/** Scroll by pixels, or by shares of the scroller's size. Says whether anything moved. */
function scroll({ handle, point, by, inShares }) {
  const start = handle ? elementOf(handle) : elementAt(point[0], point[1]);
  if (handle && !start) return { moved: "is no longer on the screen" };
  const axis = Math.abs(by[0]) > Math.abs(by[1]) ? "x" : "y";
  if (start && isFrame(start) && (handle || !scrollerOf(start, axis))) return { scrolled: false };
  const scroller = scrollerOf(start, axis) || (handle ? null : largestScroller(axis));
  if (!scroller) return { scrolled: false };
  const isPage = scroller === document.scrollingElement;
  if (!isPage && !areaOf(overlap(scroller.getBoundingClientRect(), viewport()))) {
    scroller.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  }
  const size = isPage ? [innerWidth, innerHeight] : [scroller.clientWidth, scroller.clientHeight];
  const [left, top] = by.map((amount, index) => (inShares ? amount * size[index] : amount));
  const shift = (element) => {
    const before = [element.scrollLeft, element.scrollTop].join();
    element.scrollBy({ left, top, behavior: "instant" });
    return before !== [element.scrollLeft, element.scrollTop].join();
  };
  // A virtualized list draws its rows, or lets them be clicked, only once the scrolling has paused.
  listen.call(window, "scroll", noteInput, { capture: true, once: true });
  // As with a wheel, the page takes over from a list that is at its end.
  if (!shift(scroller) && !handle && document.scrollingElement) shift(document.scrollingElement);
  return { scrolled: true };
}

function largestScroller(axis) {
  const size = (element) => (element ? element.clientWidth * element.clientHeight : 0);
  let largest = null;
  for (const node of nodesLastRead.values()) {
    if (node.nodeType === Node.ELEMENT_NODE && size(node) > size(largest) && canScroll(node, axis)) largest = node;
  }
  return largest;
}

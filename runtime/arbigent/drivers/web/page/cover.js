// Whether a click would reach an element, and if not, what is in the way.

const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]];
const PICTURES = setOf("img video canvas iframe dialog");

/** Upload buttons are often a picture of one, under a transparent file field. */
function isFileFieldOver(hit, element) {
  if (hit.type !== "file" || hit.checkVisibility({ opacityProperty: true })) return false;
  const frame = hit.offsetParent;
  return holds(parentOf(hit), element) || (frame !== document.body && holds(frame, element));
}

function reaches(hit, element) {
  if (isFileFieldOver(hit, element)) return true;
  return closest(hit, (part) => part === element || (part.localName === "label" && part.control === element)) !== null;
}

function paints(element) {
  const style = styleOf(element);
  if (style.opacity === "0") return false;
  const clear = /^rgba\(.*, 0\)$/.test(style.backgroundColor);
  return !clear || PICTURES.has(element.localName) || style.backgroundImage !== "none" || style.backdropFilter !== "none";
}

/** Whether what was hit, in place of `element`, also hides it from the eye. */
function hides(hit, element) {
  for (let part = hit; part && !holds(part, element); part = parentOf(part)) if (paints(part)) return true;
  return false;
}

/**
 * Look for a point inside `view` where a click reaches the element: `{point}`, else `{blocker}`, else nothing when
 * it is out of view. Plain text is reached through whatever is transparent, such as a link stretched over a card.
 */
function probe(element, view, isControl, wanted = null) {
  const pieces = [...element.getClientRects()].map((box) => overlap(box, view)).filter((box) => areaOf(box) > 0);
  const points = pieces.slice(0, 3).flatMap((box) =>
    SPOTS.map(([x, y]) => [box.left + (box.right - box.left) * x, box.top + (box.bottom - box.top) * y]),
  );
  let blocker = null;
  for (const point of wanted ? [wanted, ...points] : points) {
    const hit = elementAt(point[0], point[1]);
    if (!hit) continue;
    if (reaches(hit, element)) return { point, hit: element };
    if (!isControl && !hides(hit, element)) return { point, hit };
    blocker ||= hit;
  }
  return { blocker };
}

const pinnedPartOf = (element) => closest(element, (part) => ["fixed", "sticky"].includes(styleOf(part).position));

const AXES = [["y", "top", "bottom", "Top", "Height"], ["x", "left", "right", "Left", "Width"]];

/** Whether the blocker is a bar along an edge of what scrolls the element, from under which that can bring it out. */
function scrollsClear(element, blocker) {
  return AXES.some(([axis, start, end, offset, size]) => {
    const scroller = scrollerOf(parentOf(element), axis);
    if (!scroller) return false;
    const isPage = scroller === document.scrollingElement;
    const staysPut = (part) => {
      const style = styleOf(part);
      if (style.position === "sticky") return style[start] !== "auto" || style[end] !== "auto";
      return style.position === "fixed" || (style.position === "absolute" && !holds(scroller, part));
    };
    const pinned = closest(blocker, staysPut);
    const own = closest(element, staysPut);
    if (!pinned || holds(pinned, element) || (own && !holds(own, scroller))) return false;
    const port = isPage ? viewport() : overlap(scroller.getBoundingClientRect(), viewport());
    const bar = pinned.getBoundingClientRect();
    const box = element.getBoundingClientRect();
    const middle = (box[start] + box[end]) / 2;
    const half = (port[start] + port[end]) / 2;
    const scrolled = scroller[`scroll${offset}`];
    if (bar[start] > half) return scroller[`scroll${size}`] - scroller[`client${size}`] - scrolled > middle - bar[start];
    return bar[end] < half && scrolled > bar[end] - middle;
  });
}

function fillsViewport(element) {
  return element !== null && areaOf(overlap(element.getBoundingClientRect(), viewport())) > 0.9 * areaOf(viewport());
}

/** Mark the controls and texts of a read as covered or obscured. Only those in view cost a hit test. */
function markCovered(candidates, modals) {
  const block = (attributes, seen) => {
    attributes[":covered"] = "true";
    if (!seen) attributes[":obscured"] = "true";
  };
  const outOfView = [];
  let veiled = false;
  for (const candidate of candidates) {
    const { element, attributes, box, place, isControl } = candidate;
    if (modals.length && !place.inModal) block(attributes, false);
    else if (areaOf(overlap(box, place.view)) === 0) outOfView.push(candidate);
    else if (isControl || candidate.takesPointer) {
      const { blocker } = probe(element, place.view, isControl);
      if (!blocker) continue;
      const hidden = hides(blocker, element);
      if (scrollsClear(element, blocker)) attributes[":scrolled-away"] = "true";
      else block(attributes, !hidden);
      veiled ||= hidden && !place.fixed && fillsViewport(pinnedPartOf(blocker));
    }
  }
  // A backdrop stays where it is, so it also covers whatever is scrolled to.
  if (veiled) for (const { attributes, place } of outOfView) if (!place.fixed) block(attributes, false);
}

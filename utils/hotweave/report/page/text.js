// Making elements, and writing numbers. Names reach the document only as text
// nodes and attribute values, never as markup.

/** @typedef {Record<string, string | number | boolean>} Attributes */
/** @typedef {Node | string} Child */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child[]} [children]
 */
function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Child[]} children */
const quiet = (...children) => element("span", { class: "quiet" }, ...children);

/**
 * @param {string} label
 * @param {() => void} action
 */
function button(label, action) {
  const node = element("button", { type: "button" }, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * Whether the start of an element can be seen: all of it, if it is no taller than a row.
 * @param {Element} node
 */
function isInWindow(node) {
  const ROW_HEIGHT = 20;
  const { top, height } = node.getBoundingClientRect();
  return top >= 0 && top + Math.min(height, ROW_HEIGHT) <= innerHeight;
}

/**
 * @param {string} text
 * @param {number} length
 */
const clipped = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const scientific = new Intl.NumberFormat("en", { notation: "scientific", maximumSignificantDigits: 3 }).format;
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

/**
 * Three digits of a number. The compact notation has no suffix beyond trillions.
 * @param {number} number
 */
const brief = (number) => (Math.abs(number) < 999.5e12 ? compact(number) : scientific(number).toLowerCase());

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** @param {number[]} numbers */
const largest = (numbers) => numbers.reduce((most, each) => Math.max(most, each), 0);

/**
 * A profile's counts have 64 bits, but JavaScript rounds those past 2^53. Their last
 * digits would be made up, so they are left out.
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  const number = count > Number.MAX_SAFE_INTEGER ? `about ${brief(count)}` : whole(count);
  return `${number} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} count */
const runs = (count) => (count ? `${brief(count)}×` : "never ran");

/** @param {number} size */
function bytes(size) {
  const [, digits, suffix] = /** @type {string[]} */ (brief(size).match(/^(.*\d)(\D?)$/));
  return `${digits} ${suffix.replace("K", "k").replace("B", "G")}B`;
}

/**
 * A percentage that reads 0% or 100% only if that is exact.
 * @param {number} share
 */
function percent(share, digits = 1) {
  const step = 10 ** -digits;
  const points = 100 * share;
  const isAll = Math.abs(share - 1) < 1e-9;
  if (points > 0 && points < step / 2) return `<${step.toFixed(digits)}%`;
  if (!isAll && points < 100 && points >= 100 - step / 2) return `>${(100 - step).toFixed(digits)}%`;
  return `${points.toFixed(digits)}%`;
}

/**
 * Says in words, and by colour, how a cost changed.
 * @param {number} before
 * @param {number} after
 */
function change(before, after) {
  if (after === before) return quiet("no change");
  if (before && after >= 10 * before) return element("span", { class: "worse" }, `${brief(after / before)}× as many`);
  const amount = before ? percent(Math.abs(after - before) / before, 0) : brief(after);
  return after < before
    ? element("span", { class: "better" }, `${amount} fewer`)
    : element("span", { class: "worse" }, `${amount} more`);
}

const HEAT_LEVELS = 5;

/**
 * The class that colours a count: a level for each power of ten below the peak,
 * and level 0 for what never ran.
 * @param {number} count
 * @param {number} peak
 */
function heatClass(count, peak) {
  const level = count && Math.max(1, HEAT_LEVELS - Math.floor(Math.log10(peak / count)));
  return `heat-${level}`;
}

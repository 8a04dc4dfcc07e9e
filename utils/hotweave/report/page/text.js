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

const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** @param {number[]} numbers */
const largest = (numbers) => numbers.reduce((most, each) => Math.max(most, each), 0);

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} size */
const bytes = (size) => (size < 1000 ? `${size} B` : brief(size).replace(/\D$/, " $&B").replace("K", "k"));

/**
 * A percentage that is not rounded to nothing or to all unless it is that.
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

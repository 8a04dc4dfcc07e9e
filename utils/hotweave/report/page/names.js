// How a function is named on the page: briefly, with a hint wherever two
// functions would otherwise look alike.

const HINT_LENGTH = 32;

/** @param {Names} names */
const wholeName = (names) => names.whole ?? names.symbol;

/** @param {Names} names */
const shortName = (names) => names.short ?? names.symbol;

/**
 * @param {string} first
 * @param {string} second
 */
function commonPrefixLength(first, second) {
  let length = 0;
  while (length < first.length && first[length] === second[length]) ++length;
  return length;
}

/**
 * Maps each text to an excerpt that starts where it stops being like any other.
 * The excerpt is empty if all the texts are the same.
 * @param {string[]} texts
 */
function tellingExcerpts(texts) {
  const sorted = [...new Set(texts)].sort();
  return new Map(sorted.map((text, index) => {
    if (sorted.length === 1) return [text, ""];
    // In sorted order, the texts that are most like this one are its neighbours.
    const alike = largest([index - 1, index + 1].map((other) => commonPrefixLength(text, sorted[other] ?? "")));
    // Start with the word in which they differ, or with the one just before.
    const start = text.slice(0, Math.min(alike, text.length - 1)).search(/(\w{1,16}[^\w(<]?)?$/);
    return [text, (start > 0 ? "…" : "") + clipped(text.slice(start), HINT_LENGTH)];
  }));
}

/**
 * In Rust's legacy mangling, the instances of a generic function differ only in a hash.
 * @param {Names} names
 */
const symbolOrHash = ({ symbol }) => symbol.match(/17(h[0-9a-f]{16})E$/)?.[1] ?? symbol;

/**
 * For each function, what tells it from the others that have its short name: a
 * part of its whole name, else a part of its symbol, and its source file.
 * @template {Names & {source?: string}} Named
 * @param {Named[]} all
 */
function hintsFor(all) {
  /** @type {Map<Named, string>} */
  const hints = new Map();
  for (const lookalikes of groupBy(all, shortName).values()) {
    if (lookalikes.length === 1) continue;
    const ofWholeName = tellingExcerpts(lookalikes.map(wholeName));
    for (const [name, twins] of groupBy(lookalikes, wholeName)) {
      const ofSymbol = tellingExcerpts(twins.map(symbolOrHash));
      for (const each of twins) {
        const excerpt = ofSymbol.get(symbolOrHash(each)) || ofWholeName.get(name);
        hints.set(each, [excerpt, each.source].filter(Boolean).join(" "));
      }
    }
  }
  return hints;
}

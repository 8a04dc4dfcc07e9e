// The report's data, and the names by which an address finds a function in it.

/** @type {Overview} */
const report = JSON.parse(byId("overview").textContent ?? "");

/** @type {Side[]} */
const SIDES = ["before", "after"];

/** @typedef {FunctionRow & {position: number, name: string, version: number}} Entry */

/**
 * A merged profile may hold several versions of one function; they are numbered from 1.
 * @type {Entry[]}
 */
const functions = (() => {
  /** @type {Map<string, number>} */
  const versions = new Map();
  return report.functions.map((row, position) => {
    const key = `${row.symbol}\0${row.source}`;
    const version = (versions.get(key) ?? 0) + 1;
    versions.set(key, version);
    return Object.assign(row, { position, name: row.demangled ?? row.symbol, version });
  });
})();

/** @typedef {{symbol: string, source?: string, version?: number}} Identity */

/**
 * Another build may have gained or lost a namesake, or folded the function into
 * an identical one, so the closest match is taken.
 * @param {Identity} wanted
 */
function findFunction({ symbol, source, version }) {
  const named = functions.filter((each) => each.symbol === symbol);
  const fromSource = named.filter((each) => each.source === source);
  return fromSource.find((each) => each.version === version) ??
    fromSource[0] ??
    named.find((each) => each.file && source?.split("/").pop() === each.file) ??
    named.find((each) => !each.source || !source) ??
    functions.find((each) => each.aliases?.includes(symbol));
}

const detailLines = (byId("details").textContent ?? "").split("\n");

/**
 * @param {Entry} entry
 * @returns {FunctionDetail}
 */
const detailOf = (entry) => JSON.parse(detailLines[entry.position]);

/** @param {Entry} entry */
const statusOf = (entry) => entry.status ?? "planned";

/** @param {Entry[]} entries */
const shareOf = (entries) => sum(entries.map((each) => each.share));

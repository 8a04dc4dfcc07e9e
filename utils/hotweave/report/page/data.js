// The report's data: the project, and the one program of it that is open.

/** @param {string} id */
const dataIn = (id) => byId(id).textContent ?? "";

/** @type {Project} */
const project = JSON.parse(dataIn("project"));

/** Without an optimised binary, the page can only say what a relink would do. */
const isPlan = project.programs.every((each) => !each.after);

/** @type {Side[]} */
const SIDES = ["before", "after"];

/**
 * A merged profile may hold several versions of one function; they are numbered from 1.
 * @typedef {FunctionRow & {position: number, version: number, hint: string}} Entry
 */

/** @type {Program | undefined} */
let program;
/** @type {Overview} */
let report;
/** @type {Entry[]} */
let functions;
/** @type {string[]} */
let detailLines;

/**
 * Sets the variables above.
 * @param {Program} chosen
 */
function loadProgram(chosen) {
  const number = project.programs.indexOf(chosen);
  program = chosen;
  report = JSON.parse(dataIn(`overview-${number}`));
  detailLines = dataIn(`details-${number}`).split("\n");
  functions = report.functions.map((row, position) => Object.assign(row, { position, version: 1, hint: "" }));
  const hints = hintsFor(functions);
  for (const versions of groupBy(functions, (each) => `${each.symbol}\0${each.source}`).values()) {
    versions.forEach((entry, index) => {
      entry.version = index + 1;
      entry.hint = `${hints.get(entry) ?? entry.source ?? ""} ${index ? `version ${entry.version}` : ""}`.trim();
    });
  }
}

/** @typedef {{symbol: string, source?: string, version?: number}} Identity */

/**
 * The address may come from the report on another build, which may have gained or
 * lost a namesake, or folded the function into an identical one. So this takes the
 * closest match, but never a namesake that is known to be from another file.
 * @param {Identity} wanted
 */
function findFunction({ symbol, source, version }) {
  const named = functions.filter((each) => each.symbol === symbol);
  const fromSource = named.filter((each) => each.source === source);
  /** @param {Entry} entry */
  const mayBeFromSource = (entry) => {
    const known = entry.source ?? entry.file;
    return !source || !known || `/${known}`.endsWith(`/${source}`) || source.endsWith(`/${known}`);
  };
  return fromSource.find((each) => each.version === version) ??
    fromSource[0] ??
    named.find(mayBeFromSource) ??
    functions.find((each) => each.aliases?.some((alias) => alias.symbol === symbol));
}

/**
 * @param {Entry} entry
 * @returns {FunctionDetail}
 */
const detailOf = (entry) => JSON.parse(detailLines[entry.position]);

/** @param {Entry} entry */
const statusOf = (entry) => entry.status ?? "planned";

/** @param {Entry} entry */
const isWorse = (entry) => entry.after > entry.before;

/** @param {Entry[]} entries */
const shareOf = (entries) => sum(entries.map((each) => each.share));

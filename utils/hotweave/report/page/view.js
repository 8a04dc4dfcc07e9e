// What the reader is looking at: a function, a search and a sort order. It lives
// in the address's fragment, so that it can be sent, and in the history.
//
// Each choice of a function is one entry of the history. Searching and sorting
// make a draft entry, which the next choice replaces. Back therefore returns to
// the earlier function with the search that found it.

/** @typedef {{wanted?: Identity, search: string, sort: string}} View */
/** @typedef {"address" | "choice" | "draft"} Cause */

const DEFAULT_SORT = "-share";

/** @returns {View} */
function viewInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const symbol = fields.get("function");
  const source = fields.get("source") ?? undefined;
  const version = Number(fields.get("version") ?? 1);
  return {
    wanted: symbol === null ? undefined : { symbol, source, version },
    search: fields.get("search") ?? "",
    sort: fields.get("sort") ?? DEFAULT_SORT,
  };
}

/** @param {View} view */
function addressOf({ wanted, search, sort }) {
  const fields = new URLSearchParams();
  if (wanted) fields.set("function", wanted.symbol);
  if (wanted?.source) fields.set("source", wanted.source);
  if (wanted?.version && wanted.version > 1) fields.set("version", String(wanted.version));
  if (search) fields.set("search", search);
  if (sort !== DEFAULT_SORT) fields.set("sort", sort);
  return `#${fields}`;
}

let view = viewInAddress();

/** @type {((cause: Cause) => void)[]} */
const viewListeners = [];

/** @param {Cause} cause */
function announceView(cause) {
  for (const listener of viewListeners) listener(cause);
}

/** The function to show: nothing if the address names one that is not here. */
const chosenFunction = () => (view.wanted ? findFunction(view.wanted) : functions[0]);

/** @param {Partial<View>} changes */
function changeView(changes) {
  const cause = changes.wanted ? "choice" : "draft";
  view = { ...view, ...changes };
  announceView(cause);
  const address = addressOf(view);
  if (address === addressOf(viewInAddress()) && history.state !== "draft") return;
  if (history.state === "draft") history.replaceState(cause, "", address);
  else history.pushState(cause, "", address);
}

/**
 * A real link, which can also be copied or opened in another tab.
 * @param {Partial<View>} changes
 * @param {Child[]} children
 */
function viewLink(changes, ...children) {
  const link = element("a", { href: addressOf({ ...view, ...changes }) }, ...children);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    changeView(changes);
  });
  return link;
}

addEventListener("popstate", () => {
  view = viewInAddress();
  announceView("address");
});

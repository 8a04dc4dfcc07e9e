// What the reader is looking at: a program, a function, a search and a sort order.
// It is kept in the address's fragment, so that it can be sent, and in the history.
//
// Opening a program or a function adds an entry to the history. So does starting to
// search or sort, but further typing and sorting only change that "draft" entry.
// Back therefore returns to the list from which a function was opened.

/** @typedef {{program?: string, wanted?: Identity, search: string, sort: string}} View */
/** @typedef {"address" | "choice" | "draft"} Cause */
/**
 * Where the reader was on leaving an entry of the history.
 * @typedef {{focusId?: string, scrollY: number}} Place
 */

const DEFAULT_SORT = "share";

/** @returns {View} */
function viewInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const symbol = fields.get("function");
  const source = fields.get("source") ?? undefined;
  const version = Number(fields.get("version") ?? 1);
  return {
    program: fields.get("program") ?? undefined,
    wanted: symbol === null ? undefined : { symbol, source, version },
    search: fields.get("search") ?? "",
    // In an address, a plus sign stands for a space.
    sort: fields.get("sort")?.replace(" ", "+") ?? DEFAULT_SORT,
  };
}

/** @param {View} view */
function addressOf({ program: name, wanted, search, sort }) {
  const fields = new URLSearchParams();
  if (name) fields.set("program", name);
  if (wanted) fields.set("function", wanted.symbol);
  if (wanted?.source) fields.set("source", wanted.source);
  if (wanted?.version && wanted.version > 1) fields.set("version", String(wanted.version));
  if (search) fields.set("search", search);
  if (sort !== DEFAULT_SORT) fields.set("sort", sort.replace("+", " "));
  return `#${fields}`;
}

let view = viewInAddress();

/** @type {((cause: Cause, place?: Place) => void)[]} */
const viewListeners = [];

/**
 * @param {Cause} cause
 * @param {Place} [place] Set when the reader returns to an entry of the history.
 */
function announceView(cause, place) {
  for (const listener of viewListeners) listener(cause, place);
}

const profiledPrograms = project.programs.filter((each) => each.hasProfile);
const chosenProgram = () => profiledPrograms.find((each) => each.name === view.program) ?? profiledPrograms[0];

/** Whether the address names a program that this project's report does not show. */
const isProgramAbsent = () => project.programs.length > 1 && !!view.program && view.program !== program?.name;

/** The function to show: nothing if the address names one that is not here. */
function chosenFunction() {
  if (isProgramAbsent()) return undefined;
  return view.wanted ? findFunction(view.wanted) : functions[0];
}

/**
 * In a project, every address names its program, since another report on the same
 * project may open on a different one.
 * @param {Partial<View>} changes
 * @returns {View}
 */
const viewWith = (changes) =>
  ({ ...view, program: project.programs.length > 1 ? program?.name : undefined, ...changes });

/** @returns {Place} */
function currentPlace() {
  // The open function is drawn anew on return, so only its pane can get the focus back.
  const focused = document.activeElement?.closest("#detail") ?? document.activeElement;
  return { focusId: focused?.id, scrollY };
}

/** @param {Partial<View>} changes */
function changeView(changes) {
  const isDraft = !changes.wanted && !changes.program;
  const next = viewWith(changes);
  const address = addressOf(next);
  if (isDraft && history.state?.isDraft) {
    history.replaceState({ isDraft }, "", address);
  } else if (address !== addressOf(view)) {
    history.replaceState({ ...history.state, place: currentPlace() }, "");
    history.pushState({ isDraft }, "", address);
  }
  view = next;
  announceView(isDraft ? "draft" : "choice");
}

/** @param {MouseEvent} event */
const asksForAnotherTab = (event) => event.ctrlKey || event.metaKey || event.shiftKey;

/**
 * A real link, which can also be copied or opened in another tab.
 * @param {Partial<View>} changes
 * @param {Child[]} children
 */
function viewLink(changes, ...children) {
  const link = element("a", { href: addressOf(viewWith(changes)) }, ...children);
  // The search and the order may have changed since the link was made.
  for (const type of ["pointerenter", "focus"]) {
    link.addEventListener(type, () => link.setAttribute("href", addressOf(viewWith(changes))));
  }
  link.addEventListener("click", (event) => {
    if (asksForAnotherTab(event)) return;
    event.preventDefault();
    changeView(changes);
  });
  return link;
}

/**
 * Makes a click anywhere in a row follow the row's link, unless it ends a selection of text.
 * @template {HTMLElement} Row
 * @param {Row} row
 */
function clickableRow(row) {
  const link = row.querySelector("a");
  if (!link) return row;
  row.classList.add("opens");
  row.addEventListener("click", (event) => {
    if (event.composedPath().includes(link) || asksForAnotherTab(event)) return;
    const selection = getSelection();
    if (selection?.toString() && row.contains(selection.anchorNode)) return;
    link.focus({ preventScroll: true });
    link.click();
  });
  return row;
}

addEventListener("popstate", () => {
  view = viewInAddress();
  announceView("address", history.state?.place);
});

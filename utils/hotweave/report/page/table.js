// The table of functions: searching, sorting, paging and moving by keyboard.

const PAGE_ROWS = 100;
const LONG_NAME = 30;
const STATUS_ORDER = ["skipped", "stale", "applied", "planned"];

/**
 * @typedef {object} Column
 * @property {string} key Its name in an address.
 * @property {string} title
 * @property {string} meaning
 * @property {boolean} largestFirst How the first click sorts it.
 * @property {(entry: Entry) => number | string} value
 * @property {(entry: Entry) => Child[]} cell
 */

/** @param {Entry} entry */
const savedBy = (entry) => entry.before - entry.after;

/**
 * A row names its file to tell namesakes apart, or to show why a search found it.
 * @param {Entry} entry
 */
const fileToShow = (entry) => entry.source ?? (view.search && entry.file) ?? "";

/** @type {Column[]} */
const COLUMNS = [{
  key: "name", title: "Function", meaning: "Its name", largestFirst: false,
  value: (entry) => entry.name.toLowerCase(),
  cell: (entry) => [fill(viewLink({ wanted: entry }, entry.name), { tabindex: -1 }), " ", quiet(fileToShow(entry))],
}, {
  key: "share", title: "Share", meaning: "Its share of the profile's counts", largestFirst: true,
  value: (entry) => entry.share,
  cell: (entry) => [percent(entry.share, 2)],
}, {
  key: "blocks", title: "Blocks", meaning: "How many blocks it has", largestFirst: true,
  value: (entry) => entry.blocks,
  cell: (entry) => [whole(entry.blocks)],
}, {
  key: "saved", title: "Saved", meaning: "Taken branches saved: before, less after", largestFirst: true,
  value: savedBy,
  cell: (entry) => [brief(savedBy(entry)).replace("-", "−")],
}, {
  key: "taken", title: "Taken", meaning: "The change in its taken branches", largestFirst: true,
  value: (entry) => savedBy(entry) && savedBy(entry) / entry.before,
  cell: (entry) => [change(entry.before, entry.after)],
}, {
  key: "status", title: "Status", meaning: "Whether its profile took effect", largestFirst: false,
  value: (entry) => STATUS_ORDER.indexOf(statusOf(entry)),
  cell: (entry) => [element("span", { class: `status ${statusOf(entry)}` }, statusOf(entry))],
}];

/** @type {string[] | undefined} */
let searchableTexts;

/**
 * Terms that match only whole, or a search for "app" would list all that were applied.
 * @param {Entry} entry
 */
const tagsOf = (entry) =>
  [statusOf(entry), `status:${statusOf(entry)}`, entry.inlined && "has:inlined", entry.promoted && "has:promoted"];

/**
 * The functions that match every word or "quoted phrase".
 * @param {string} search
 */
function searchFunctions(search) {
  const terms = [...search.toLowerCase().matchAll(/"([^"]*)"?|\S+/g)].map(([word, phrase]) => phrase ?? word);
  if (terms.length === 0) return [...functions];
  const texts = (searchableTexts ??= functions.map((each) =>
    [each.name, each.symbol, each.aliases, each.source, each.file, each.reason].join("\n").toLowerCase()));
  return functions.filter((each) =>
    terms.every((term) => texts[each.position].includes(term) || tagsOf(each).includes(term)));
}

/** The sort order in the view: a column's key, after a minus sign if descending. */
function sortOrder() {
  /** @param {string} sort */
  const columnFor = (sort) => COLUMNS.find(({ key }) => sort === key || sort === `-${key}`);
  const sort = columnFor(view.sort) ? view.sort : DEFAULT_SORT;
  return { column: /** @type {Column} */ (columnFor(sort)), descending: sort.startsWith("-") };
}

/** @param {Entry[]} entries */
function sortFunctions(entries) {
  const { column, descending } = sortOrder();
  const values = functions.map(column.value);
  const sign = descending ? -1 : 1;
  return entries.sort((a, b) => {
    const [first, second] = [values[a.position], values[b.position]];
    return sign * (Number(first > second) - Number(first < second));
  });
}

class FunctionTable {
  constructor() {
    /** @type {Entry[]} */
    this.matches = [];
    /** The search and order that gave `matches`. */
    this.query = "";
    this.page = 0;
    /** @type {Map<Entry, HTMLTableRowElement>} */
    this.rows = new Map();
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.headers = COLUMNS.map((column) => this.makeHeader(column));

    byId("columns").append(...this.headers);
    this.search.addEventListener("input", () => changeView({ search: this.search.value }));
    this.search.addEventListener("keydown", (event) => this.onSearchKey(event));
    byId("rows").addEventListener("keydown", (event) => this.onRowKey(event));
    byId("previous").addEventListener("click", () => this.turnTo(this.page - 1));
    byId("next").addEventListener("click", () => this.turnTo(this.page + 1));
  }

  /** @param {Column} column */
  makeHeader(column) {
    const sortButton = button(column.title, () => {
      const now = sortOrder();
      const descending = now.column === column ? !now.descending : column.largestFirst;
      changeView({ sort: (descending ? "-" : "") + column.key });
    });
    return element("th", { scope: "col", class: `column-${column.key}`, title: column.meaning }, sortButton);
  }

  /** @param {Cause} cause */
  update(cause) {
    const hadFocus = byId("rows").contains(document.activeElement);
    const query = addressOf({ search: view.search, sort: view.sort });
    const isNewQuery = query !== this.query;
    if (isNewQuery) {
      this.query = query;
      this.matches = sortFunctions(searchFunctions(view.search));
      this.showQuery();
    }
    const chosen = chosenFunction();
    const rank = chosen && cause !== "draft" ? this.matches.indexOf(chosen) : -1;
    const page = rank < 0 ? 0 : Math.floor(rank / PAGE_ROWS);
    // Rows are made again only when they must be, so that the focus stays.
    if (isNewQuery || (rank >= 0 && page !== this.page)) this.showPage(page);
    const row = this.markChosen();
    if (row && rank >= 0) this.scrollTo(row);
    if (hadFocus) this.tabStop()?.focus({ preventScroll: true });
  }

  showQuery() {
    if (this.search.value !== view.search) this.search.value = view.search;
    const { column, descending } = sortOrder();
    const direction = descending ? "descending" : "ascending";
    this.headers.forEach((header, index) =>
      header.setAttribute("aria-sort", COLUMNS[index] === column ? direction : "none"));
  }

  /** @param {number} page */
  hasPage(page) {
    return page >= 0 && page * PAGE_ROWS < this.matches.length;
  }

  /** @param {number} page */
  showPage(page) {
    this.page = page;
    const first = page * PAGE_ROWS;
    const shown = this.matches.slice(first, first + PAGE_ROWS);
    this.rows = new Map(shown.map((entry) => [entry, element("tr", {}, ...COLUMNS.map((column) =>
      element("td", { class: `column-${column.key}` }, ...column.cell(entry))))]));
    byId("rows").replaceChildren(...this.rows.values());
    byId("list").scrollTop = 0;

    const isPaged = this.matches.length > PAGE_ROWS;
    const range = isPaged ? `${whole(first + 1)}–${whole(first + shown.length)} of ` : "";
    byId("matches").textContent = range + counted(this.matches.length, "function");
    byId("pager").hidden = !isPaged;
    // A button that is really disabled would drop the focus.
    fill(byId("previous"), { "aria-disabled": !this.hasPage(page - 1) });
    fill(byId("next"), { "aria-disabled": !this.hasPage(page + 1) });
  }

  /** @param {number} page */
  turnTo(page) {
    if (!this.hasPage(page)) return;
    this.showPage(page);
    this.markChosen();
  }

  /** Returns the open function's row, if it is on this page. */
  markChosen() {
    const chosen = chosenFunction();
    for (const [entry, row] of this.rows) fill(row, { "aria-current": entry === chosen });
    const row = chosen && this.rows.get(chosen);
    this.moveTabStop(row ?? byId("rows").firstElementChild);
    return row;
  }

  /** Tab stops at one row only, and the arrows move among them (a roving tabindex). */
  tabStop() {
    return /** @type {HTMLElement | null} */ (byId("rows").querySelector("[tabindex='0']"));
  }

  /** @param {Element | null} row */
  moveTabStop(row) {
    this.tabStop()?.setAttribute("tabindex", "-1");
    row?.querySelector("a")?.setAttribute("tabindex", "0");
  }

  /**
   * Scrolls the list, but not the page around it.
   * @param {HTMLElement} row
   */
  scrollTo(row) {
    const list = byId("list");
    const box = row.getBoundingClientRect();
    const frame = list.getBoundingClientRect();
    const top = frame.top + byId("columns").offsetHeight;
    if (box.bottom <= top || box.bottom > frame.bottom) list.scrollTop += box.top - top - frame.height / 4;
  }

  /** @param {KeyboardEvent} event */
  onSearchKey(event) {
    if (event.key === "Enter" && this.matches.length) changeView({ wanted: this.matches[0] });
    else if (event.key === "ArrowDown") this.tabStop()?.focus();
    else return;
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  onRowKey(event) {
    const rows = [...this.rows.values()];
    const now = rows.findIndex((row) => row.contains(document.activeElement));
    /** @type {Record<string, number>} */
    const targets = { ArrowDown: now + 1, ArrowUp: now - 1, Home: 0, End: rows.length - 1 };
    const row = rows[targets[event.key]];
    if (!row) return;
    event.preventDefault();
    this.moveTabStop(row);
    this.tabStop()?.focus();
  }
}

/** Puts each name above its figures where there is no room beside them. */
function chooseRowLayout() {
  const hottest = functions.slice(0, PAGE_ROWS);
  const hasLongNames = sum(hottest.map((each) => each.name.length)) > LONG_NAME * hottest.length;
  const phone = matchMedia("(max-width: 640px)");
  const apply = () => byId("list").classList.toggle("stacked", hasLongNames || phone.matches);
  phone.addEventListener("change", apply);
  apply();
}

function showTable() {
  chooseRowLayout();
  const table = new FunctionTable();
  viewListeners.push((cause) => table.update(cause));
}

// The table of functions: paging, marking the open one, and moving by keyboard.

const PAGE_ROWS = 100;
/** How far Page Up and Page Down move. */
const LEAP_ROWS = 10;
const LONG_NAME = 30;
const PHONE = matchMedia("(max-width: 640px)");

class FunctionTable {
  constructor() {
    /** @type {Entry[]} */
    this.matches = [];
    /** The program, search and order that gave `matches`. */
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
    PHONE.addEventListener("change", chooseRowLayout);
  }

  /** @param {Column} column */
  makeHeader(column) {
    const sortButton = button(column.title, () => changeView({ sort: sortAfterClick(column) }));
    return element("th", { scope: "col", class: `column-${column.key}`, title: column.meaning },
      fill(sortButton, { id: `sort-${column.key}` }));
  }

  /**
   * @param {Cause} cause
   * @param {string} [focusId] The element that is about to get the focus back.
   */
  update(cause, focusId) {
    const hadFocus = byId("rows").contains(document.activeElement);
    const query = addressOf({ program: program?.name, search: view.search, sort: view.sort });
    if (query !== this.query) {
      this.query = query;
      this.matches = sortFunctions(searchFunctions(view.search));
      this.showQuery();
      this.showPage(0);
    }
    // The list stays at its top unless the reader has asked for one function in it.
    const chosen = view.wanted && cause !== "draft" ? chosenFunction() : undefined;
    const current = this.matches.find((each) => linkIdOf(each) === focusId) ?? chosen;
    const rank = current ? this.matches.indexOf(current) : -1;
    if (rank >= 0) this.moveTo(rank);
    this.markChosen();
    if (rank < 0 && !hadFocus) return;
    const link = this.tabStop();
    if (link) this.scrollTo(/** @type {HTMLElement} */ (link.closest("tr")));
    if (hadFocus) (link ?? this.search).focus({ preventScroll: true });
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
    this.rows = new Map(shown.map((entry) => [entry, clickableRow(element("tr", {}, ...COLUMNS.map((column) =>
      element("td", { class: `column-${column.key}` }, ...column.cell(entry)))))]));
    byId("rows").replaceChildren(...this.rows.values());
    this.moveTabStop(this.rows.get(shown[0]));
    this.markChosen();
    byId("list").scrollTop = 0;

    const isPaged = this.matches.length > PAGE_ROWS;
    const range = isPaged ? `${whole(first + 1)}–${whole(first + shown.length)} of ` : "";
    byId("matches").textContent = range + counted(this.matches.length, "function");
    byId("pager").hidden = !isPaged;
    // With the `disabled` attribute, a button would lose the focus on reaching the last page.
    fill(byId("previous"), { "aria-disabled": !this.hasPage(page - 1) });
    fill(byId("next"), { "aria-disabled": !this.hasPage(page + 1) });
  }

  /** @param {number} page */
  turnTo(page) {
    if (this.hasPage(page)) this.showPage(page);
  }

  /**
   * Puts the tab stop on one of the matches. Rows are made again only if it is on
   * another page, since that takes the focus from them.
   * @param {number} rank
   */
  moveTo(rank) {
    const page = Math.floor(rank / PAGE_ROWS);
    if (page !== this.page) this.showPage(page);
    this.moveTabStop(this.rows.get(this.matches[rank]));
  }

  markChosen() {
    const chosen = chosenFunction();
    for (const [entry, row] of this.rows) fill(row, { "aria-current": entry === chosen });
  }

  /** Tab stops at one row only, and the arrows move among them (a roving tabindex). */
  tabStop() {
    return /** @type {HTMLElement | null} */ (byId("rows").querySelector("[tabindex='0']"));
  }

  /** @param {Element | undefined} row */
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
    if (box.top < top || box.bottom > frame.bottom) list.scrollTop += box.top - top - frame.height / 4;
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
    const inPage = [...this.rows.values()].findIndex((row) => row.contains(document.activeElement));
    /** @type {Record<string, number>} */
    const steps = {
      ArrowDown: 1, ArrowUp: -1, PageDown: LEAP_ROWS, PageUp: -LEAP_ROWS, End: Infinity, Home: -Infinity,
    };
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    const rank = this.page * PAGE_ROWS + inPage + steps[event.key];
    this.moveTo(Math.max(0, Math.min(rank, this.matches.length - 1)));
    this.tabStop()?.focus();
  }
}

/** Puts each name on a line of its own if many are too long to fit beside their figures. */
function chooseRowLayout() {
  const hottest = functions.slice(0, PAGE_ROWS);
  const longNames = hottest.filter((each) => shortName(each).length > LONG_NAME);
  byId("list").classList.toggle("stacked", longNames.length > hottest.length / 5 || PHONE.matches);
}

// The open function: what became of it, its hottest blocks, and both orders.

/** How many hot blocks, or callees, are listed above the orders. */
const LISTED = 5;

/** What the reader should know about an order that is not simply the binary's. */
const ORIGIN_NOTES = {
  read: "",
  rematched: "This build's blocks differ from the profile's; their counts are carried over.",
  unmatched: "This build's blocks no longer match; these are the profile's.",
  missing: "This build has no such function; these are the profile's blocks.",
  modelled: "No binary was given; sizes are the profiled build's.",
};

/** @param {Order} order */
const hotBytesOf = (order) => sum(order.blocks.slice(0, order.hot).map(([, size]) => size));

/** @param {Entry} entry */
function headingOf(entry) {
  const status = statusOf(entry);
  const otherNames = [entry.demangled ? entry.symbol : [], entry.aliases ?? []].flat();
  const facts = [
    `${percent(entry.share, 2)} of the profile`,
    entry.source ?? entry.file,
    entry.ordered === false && "out of order among the functions",
    entry.version > 1 && `version ${entry.version}`,
  ].filter(Boolean);
  return element("header", {},
    element("h2", {}, entry.name),
    otherNames.length ? element("p", { class: "symbols quiet" }, otherNames.join(", ")) : "",
    element("p", {}, element("b", { class: `status ${status}` }, status),
      entry.reason ? `: ${entry.reason}` : "", quiet(` · ${facts.join(" · ")}`)));
}

/**
 * @param {Entry} entry
 * @param {FunctionDetail} detail
 */
function costsOf(entry, detail) {
  /**
   * @param {string} title
   * @param {number} before
   * @param {number} after
   */
  const cost = (title, before, after) => element("span", {},
    `${title} `, element("b", {}, change(before, after)), quiet(` ${brief(before)} → ${brief(after)}`));
  return element("p", { class: "totals" },
    cost("Taken branches", entry.before, entry.after),
    cost("Hot bytes", hotBytesOf(detail.before), hotBytesOf(detail.after)));
}

/** Both orders side by side. A block that is pointed at in one is marked in both. */
class OrderPair {
  /** @param {FunctionDetail} detail */
  constructor(detail) {
    this.drawings = { before: new OrderDrawing(detail.before), after: new OrderDrawing(detail.after) };
    // IDs mean the same in both only if both have the profile's blocks.
    this.sharesIds = SIDES.every((side) => detail[side].origin !== "rematched");
    this.node = element("div", { class: "orders" }, ...SIDES.map((side) => this.columnOf(side)));
  }

  /** @param {Side} side */
  columnOf(side) {
    const drawing = this.drawings[side];
    const note = ORIGIN_NOTES[drawing.order.origin];
    drawing.list.addEventListener("pointerover", ({ target }) => {
      const row = /** @type {Element} */ (target).closest("[data-id]");
      if (row) this.mark(side, Number(row.getAttribute("data-id")));
    });
    return element("section", { id: `order-${side}` },
      element("h3", {}, side === "before" ? "Old order" : "New order"),
      note ? element("p", { class: "note quiet" }, note) : "",
      drawing.node);
  }

  /**
   * Returns the block's row on that side.
   * @param {Side} side
   * @param {number} id
   */
  mark(side, id) {
    this.drawings[side === "before" ? "after" : "before"].mark(this.sharesIds ? id : undefined);
    return this.drawings[side].mark(id);
  }

  toolbar() {
    let isOpen = false;
    const unfold = button("Unfold all", () => {
      isOpen = !isOpen;
      for (const side of SIDES) this.drawings[side].setAllOpen(isOpen);
      unfold.textContent = isOpen ? "Fold all" : "Unfold all";
    });
    return element("p", { class: "key" },
      element("span", {}, element("i", { class: "taken" }), "taken branch"),
      element("span", {}, element("i", { class: "through" }), "fall-through"),
      SIDES.some((side) => this.drawings[side].folds.length) ? unfold : "");
  }
}

/**
 * @param {Order} order
 * @param {OrderPair} orders
 */
function hottestBlocksOf(order, orders) {
  const hottest = hottestFirst(order.blocks).slice(0, LISTED);
  if (hottest.length < 2) return "";
  const rows = hottest.map((block) => {
    const [id, , count] = block;
    const row = button("", () => orders.mark("after", id)?.scrollIntoView({ block: "center" }));
    return fill(row, blockLook(count, hottest[0][2]), blockCells(block));
  });
  return element("section", { id: "hottest" }, element("h3", {}, "Hottest blocks"), ...rows);
}

/**
 * A callee is a link if it also ran by itself.
 * @param {Callee} callee
 */
function calleeRow({ symbol, demangled, count }) {
  const wanted = findFunction({ symbol });
  const name = demangled ?? symbol;
  return element("p", { class: "callee" },
    element("span", { class: "runs" }, `${brief(count)}×`),
    element("span", { class: "name" }, wanted ? viewLink({ wanted }, name) : name));
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Callee[]} callees
 */
function calleesOf(id, title, callees) {
  if (callees.length === 0) return "";
  const rows = callees.map(calleeRow);
  const rest = rows.splice(LISTED);
  return element("section", { id }, element("h3", {}, title), ...rows,
    rest.length ? element("details", {}, element("summary", {}, `${whole(rest.length)} more`), ...rest) : "");
}

/** @param {FunctionDetail} detail */
function chainsOf({ chains }) {
  if (chains.length === 0) return "";
  const items = chains.map(([density, ids]) =>
    element("li", {}, element("b", {}, `Density ${brief(Number(density))}: `), ids.join(" ")));
  return element("details", { id: "chains" },
    element("summary", {}, `The plan's ${counted(chains.length, "chain")}`),
    element("p", { class: "quiet" }, "Runs of the profile's blocks that belong together, by count over bytes."),
    fill(element("ol"), {}, items));
}

/** @param {Entry} entry */
function describeFunction(entry) {
  const detail = detailOf(entry);
  const orders = new OrderPair(detail);
  return [
    headingOf(entry),
    costsOf(entry, detail),
    element("div", { class: "highlights" },
      hottestBlocksOf(detail.after, orders),
      calleesOf("inlined", "Inlined here", detail.inlined),
      calleesOf("promoted", "Indirect calls promoted", detail.promoted)),
    orders.toolbar(),
    orders.node,
    chainsOf(detail),
  ];
}

/** @param {string} symbol */
const describeAbsence = (symbol) => [element("header", {},
  element("h2", {}, symbol),
  element("p", {}, "This report has no such function. It did not run, or was inlined, renamed or removed."))];

/**
 * Scrolls to the function's heading, with the table if that is beside it. A choice
 * moves nothing while the heading can be seen.
 * @param {Cause} cause
 */
function bringDetailIntoView(cause) {
  const [browser, detail] = [byId("browser"), byId("detail")];
  const top = detail.getBoundingClientRect().top;
  const isBesideTable = top - browser.getBoundingClientRect().top < innerHeight / 4;
  const isSeen = top >= 0 && top < innerHeight * 2 / 3;
  if (cause === "address" || !isSeen) (isBesideTable ? browser : detail).scrollIntoView();
}

function showDetail() {
  const pane = byId("detail");
  viewListeners.push((cause) => {
    if (cause === "draft") return;
    const hadFocus = pane.contains(document.activeElement);
    const entry = chosenFunction();
    pane.replaceChildren(...(entry ? describeFunction(entry) : describeAbsence(view.wanted?.symbol ?? "")));
    pane.scrollTop = 0;
    if (hadFocus) pane.focus({ preventScroll: true });
    if (view.wanted) bringDetailIntoView(cause);
  });
}

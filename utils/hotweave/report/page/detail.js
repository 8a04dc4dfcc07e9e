// The open function: what became of it, its hottest blocks, and both orders.

/** How many hot blocks, or callees, are listed above the orders. */
const LISTED = 5;
const LONGEST_HEADING = 100;

/** The note above an order whose blocks or counts are not simply those of the binary. */
const ORIGIN_NOTES = {
  read: "",
  rematched: "This build's blocks differ from the profile's; their counts are carried over.",
  unmatched: "This build's blocks no longer match; these are the profile's.",
  missing: "This build has no such function; these are the profile's blocks.",
  modelled: "There is no binary; sizes are the profiled build's.",
};

const ORDER_TITLES = isPlan
  ? { before: "Present order", after: "Planned order" }
  : { before: "Old order", after: "New order" };

/** @param {Order} order */
const hotBytesOf = (order) => sum(order.blocks.slice(0, order.hot).map(([, size]) => size));

/**
 * The whole name, the symbol and any aliases, folded away unless there are none to add.
 * @param {Entry} entry
 */
function wholeNamesOf(entry) {
  const names = [entry, ...entry.aliases ?? []].flatMap((each) => [wholeName(each), each.symbol]);
  const others = [...new Set(names)].filter((name) => name !== shortName(entry));
  if (others.length === 0) return "";
  const aliases = entry.aliases ? `, and ${counted(entry.aliases.length, "other name")}` : "";
  return element("details", { id: "whole-name" },
    element("summary", {}, `Whole name and symbol${aliases}`), ...others.map((name) => element("p", {}, name)));
}

/** @param {Entry} entry */
function headingOf(entry) {
  const status = statusOf(entry);
  const facts = [
    `${percent(entry.share, 2)} of the profile`,
    !entry.source && entry.file,
    entry.hint,
    entry.ordered === false && "out of order among the functions",
  ].filter(Boolean);
  return element("header", {},
    element("h2", {}, shortName(entry)),
    wholeNamesOf(entry),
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
    `${title} `, element("b", {}, costChange(before, after)), quiet(` ${brief(before)} → ${brief(after)}`));
  return element("p", { class: "totals" },
    cost("Taken branches", entry.before, entry.after),
    cost("Hot bytes", hotBytesOf(detail.before), hotBytesOf(detail.after)));
}

/** Both orders side by side. A block that is pointed at in one is marked in both. */
class OrderPair {
  /** @param {FunctionDetail} detail */
  constructor(detail) {
    this.drawings = { before: new OrderDrawing(detail.before), after: new OrderDrawing(detail.after) };
    // A block has the same ID in both orders only if neither build's graph differs from the profile's.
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
      element("h3", {}, ORDER_TITLES[side]),
      note ? element("p", { class: "note quiet" }, note) : "",
      drawing.node);
  }

  /**
   * Marks a block in both orders, and returns its row on the given side.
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
    const row = button("", () => {
      const target = orders.mark("after", id);
      target?.scrollIntoView({ block: "center" });
      target?.focus({ preventScroll: true });
    });
    return fill(row, blockLook(count, hottest[0][2]), blockCells(block));
  });
  return element("section", { id: "hottest" }, element("h3", {}, "Hottest blocks"), ...rows);
}

/**
 * A callee is a link if it also ran as a function of its own.
 * @param {Callee} callee
 * @param {number} count
 * @param {string} hint
 */
function calleeRow(callee, count, hint) {
  const name = callee.position === undefined
    ? shortName(callee)
    : viewLink({ wanted: functions[callee.position] }, shortName(callee));
  return clickableRow(element("p", { class: "callee", title: wholeName(callee) },
    element("span", { class: "runs" }, runs(count)),
    element("span", {}, element("span", { class: "name" }, name), " ", quiet(hint))));
}

/**
 * @param {string} id
 * @param {string} title
 * @param {CountedCall[]} calls
 */
function calleesOf(id, title, calls) {
  if (calls.length === 0) return "";
  const callees = calls.map(([number]) => report.callees[number]);
  const hints = hintsFor(callees);
  const rows = callees.map((callee, index) => calleeRow(callee, calls[index][1], hints.get(callee) ?? ""));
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

function describeAbsence() {
  const [name, explanation] = isProgramAbsent()
    ? [view.program, "This report has no profile of such a program."]
    : [view.wanted?.symbol, "This report has no such function. It did not run, or was inlined, renamed or removed."];
  return [element("header", {},
    element("h2", {}, clipped(name ?? "", LONGEST_HEADING)), element("p", {}, explanation))];
}

/**
 * Scrolls to the function's heading, with the table if that is beside it. A choice
 * moves nothing while the heading can be seen. If scrolling hides the focused
 * element, the focus moves to the function.
 * @param {Cause} cause
 */
function bringDetailIntoView(cause) {
  const [browser, detail] = [byId("browser"), byId("detail")];
  const top = detail.getBoundingClientRect().top;
  const isBesideTable = top - browser.getBoundingClientRect().top < innerHeight / 4;
  const isSeen = top >= 0 && top < innerHeight * 2 / 3;
  if (cause === "address" || !isSeen) (isBesideTable ? browser : detail).scrollIntoView();
  if (!isInWindow(document.activeElement ?? document.body)) detail.focus({ preventScroll: true });
}

function showDetail() {
  const pane = byId("detail");
  const hadFocus = pane.contains(document.activeElement);
  const entry = chosenFunction();
  pane.replaceChildren(...(entry ? describeFunction(entry) : describeAbsence()));
  pane.scrollTop = 0;
  if (hadFocus) pane.focus({ preventScroll: true });
}

// The table of functions, and the blocks of the chosen one. The address's
// fragment holds the search and the choice, so that a view can be linked to.

const PAGE_ROWS = 200;
const ROW_HEIGHT = 18, BLOCK_WIDTH = 185, DRAWING_WIDTH = 270;
let shownRows = PAGE_ROWS;
let chosen = 0;
let blockLines;

const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function showTable() {
  const search = byId("search").value;
  const wanted = search.toLowerCase();
  const matches = [...report.functions.entries()].filter(([, each]) =>
    [each.name, each.symbol, each.reason].some((text) => text?.toLowerCase().includes(wanted)));
  byId("rows").replaceChildren(...matches.slice(0, shownRows).map(([position, each]) =>
    element("tr", { class: position === chosen ? "chosen" : "" },
      element("td", {}, percent(each.share, 2)),
      element("td", { class: "text name", title: each.name },
        link({ search, function: position }, each.name)),
      element("td", {}, whole(each.blocks)),
      element("td", {}, each.before ? percent(each.after / each.before, 0) : "\u2013"),
      element("td", { class: `text status ${each.status ?? ""}`, title: each.reason ?? "" },
        each.status ?? "planned"))));
  byId("matches").textContent = `${whole(matches.length)} of ${whole(report.functions.length)}`;
  byId("more").hidden = matches.length <= shownRows;
}

/** One order, top to bottom. A taken branch is an arc; a fall-through, a bar. */
function drawOrder(blocks, edges, chainOf, [hotCount, order]) {
  const drawing = shape("svg", { width: DRAWING_WIDTH, height: (order.length + 1) * ROW_HEIGHT });
  const peak = blocks.reduce((most, [, , count]) => Math.max(most, count), 1);
  const rowOf = [], filledBefore = [0];
  order.forEach((node, position) => {
    const row = (rowOf[node] = position + (position >= hotCount));
    const [id, size, count] = blocks[node];
    filledBefore[row + 1] = (filledBefore[row] ??= position + 1) + (size > 0);
    const chain = node in chainOf ? `, chain ${chainOf[node]}` : "";
    drawing.append(
      shape("rect", { x: 8, y: row * ROW_HEIGHT, width: BLOCK_WIDTH - 8, height: ROW_HEIGHT - 2,
        rx: 3, fill: heatColour(count, peak), "fill-opacity": count ? 0.55 : 1 }),
      shape("text", { x: 12, y: row * ROW_HEIGHT + 12 },
        `#${id}: ${brief(count)}\u00d7, ${size} B${chain}`));
  });
  if (hotCount < order.length)
    drawing.append(shape("text", { x: 12, y: hotCount * ROW_HEIGHT + 12 }, "cold part:"));

  const middle = (node) => (rowOf[node] + 0.45) * ROW_HEIGHT;
  for (const [from, to, count] of edges) {
    const next = rowOf[from] + 1;
    const fallsThrough = rowOf[to] >= next && filledBefore[rowOf[to]] === filledBefore[next] &&
      (rowOf[from] < hotCount) === (rowOf[to] < hotCount);
    const reach = BLOCK_WIDTH + 14 + Math.min(90, 16 * Math.log2(1 + Math.abs(rowOf[to] - rowOf[from])));
    const [start, end] = [middle(from) + 3, middle(to) - 3];
    drawing.append(shape("path", {
      class: fallsThrough ? "through" : "taken",
      "stroke-width": 0.6 + 3 * Math.sqrt(count / peak),
      d: fallsThrough ? `M4 ${start}V${end}`
        : `M${BLOCK_WIDTH} ${start}C${reach} ${start} ${reach} ${end} ${BLOCK_WIDTH} ${end}m5 -3l-5 3l5 3`,
    }, shape("title", {}, `#${blocks[from][0]} to #${blocks[to][0]}: ${whole(count)} times`)));
  }
  return drawing;
}

function showFunction() {
  blockLines ??= byId("blocks").textContent.split("\n");
  const [blocks, edges, chains, before, after] = JSON.parse(blockLines[chosen]);
  const each = report.functions[chosen];
  const chainOf = {};
  const chainList = element("div", { class: "chains" });
  chains.forEach(([density, nodes], position) => {
    for (const node of nodes) chainOf[node] = position + 1;
    chainList.append(element("p", {},
      element("b", {}, `Chain ${position + 1}, density ${brief(density)}: `),
      nodes.map((node) => blocks[node][0]).join(" ")));
  });
  const column = (title, taken, order) => element("div", {},
    element("p", {}, element("b", {}, title), `: ${brief(taken)} taken`),
    drawOrder(blocks, edges, chainOf, order));
  byId("detail").replaceChildren(
    element("h2", {}, each.name),
    element("p", { class: "quiet" }, (each.reason ? `${each.status}: ${each.reason}. ` : "") +
      "Red arcs are taken branches; green bars, fall-throughs. Density is count over bytes."),
    chainList,
    element("div", { class: "scroller orders" },
      column("Old order", each.before, before), column("New order", each.after, after)));
}

function followAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  const position = Number(state.get("function") ?? chosen);
  if (report.functions[position]) chosen = position;
  byId("search").value = state.get("search") ?? "";
  showTable();
  showFunction();
}

byId("search").addEventListener("input", () => {
  shownRows = PAGE_ROWS;
  showTable();
});
byId("more").addEventListener("click", () => {
  shownRows += PAGE_ROWS;
  showTable();
});
addEventListener("hashchange", followAddress);
followAddress();

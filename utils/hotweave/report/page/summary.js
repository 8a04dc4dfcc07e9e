// The summary of the open program: what changed in all, and how far to trust it.

function showFigures() {
  // Cache lines and pages depend on where the functions lie, which only a binary knows.
  const footprint = `for 99% of fetches${report.before.label ? "" : ", against a model"}`;
  /** @type {["taken" | "hotBytes" | "lines" | "pages", string, string][]} */
  const figures = [
    ["taken", "Taken branches", "inside functions"],
    ["hotBytes", "Hot bytes", "without cold parts"],
    ["lines", "Cache lines", footprint],
    ["pages", "4 KiB pages", footprint],
  ];
  byId("figures").replaceChildren(...figures.map(([key, title, scope]) => {
    const [before, after] = [report.before[key], report.after[key]];
    return figureCard([title, " ", quiet(scope)], costChange(before, after), `${brief(before)} → ${brief(after)}`);
  }));
}

/**
 * How a cost changed or, in a plan, how it would change.
 * @param {number} before
 * @param {number} after
 */
const costChange = (before, after) =>
  element("span", {}, isPlan ? element("span", { class: "forecast" }, "would be ") : "", change(before, after));

/**
 * A link that lists functions in the table.
 * @param {string} search
 * @param {string} text
 */
function searchLink(search, text) {
  const link = viewLink({ search }, text);
  link.addEventListener("click", (event) => {
    if (asksForAnotherTab(event)) return;
    byId("browser").scrollIntoView();
    byId("search").focus({ preventScroll: true });
  });
  // The ID lets Back return the focus here.
  return fill(link, { id: `search-${encodeURIComponent(search)}` });
}

/** The functions that were not applied, by reason, largest share first. */
function groupByReason() {
  const groups = groupBy(functions.filter((each) => each.reason), (each) => each.reason ?? "");
  return [...groups].sort(([, a], [, b]) => shareOf(b) - shareOf(a));
}

function showVerdicts() {
  const card = byId("verdicts");
  if (isPlan) {
    card.replaceChildren(element("h2", {}, "Nothing has taken effect yet"),
      element("p", {}, "After the relink, give --optimized BINARY to see what did."));
    return;
  }
  const bar = element("div", { class: "bar" });
  const totals = element("p", { class: "totals" });
  for (const status of ["applied", "stale", "skipped"]) {
    const those = functions.filter((each) => each.status === status);
    const number = counted(those.length, "function");
    bar.append(element("div", { class: status, style: `width: ${100 * shareOf(those)}%` }));
    totals.append(element("span", {},
      element("b", { class: those.length ? `status ${status}` : "quiet" }, `${percent(shareOf(those))} ${status}`),
      " ", those.length ? searchLink(`status:${status}`, number) : ""));
  }
  const ordered = functions.filter((each) => each.ordered);
  totals.append(element("span", { title: "These lie where the function order put them" },
    element("b", {}, `${percent(shareOf(ordered))} ordered`), ` ${counted(ordered.length, "function")}`));
  const reasons = groupByReason().map(([reason, those]) => element("li", {},
    `${percent(shareOf(those))} ${statusOf(those[0])}, `,
    searchLink(`"${reason}"`, counted(those.length, "function")), `: ${reason}`));
  card.replaceChildren(element("h2", {}, "What took effect"), bar, totals, element("ul", {}, ...reasons));
}

/**
 * Says how many functions pass a test, with a link that lists them; nothing if none does.
 * @param {string} lead
 * @param {string} search
 * @param {(entry: Entry) => unknown} test
 */
function functionTotal(lead, search, test) {
  const count = functions.filter(test).length;
  return count ? element("span", {}, lead, searchLink(search, counted(count, "function"))) : "";
}

function showLosses() {
  const lead = isPlan ? "More branches would be taken in " : "More branches are taken in ";
  byId("verdicts").append(element("p", { id: "losses" }, functionTotal(lead, "is:worse", isWorse)));
}

/** Shows what the probes of a guided build say, and nothing for any other build. */
function showGuideTotals() {
  const totals = [
    functionTotal("Calls inlined in ", "has:inlined", (each) => each.inlined),
    functionTotal("Indirect calls promoted in ", "has:promoted", (each) => each.promoted),
  ];
  const scope = "The recorded build had these too, so the four figures above show the layout alone.";
  byId("verdicts").append(element("p", { id: "guide-totals", class: "totals" },
    ...totals, totals.some(Boolean) ? quiet(scope) : ""));
}

function showRecording() {
  const { branches, samples, coverage, agreement, bursts, isThin } = report.recording;
  /**
   * @param {string} value
   * @param {string} meaning
   */
  const fact = (value, meaning) => element("span", {}, element("b", {}, value), ` ${meaning}`);
  const amounts = [branches && `${brief(branches)} branches`, samples && `${brief(samples)} samples`];
  const notes = [
    `It holds ${amounts.filter(Boolean).join(" and ")}.`,
    samples && "Counts on this page are estimates: compare them only with each other.",
    !bursts && "It has no bursts (it is exact, or another tool's), so it is judged from its counts alone.",
  ];
  const verdict = isThin
    ? element("span", { class: "doubtful" }, "is thin: recording longer would help")
    : element("span", { class: "enough" }, "is enough: recording longer would add little");
  byId("recording").replaceChildren(
    element("h2", {}, "The recording ", verdict),
    element("p", { class: "totals" },
      fact(percent(coverage), "of execution covered"),
      fact(percent(agreement, 0), "agreement of its halves"),
      bursts ? fact(whole(bursts), `independent ${branches ? "bursts" : "samples"}`) : ""),
    element("p", { class: "note quiet" }, notes.filter(Boolean).join(" ")));
}

function showSummary() {
  byId("subject").replaceChildren(program?.name ?? "", " ",
    quiet(`${counted(functions.length, "function")} in ${report.profile}`));
  showFigures();
  showVerdicts();
  showLosses();
  showGuideTotals();
  showRecording();
}

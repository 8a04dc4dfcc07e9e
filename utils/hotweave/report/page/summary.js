// The top of the page: what changed in all, and how far to trust it.

function showFigures() {
  /** @type {["taken" | "hotBytes" | "lines" | "pages", string, string][]} */
  const figures = [
    ["taken", "Taken branches", "inside functions"],
    ["hotBytes", "Hot bytes", "without cold parts"],
    ["lines", "Cache lines", "for 99% of fetches"],
    ["pages", "4 KiB pages", "for 99% of fetches"],
  ];
  for (const [key, title, scope] of figures) {
    const [before, after] = [report.before[key], report.after[key]];
    byId("figures").append(element("div", { class: "card" },
      element("h2", {}, title, " ", quiet(scope)),
      element("p", { class: "figure" }, change(before, after)),
      element("p", { class: "quiet" }, `${brief(before)} → ${brief(after)}`)));
  }
}

/**
 * A link that lists functions in the table.
 * @param {string} search
 * @param {string} text
 */
function searchLink(search, text) {
  const link = viewLink({ search }, text);
  link.addEventListener("click", () => byId("browser").scrollIntoView());
  return link;
}

/** The functions that were not applied, by reason, largest share first. */
function groupByReason() {
  /** @type {Map<string, Entry[]>} */
  const groups = new Map();
  for (const entry of functions) {
    if (!entry.reason) continue;
    if (!groups.has(entry.reason)) groups.set(entry.reason, []);
    groups.get(entry.reason)?.push(entry);
  }
  return [...groups].sort(([, a], [, b]) => shareOf(b) - shareOf(a));
}

function showVerdicts() {
  const card = byId("verdicts");
  if (!report.after.path) {
    card.append(element("p", {}, "Unknown: give --optimized BINARY. This page shows the plan."));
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
  card.append(bar, totals, element("ul", {}, ...reasons));
}

/** What the probes of a guided build show; nothing for any other. */
function showGuideTotals() {
  const inlined = functions.filter((each) => each.inlined).length;
  const promoted = functions.filter((each) => each.promoted).length;
  /**
   * @param {string} lead
   * @param {string} search
   * @param {number} count
   */
  const total = (lead, search, count) =>
    (count ? element("span", {}, lead, searchLink(search, counted(count, "function"))) : "");
  byId("verdicts").append(element("p", { id: "guide-totals", class: "totals" },
    total("Calls inlined in ", "has:inlined", inlined),
    total("Indirect calls promoted in ", "has:promoted", promoted),
    inlined || promoted ? quiet("Both builds have these, so the figures above show the layout's gain alone.") : ""));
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
  byId("recording-verdict").append(isThin
    ? element("span", { class: "doubtful" }, "is thin: recording longer would help")
    : element("span", { class: "better" }, "is enough: recording longer would add little"));
  byId("recording").append(
    element("p", { class: "totals" },
      fact(percent(coverage), "of execution covered"),
      fact(percent(agreement, 0), "agreement of its halves"),
      bursts ? fact(whole(bursts), `independent ${branches ? "bursts" : "samples"}`) : ""),
    element("p", { class: "note quiet" }, notes.filter(Boolean).join(" ")));
}

function showSummary() {
  const subject = report.after.path || report.before.path || report.profile;
  document.title = `${subject.split("/").pop()} · Hotweave report`;
  byId("subject").textContent = `${report.profile}, ${counted(functions.length, "function")}`;
  showFigures();
  showVerdicts();
  showGuideTotals();
  showRecording();
}

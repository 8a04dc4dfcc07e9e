// Starts the page, and brings each part of it up to date when the view changes.

// The browser would put back an old scroll position after the page has chosen its own.
history.scrollRestoration = "manual";

/** @param {Place} place */
function returnTo({ focusId, scrollY: top }) {
  scrollTo({ top });
  const target = focusId ? document.getElementById(focusId) : null;
  if (target) target.focus({ preventScroll: true });
  else /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
}

/** Scrolls to the focused element, which the reader may have left behind or never seen. */
function showFocus() {
  const focused = document.activeElement;
  if (focused && focused !== document.body && !isInWindow(focused)) focused.scrollIntoView({ block: "nearest" });
}

function showPrograms() {
  const table = new FunctionTable();
  /** @type {HeatMap[]} */
  let heatMaps = [];
  viewListeners.push((cause, place) => {
    const focusId = document.activeElement?.id;
    if (chosenProgram() !== program) {
      loadProgram(chosenProgram());
      markOpenProgram();
      showSummary();
      heatMaps = showHeatMaps();
      chooseRowLayout();
      if (focusId) document.getElementById(focusId)?.focus({ preventScroll: true });
    }
    table.update(cause, place?.focusId);
    if (cause === "draft") return;
    for (const map of heatMaps) map.markChosen();
    showDetail();
    if (place) returnTo(place);
    else if (view.wanted) bringDetailIntoView(cause);
    showFocus();
  });

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  announceView("address");
}

showProject();
byId("program").hidden = profiledPrograms.length === 0;
if (profiledPrograms.length) showPrograms();

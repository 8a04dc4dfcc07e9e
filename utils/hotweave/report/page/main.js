// Starts the page.

// The browser would put back an old scroll position after the page has chosen its own.
history.scrollRestoration = "manual";

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});

showSummary();
showHeatMaps();
showTable();
showDetail();
announceView("address");

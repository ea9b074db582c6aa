// Added to the end of a report: uses it as a reader would, and leaves what it saw.
addEventListener("load", () => {
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const taken = () => all("#cake .slice:not(.well)").length;
  const seen = { title: document.title, taken: [taken()] };

  while (!one("#next").disabled) {
    one("#next").click();
    seen.taken.push(taken());
  }
  seen.totals = all("#cake .total").map((total) => Number(total.textContent.replaceAll(",", "")));
  seen.replay = one("#replay").textContent;
  one("#back").click();
  seen.afterBack = taken();
  one("#to-costliest").click();

  for (const menu of all("select")) {
    menu.selectedIndex = menu.length - 1;
    menu.dispatchEvent(new Event("change", { bubbles: true }));
  }
  seen.lastReplay = one("#replay").textContent;
  seen.histograms = all("#histograms svg").length;

  const background = () => getComputedStyle(document.body).backgroundColor;
  const before = background();
  one("#theme").click();
  seen.themeChanges = background() !== before;

  // Catches the download instead of writing a file.
  HTMLAnchorElement.prototype.click = function () {
    const text = decodeURIComponent(this.href.slice(this.href.indexOf(",") + 1));
    const file = new DOMParser().parseFromString(text, "image/svg+xml");
    seen.saved = !file.querySelector("parsererror") && file.querySelector("text").getAttribute("fill").startsWith("rgb");
  };
  one(".save").click();

  const ids = all("[id]").map((node) => node.id);
  seen.idsAreUnique = new Set(ids).size === ids.length;
  seen.requests = performance.getEntriesByType("resource").length + all("[src], [href]:not([href^='#'], [href^='data:'])").length;
  document.body.style.width = "360px";
  seen.fitsAPhone = document.body.scrollWidth <= 360;
  document.body.textContent = `SEEN ${JSON.stringify(seen)} END`;
});

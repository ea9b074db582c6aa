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
  seen.histograms = all("#margins svg").length;
  seen.opening = all("h2").slice(0, 3).map((heading) => heading.textContent);
  seen.described = all(".strategies li").length;
  seen.charts = all("figcaption b").map((title) => title.textContent);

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
  seen.tips = all("body title, [title]").length;

  // Settings look alike, as do the charts of margins, and laying all of them out is slow.
  all("#margins figure").slice(1, -1).forEach((figure) => figure.remove());
  all("details.setting").slice(1, -1).forEach((setting) => setting.remove());
  all("details").forEach((fold) => (fold.open = true));
  seen.faults = [];
  for (const width of [390, 760, 1100]) {
    document.body.style.width = `${width}px`;
    document.body.style.padding = width < 500 ? "0 10px" : "0 28px";
    all("section").forEach((section) => (section.style.padding = width < 500 ? "10px" : "24px"));
    const isShown = (node) => node.getClientRects().length > 0;
    const isCut = (node) => node.scrollWidth > node.clientWidth + 1;
    const cut = [document.body, ...all(".table, pre")].filter(isCut);
    seen.faults.push(...cut.map((node) => `cut at ${width}: ${node.textContent.slice(0, 60)}`));
    if (width !== 760) seen.faults.push(...all("svg").filter(isShown).flatMap(collisions));
  }
  all("pre, script").forEach((node) => node.remove());
  seen.jargon = document.body.innerText.match(/\bcells?\b|plain engine|uniform:/g) ?? [];
  document.body.textContent = `SEEN ${JSON.stringify(seen)} END`;
});

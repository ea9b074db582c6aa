// One menu for each key. Each offers only what the menus before it leave, and `show` gets what all leave.
function choose(place, games, keys, start, show) {
  const menus = keys.map((key) => element("select", { name: key }));
  const update = (wanted) => {
    let left = games;
    keys.forEach((key, index) => {
      const options = [...new Set(left.map((game) => game[key]))];
      const choice = options.includes(wanted[index]) ? wanted[index] : options[0];
      menus[index].replaceChildren(...options.map((option) => new Option(option, option, false, option === choice)));
      menus[index].parentNode.hidden = !["first", "second"].includes(key) && options.length === 1;
      left = left.filter((game) => game[key] === choice);
    });
    show(left);
  };
  place.append(...menus.map((menu, index) => element("label", {}, `${keys[index]} `, menu)));
  place.onchange = () => update(menus.map((menu) => menu.value));
  update(keys.map((key) => start[key]));
}

offerThemes();
document.querySelectorAll("figure").forEach(offerToSave);
if (byId("games")) {
  const games = JSON.parse(byId("games").textContent);
  const givenAway = (game) => (game.played ? sum(game.played.losses) : -1);
  const worst = games.reduce((a, b) => (givenAway(b) > givenAway(a) ? b : a));
  // A search's games come by cake, the worst first.
  const [keys, start] = "cake" in worst ? [["cake"], games[0]] : [["setting", "first", "second", "worst for"], worst];
  choose(byId("game-choice"), games, keys, start, showGame);
}
// What is folded away could not be opened on paper.
addEventListener("beforeprint", () => document.querySelectorAll("section > details").forEach((fold) => (fold.open = true)));

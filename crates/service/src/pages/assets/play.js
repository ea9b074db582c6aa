// A person against a strategy. The service knows the rules and the opponent; this draws, and asks.

const BOARD = 600;
const REPLY_MILLIS = 650;
const SEATS = ["first", "second"];

// Returns the slices' elements, which stay for the whole game so that they can move. The reports' script draws them.
function layTable({ cake, shape: form }) {
  const [count, isRing] = [cake.length, form === "ring"];
  const layout = isRing
    ? ringLayout(count, { width: BOARD, height: BOARD, outer: 256, inner: count > 1 ? 50 : 0, valueRadius: count > 24 ? 228 : 190 })
    : rowLayout(count, { width: BOARD, mostAcross: count > 16 ? 8 : 16, widest: 90, tall: 66, gap: 26 });
  const slices = drawSlices(cake, layout, { smallest: 0, largest: 44 });
  slices.forEach((slice, index) => {
    const [x, y] = layout.place(index).shift;
    filled(slice, { role: "button", "data-slice": index }, []);
    slice.style.cssText = `--x: ${x}px; --y: ${y}px`;
  });
  const plate = isRing ? [shape("circle", { cx: BOARD / 2, cy: BOARD / 2, r: BOARD / 2 - 2, class: "plate" })] : [];
  byId("board").replaceChildren(shape("svg", { viewBox: `0 0 ${BOARD} ${layout.height}`, role: "group", "aria-label": "The cake" }, ...plate, ...slices));
  return slices;
}

const leadOf = ({ margin }, seat) => (seat ? -margin : margin);
const lastOwnMove = (game, seat) => game.moves.findLastIndex((_, turn) => seatOf(game, turn) === seat);

function howToWin({ goal, turns, head_start: headStart }, seat) {
  const order = turns === "AB" ? "Take turns to take a slice" : `The turns repeat as ${turns}, and you are ${"AB"[seat]}`;
  const favoured = Number(headStart > 0) === seat ? "your" : "your opponent's";
  const extra = headStart ? `, with a head start of ${shown(Math.abs(headStart))} in ${favoured} favour` : "";
  return `${order}; the ${goal === "most" ? "larger" : "smaller"} sum wins${extra}.`;
}

// Says what was taken last: the opponent's slices since your last, or else your own.
function news(game, seat) {
  const { cake, moves, opponent } = game;
  const replies = moves.slice(lastOwnMove(game, seat) + 1).map((slice) => `the ${shown(cake[slice])}`);
  if (replies.length) return `${opponent} took ${new Intl.ListFormat("en").format(replies)}.`;
  return moves.length ? `You took the ${shown(cake[moves.at(-1)])}, and move again.` : `The cake is worth ${shown(sum(cake))} in all.`;
}

function verdict(game, seat) {
  const { forfeit, opponent } = game;
  const lead = leadOf(game, seat);
  if (forfeit) return `You win: ${opponent} forfeits`;
  if (!lead) return "A draw";
  return `${lead > 0 ? "You win" : `${opponent} wins`} by ${shown(Math.abs(lead))}`;
}

function summary(game, seat) {
  const { losses, forfeit, opponent } = game;
  if (forfeit) return `It ${forfeit}.`;
  const [yours, theirs] = [seat, 1 - seat].map((whose) => sum(losses.filter((_, turn) => seatOf(game, turn) === whose)));
  const perfect = leadOf(game, seat) + yours - theirs;
  const gave = (who, points) => (points ? `${who} gave away ${shown(points)}` : `${who} played perfectly`);
  const outcome = perfect ? `${perfect > 0 ? "win" : "lose"} by ${shown(Math.abs(perfect))}` : "draw";
  return `${gave("You", yours)}, and ${gave(opponent, theirs)}. With perfect play on both sides, you ${outcome}.`;
}

function review(game, names, look) {
  const { cake, moves, losses, best } = game;
  const rows = moves.map((slice, turn) => {
    const cost = losses[turn] ? [element("b", {}, `cost ${shown(losses[turn])}`), `: the ${shown(cake[best[turn]])} was better`] : ["perfect"];
    const taken = element("span", { class: `key ${SEATS[seatOf(game, turn)]}` }, `${names[seatOf(game, turn)]} took ${shown(cake[slice])}`);
    const row = element("button", { type: "button" }, taken, element("span", {}, ...cost));
    row.onclick = () => look(turn);
    return element("li", {}, row);
  });
  byId("moves").replaceChildren(...rows);
  byId("losses").replaceChildren(drawLosses(game, 0));
}

function offerPlay(form) {
  let [rules, game, slices, seat, asked, isBusy] = [null, null, [], 0, 0, true];
  const names = () => (seat ? [game.opponent, "You"] : ["You", game.opponent]);
  const say = (prompt, remark) => ([byId("prompt").textContent, byId("remark").textContent] = [prompt, remark]);

  const draw = (moves, legal, hinted) => {
    slices.forEach((slice, index) => {
      const [turn, isLegal] = [moves.indexOf(index), legal.includes(index)];
      const classes = [turn >= 0 && `taken by-${SEATS[seatOf(game, turn)]}`, isLegal && "legal", index === hinted && "hinted"];
      const state = turn >= 0 ? `, taken by ${names()[seatOf(game, turn)]}` : index === hinted ? ", the best move" : "";
      filled(slice, { class: classes.filter(Boolean).join(" "), tabindex: isLegal ? 0 : -1, "aria-disabled": !isLegal }, []);
      slice.setAttribute("aria-label", `Slice ${index}, worth ${game.cake[index]}${state}`);
    });
    SEATS.forEach((name, whose) => {
      byId(`${name}-name`).textContent = names()[whose];
      byId(`${name}-total`).textContent = shown(sum(moves.filter((_, turn) => seatOf(game, turn) === whose).map((index) => game.cake[index])));
    });
    byId("play").dataset.seat = SEATS[seat];
    byId("hint").disabled = !legal.length;
    byId("undo").disabled = lastOwnMove(game, seat) < 0;
    byId("how-to-win").textContent = howToWin(game, seat);
  };

  const look = (turn) => {
    const [slice, better, loss] = [game.moves[turn], game.best[turn], game.losses[turn]];
    draw(game.moves.slice(0, turn + 1), [], loss ? better : slice);
    say(`Move ${turn + 1}: ${names()[seatOf(game, turn)]} took the ${shown(game.cake[slice])}`, loss ? `That cost ${shown(loss)}. The outlined ${shown(game.cake[better])} was better.` : "No move was better.");
    byId("play").scrollIntoView({ block: "nearest" });
  };

  const show = () => {
    const { moves, legal, cake } = game;
    const hadFocus = byId("board").contains(document.activeElement);
    draw(moves, legal);
    byId("review").hidden = legal.length > 0 || !moves.length;
    if (!legal.length) {
      review(game, names(), look);
      return say(verdict(game, seat), summary(game, seat));
    }
    const options = legal.length > 2 ? "any slice" : legal.map((index) => `the ${shown(cake[index])}`).join(" or ");
    say(`Your move: take ${options}`, news(game, seat));
    if (hadFocus) slices[legal[0]].focus({ preventScroll: true });
  };

  // With `next`, it begins a game by those rules.
  const ask = async (moves, delay = 0, next) => {
    const turn = ++asked;
    isBusy = true;
    const [answer] = await Promise.all([call("POST", `${API}/play`, { ...(next ?? rules), moves }).catch((problem) => problem), pause(delay)]);
    if (turn !== asked) return;
    showProblem(form, answer.detail && answer);
    if (!answer.detail) game = answer;
    if (!answer.detail && next) [rules, seat, slices] = [next, Number(next["opponent-starts"]), layTable(game)];
    isBusy = !game;
    if (game) show();
  };

  // A league's feedback opens a game after some moves.
  const begin = (moves = []) => {
    const typed = (name) => form[name].value.trim();
    const chosen = form.opponent.selectedOptions[0];
    byId("other").hidden = !!chosen.value;
    const [slicesWanted, seed] = ["slices", "seed"].map((name) => typed(name) || form[name].placeholder);
    const wrong = Object.entries({ slices: slicesWanted, seed }).find(([, text]) => !/^\d{1,15}$/.test(text));
    if (wrong) return showProblem(form, { key: wrong[0], detail: "give a whole number" });
    // The address then gives the same game again, as for a lecture.
    history.replaceState(null, "", `?${new URLSearchParams([...new FormData(form), ["other", typed("other")], ["moves", moves.join()]].filter(([, value]) => value))}`);
    ask(moves, 0, {
      opponent: chosen.value || typed("other") || byId("other").placeholder,
      upload: chosen.dataset.upload,
      "opponent-starts": !!form.starts.value,
      cake: typed("cake") || null,
      slices: Number(slicesWanted),
      values: typed("values") || form.values.placeholder,
      shape: form.shape.value || "ring",
      goal: form.goal.value || "most",
      turns: typed("turns") || form.turns.placeholder,
      "head-start": typed("head-start") || null,
      seed: Number(seed),
    });
  };

  const take = (index) => {
    if (isBusy || !game.legal.includes(index)) return;
    const moves = [...game.moves, index];
    const isLast = moves.length === game.cake.length;
    const hasReply = !isLast && seatOf(game, moves.length) !== seat;
    draw(moves, []);
    say(hasReply ? `${game.opponent} is thinking…` : "Counting…", `You took the ${shown(game.cake[index])}.`);
    ask(moves, hasReply ? REPLY_MILLIS : 0);
  };

  byId("board").onclick = ({ target }) => take(Number(target.closest("[data-slice]")?.dataset.slice));
  byId("hint").onclick = () => {
    const best = game.best[game.moves.length];
    draw(game.moves, game.legal, best);
    byId("remark").textContent = `Perfect play takes the outlined ${shown(game.cake[best])}.`;
  };
  byId("undo").onclick = () => ask(game.moves.slice(0, lastOwnMove(game, seat)));
  byId("again").onclick = () => begin();
  byId("fresh").onclick = () => {
    [form.seed.value, form.cake.value] = [1 + Math.floor(Math.random() * 1e6), ""];
    begin();
  };
  addEventListener("keydown", (event) => {
    if (event.target.closest("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = Number(event.target.dataset.slice);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && game?.legal.length) slices[game.legal.at((game.legal.indexOf(focused) + step) % game.legal.length)].focus();
    else if (["Enter", " "].includes(event.key) && focused >= 0) take(focused);
    else return byId({ h: "hint", u: "undo", n: "fresh" }[event.key])?.click();
    event.preventDefault();
  });
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = async ({ target }) => {
    try {
      const file = target === form.bot && target.files[0] && (await upload(target.files[0]));
      if (file) form.opponent.prepend(element("option", { value: file.upload, "data-upload": file.upload }, `${file.name}: your bot`));
      if (file) form.opponent.selectedIndex = 0;
      begin();
    } catch (problem) {
      showProblem(form, problem, "bot");
    }
  };
  for (const [name, value] of new URLSearchParams(location.search)) {
    const control = form.elements.namedItem(name);
    if (control && control.type !== "file") control.value = value;
  }
  if (form.opponent.selectedIndex < 0) form.opponent.selectedIndex = 0;
  if (byId("other").value) form.opponent.value = "";
  begin(new URLSearchParams(location.search).get("moves")?.match(/\d+/g)?.map(Number));
}

if (byId("play")) offerPlay(byId("rules"));

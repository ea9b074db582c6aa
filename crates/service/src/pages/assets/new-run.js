// The form for a new run: presets, uploads, and an estimate that follows what is typed.

const TYPING_MILLIS = 400;

function roughly(seconds) {
  if (seconds < 1) return "under a second";
  const [unit, size] = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  return `about ${Math.round(seconds / size).toLocaleString("en-US", { style: "unit", unit, unitDisplay: "long" })}`;
}

function offerNewRun(form) {
  const presets = [...document.querySelectorAll("[data-preset]")];
  const counted = (count, noun) => `${shown(count)} ${noun}${count === 1 ? "" : "s"}`;
  const isDuel = () => form.kind.value === "duel";
  const hasCakes = () => !!cakes && !form.cakes.closest("[hidden]");
  const items = (text) => (text ?? "").split(",").map((item) => item.trim()).filter(Boolean);
  let bots = [];
  let cakes = null;
  // An estimate is dropped if the form has been edited since it was asked for.
  let edits = 0;
  let idempotencyKey = null;

  const request = () => {
    const typed = [...new FormData(form)].filter(([name, value]) => value.trim() && !byId(name).closest("[hidden]"));
    const { kind, a, b, elo1, subject, against, seat, measure, param, objective, target, ...keys } = Object.fromEntries(typed);
    if (isDuel()) keys.duel = { a: a ?? form.a.placeholder, b: b ?? form.b.placeholder };
    if (isDuel() && elo1) keys.duel.elo1 = Number(elo1.replace(",", "."));
    if (Number.isNaN(keys.duel?.elo1)) throw { key: "elo1", detail: "give a number, such as 5" };
    const players = { a: subject ?? form.subject.placeholder, against: against ?? form.against.placeholder };
    if (kind === "worst") keys.worst = { ...players, seat, by: measure };
    if (kind === "tune") keys.tune = { a: players.a, against: items(players.against), param: items(param), by: objective, target: items(target).map(Number) };
    if (keys.tune?.target.some(Number.isNaN)) throw { key: "target", detail: "give numbers, such as 0.35, 0.5" };
    if (hasCakes()) keys["cakes-upload"] = { upload: cakes.upload };
    return { ...keys, bots: bots.map(({ upload }) => ({ upload })) };
  };

  const refuse = (problem) => {
    const names = (name) => !form[name].closest("[hidden]") && items(form[name].value).includes(problem.player);
    const seat = ["a", "b", "subject", "against"].find(names);
    // The advice about a file of cakes names options as JSON. Here they are the fields below the file.
    const asField = (_, key, value) => `“${form[key].labels[0].textContent}” = ${value}`;
    const advice = problem.key === "cakes" ? (problem.advice ?? "").replace(/"(layout|columns|rows|encoding)": "([^"]*)"/g, asField) : "";
    const field = showProblem(form, { ...problem, detail: problem.detail + advice }, seat || { first: "strategies", second: "strategies", elo0: "elo1" }[problem.key] || problem.key);
    byId("estimate").textContent = field ? `Look at “${field.querySelector("label").textContent}”.` : "";
    byId("as-command").hidden = true;
    return field;
  };

  const estimate = async (delay) => {
    const edit = ++edits;
    idempotencyKey = null;
    for (const part of form.querySelectorAll("[data-kind]")) part.hidden = !part.dataset.kind.split(" ").includes(form.kind.value);
    for (const name of ["slices", "values", "games", "precision"]) form[name].disabled = hasCakes();
    byId("file-options").hidden = !hasCakes();
    byId("estimate").textContent = "Estimating…";
    await pause(delay);
    if (edit !== edits) return;
    try {
      const asked = request();
      const plan = await call("POST", `${API}/estimates`, asked);
      if (edit !== edits) return;
      showProblem(form);
      const games = `${counted(plan.cells.length, "cell")}, ${asked.duel || asked.precision ? "at most " : ""}${counted(plan.games, "game")}`;
      const size = asked.worst ? counted(plan.games, "chain") : games;
      const time = plan.is_lower_bound ? "A single game takes seconds, so it may take long" : `It should take ${roughly(plan.estimated_seconds)}`;
      byId("estimate").replaceChildren(element("b", {}, size), `${time} on ${counted(plan.threads, "thread")}, if nothing else is running.`);
      byId("as-command").hidden = !plan.command;
      const label = asked.label ? [`--label=${asked.label}`] : [];
      const sharing = { true: ["--share"], false: ["--private"] }[asked.share] ?? [];
      byId("command").textContent = `${plan.command} ${shellCommand([...label, ...sharing, "--server", form.dataset.server])}`;
    } catch (problem) {
      if (edit === edits) refuse(problem);
    }
  };

  const choosePreset = (chosen) => {
    for (const preset of presets) preset.setAttribute("aria-pressed", preset === chosen);
    if (!chosen) return;
    form.reset();
    bots = [];
    cakes = null;
    for (const [name, value] of Object.entries(JSON.parse(chosen.dataset.preset))) form[name].value = value;
    estimate(0);
  };

  const takeFiles = (input, take) => async () => {
    byId("estimate").textContent = "Uploading…";
    byId("start").disabled = true;
    try {
      take(await Promise.all([...input.files].map(upload)));
      estimate(0);
    } catch (problem) {
      input.value = "";
      take([]);
      refuse({ ...problem, key: input.id });
    }
    byId("start").disabled = false;
  };

  form.bots.onchange = takeFiles(form.bots, (files) => {
    const kept = items(form.strategies.value).filter((name) => ![...bots, ...files].some(({ bot }) => bot === name));
    const stranger = files.find(({ bot }) => !bot);
    if (stranger) throw { detail: `${stranger.name} is no source file, zip or module` };
    bots = files;
    form.strategies.value = [...kept, ...bots.map(({ bot }) => bot)].join(", ");
    if (bots.length) form.a.value = form.subject.value = bots[0].bot;
  });
  form.cakes.onchange = takeFiles(form.cakes, (files) => ([cakes] = files));
  form.oninput = ({ target }) => {
    if (target.name !== "label") choosePreset(null);
    if (target.type !== "file") estimate(TYPING_MILLIS);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    edits++;
    // The key is kept until the next edit, so that trying again after a lost answer makes no second run.
    idempotencyKey ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
    try {
      location.assign((await call("POST", `${API}/runs`, request(), { "Idempotency-Key": idempotencyKey })).page);
    } catch (problem) {
      refuse(problem)?.querySelector("input, select").focus();
    }
  };
  for (const preset of presets) preset.onclick = () => choosePreset(preset);
  // A page that the browser kept must not repeat its run.
  addEventListener("pageshow", () => (idempotencyKey = null));
  choosePreset(presets[0]);
}

if (byId("new-run")) offerNewRun(byId("new-run"));

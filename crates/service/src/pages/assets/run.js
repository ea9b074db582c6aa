// A run's page: its progress comes as events, and its report is fetched again as games arrive.

const REPORT_MILLIS = 2000;
const MOST_DRAWN_SLICES = 400;

function followRun(id) {
  let events = null;
  let shownReport = { games: -1, at: 0 };
  const onProgress = ({ data }) => {
    const now = JSON.parse(data);
    if (now.status !== "running") {
      stop();
      return refresh();
    }
    const [bar, pace, why] = ["progress", ".pace", ".why"].map((part) => byId("run").querySelector(part));
    if (bar) {
      bar.max = now.games_planned;
      bar.value = now.games;
      pace.textContent = now.text;
    }
    const isStale = now.games !== shownReport.games || !why !== !now.waiting_for || isAway;
    if (isStale && Date.now() - shownReport.at > REPORT_MILLIS) {
      shownReport = { games: now.games, at: Date.now() };
      refresh();
    }
  };
  const stop = () => {
    events?.close();
    events = null;
  };
  // A browser has only six connections to a host, so a hidden page gives its own up.
  const update = () => {
    if (document.hidden || byId("run").dataset.status !== "running") return stop();
    if (events) return;
    events = new EventSource(`${API}/runs/${id}/events`);
    events.addEventListener("progress", onProgress);
    events.onerror = async () => {
      stop();
      await pause(REPORT_MILLIS);
      await refresh();
      update();
    };
  };
  addEventListener("refreshed", update);
  document.addEventListener("visibilitychange", update);
  update();
}

function offerGames(id) {
  const form = byId("game-form");
  let asked = 0;
  const show = async () => {
    const query = [...new FormData(form)].filter(([, value]) => value);
    const turn = ++asked;
    const game = await call("GET", `${API}/runs/${id}/replay?${new URLSearchParams(query)}`).catch((problem) => problem);
    if (turn !== asked) return;
    byId("game-error").textContent = game.detail ? sentence(game.detail) : "";
    byId("viewer").hidden = !!game.detail;
    if (game.detail) return;
    const flags = Object.entries({ ...Object.fromEntries(query), game: game.game });
    const replay = shellCommand(["coordinator", "replay", id, ...flags.flatMap(([key, value]) => [`--${key}`, value]), "--server", location.origin]);
    showGame([{ ...game, replay, played: game.cake.length <= MOST_DRAWN_SLICES && game }]);
  };
  form.onchange = show;
  form.onsubmit = (event) => {
    event.preventDefault();
    show();
  };
  // Before the end, the pair may have no game yet.
  const begin = () => !asked && byId("run").dataset.status === "complete" && form.dataset.small && show();
  addEventListener("refreshed", begin);
  begin();
}

if (byId("run")) {
  document.querySelectorAll("figure").forEach(offerToSave);
  followRun(byId("run").dataset.run);
  if (byId("game-form")) offerGames(byId("run").dataset.run);
}

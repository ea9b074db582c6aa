// Times a `choose` function on recorded games. `mod.rs` has the protocol.
// The turns are made before the clock starts, so that only the calls of `choose` are timed.
"use strict";

// A bot may replace these.
const { cpuUsage, hrtime } = process;

// The CPU clock counts whole microseconds, and the threads that compile. The wall clock counts
// whatever else has the CPU. So the lesser of the two is taken.
async function timed(play, parts) {
  const cpuBefore = cpuUsage();
  const before = hrtime.bigint();
  // `play` returns a promise only if the bot does.
  for (let waiting; (waiting = play(parts)); ) await waiting;
  const wall = Number(hrtime.bigint() - before);
  const { user, system } = cpuUsage(cpuBefore);
  return Math.min(wall, 1000 * (user + system + 1));
}

// Returns a function that plays parts of games, and takes each off its list. A part has some `turns`
// of one game, of which `played` are over. Our own work on each turn counts as the bot's, so it is kept small.
function playerOf(choose, enter) {
  return (parts) => {
    for (let part; (part = parts.at(-1)); parts.pop()) {
      const { game, turns } = part;
      enter(game);
      let notes = game.notes;
      for (let at = part.played; at < turns.length; at++) {
        const turn = turns[at];
        if (turn.notes !== notes) turn.notes = notes;
        const chosen = choose(turn);
        if (typeof chosen === "object" && chosen instanceof Promise) {
          part.played = at + 1;
          return chosen.then(() => (game.notes = turn.notes));
        }
        notes = turn.notes;
      }
      // A game's notes must not outlive it.
      game.notes = part.isLast ? undefined : notes;
    }
  };
}

// Returns a function that answers a replay, given its games and the words that follow them.
// `enter` is told whose turn it is, and `turnOf` makes a turn.
function replayerOf(choose, enter, turnOf) {
  const play = playerOf(choose, enter);
  return async (games, words, stretch) => {
    let reading = Infinity;
    for (let count = 0; count < 16; count++) reading = Math.min(reading, await timed(play, []));
    let total = 0;
    let slowest = 0;
    const parts = [];
    let steps = 0;
    const playSteps = async () => {
      const nanos = Math.max((await timed(play, parts.reverse())) - reading, 0);
      total += nanos;
      slowest = Math.max(slowest, nanos);
      steps = 0;
    };
    let at = 0;
    const lead = words[at++];
    for (const [place, game] of games.entries()) {
      const moves = words.subarray(at, (at += game.cake.length));
      for (let left = words[at++]; left > 0; left--, at += 3) {
        while (game.moves.length < words[at]) game.moves.push(moves[game.moves.length]);
        if (parts.at(-1)?.game !== game) parts.push({ game, turns: [], played: 0, isLast: false });
        parts.at(-1).turns.push(turnOf(game, words[at + 1], words[at + 2]));
        parts.at(-1).isLast = left === 1;
        if (++steps === stretch) await playSteps();
      }
      if (steps > 0 && (place === lead - 1 || place === games.length - 1)) await playSteps();
      if (place === lead - 1) total = slowest = 0;
    }
    return [total, slowest];
  };
}

module.exports = { replayerOf };

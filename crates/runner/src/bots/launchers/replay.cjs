// Times a `choose` function on recorded games. `mod.rs` has the protocol.
// The turns are made before the clock starts, so that only the calls of `choose` are timed.
"use strict";

// A bot may replace these.
const { cpuUsage, hrtime } = process;

// The CPU clock counts whole microseconds, and the threads that compile. The wall clock counts
// whatever else has the CPU. So the lesser of the two is taken.
async function timed(play, steps) {
  const cpuBefore = cpuUsage();
  const before = hrtime.bigint();
  // `play` returns a promise only if the bot does.
  for (let at = 0; (at = play(steps, at)) !== steps.length; ) at = await at;
  const wall = Number(hrtime.bigint() - before);
  const { user, system } = cpuUsage(cpuBefore);
  return Math.min(wall, 1000 * (user + system + 1));
}

// Returns a function that plays steps from a place on, and gives the place that it has reached.
function playerOf(choose, enter) {
  const leave = ({ game, turn, isLast }) => {
    game.notes = isLast ? undefined : turn.notes;
  };
  return (steps, from) => {
    for (let at = from; at < steps.length; at++) {
      const step = steps[at];
      // A game's notes must not outlive it.
      steps[at] = undefined;
      enter(step.game);
      step.turn.notes = step.game.notes;
      const chosen = choose(step.turn);
      if (chosen instanceof Promise) return chosen.then(() => (leave(step), at + 1));
      leave(step);
    }
    return steps.length;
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
    let steps = [];
    const playSteps = async () => {
      const nanos = Math.max((await timed(play, steps)) - reading, 0);
      total += nanos;
      slowest = Math.max(slowest, nanos);
      steps = [];
    };
    let at = 0;
    const lead = words[at++];
    for (const [place, game] of games.entries()) {
      const moves = words.subarray(at, (at += game.cake.length));
      for (let left = words[at++]; left > 0; left--, at += 3) {
        while (game.moves.length < words[at]) game.moves.push(moves[game.moves.length]);
        steps.push({ game, turn: turnOf(game, words[at + 1], words[at + 2]), isLast: left === 1 });
        if (steps.length === stretch) await playSteps();
      }
      if (steps.length > 0 && (place === lead - 1 || place === games.length - 1)) await playSteps();
      if (place === lead - 1) total = slowest = 0;
    }
    return [total, slowest];
  };
}

module.exports = { replayerOf };

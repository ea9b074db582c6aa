// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

// Returns the index of the slice to take: one of `turn.legal`.
//
//   turn.cake    the value of every slice, taken or not
//   turn.shape   "ring" or "row"
//   turn.moves   the indexes taken so far, by both players in turn
//   turn.legal   any index to open a ring; otherwise the left end and the right end
//   turn.game    the game's number
//   turn.seed    seed your random numbers with this, and your games can be repeated
//   turn.params  an object of the bot's parameters
//   turn.notes   an object that lasts for this game
//
// Many games are played at once, so remember things in `turn.notes`, not in global variables.
// `coordinator play` shows what you print with `console.log`.
function choose(turn) {
  let best = turn.legal[0];
  for (const index of turn.legal) {
    if (turn.cake[index] > turn.cake[best]) best = index;
  }
  return best;
}

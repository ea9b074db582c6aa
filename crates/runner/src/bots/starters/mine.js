// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

// Returns the index of the slice to take, which must be one of `turn.legal`.
// `turn.cake` has every slice's value, and `turn.moves` the indexes that both players have taken.
// A turn also has `shape`, `game`, `seed`, `params` and `notes`.
// Under other rules, read `goal`, `turns`, `head_start`, `mine` and `first_turn`.
function choose(turn) {
  let best = turn.legal[0];
  for (const index of turn.legal) {
    if (turn.cake[index] > turn.cake[best]) best = index;
  }
  return best;
}

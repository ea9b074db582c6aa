let cake;

function choose(turn) {
  if (turn.moves.length < 2) cake = turn.cake;
  return turn.legal.reduce((best, index) => (cake[index] > cake[best] ? index : best));
}

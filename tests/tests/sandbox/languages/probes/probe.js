function choose(turn) {
  turn.notes.calls = (turn.notes.calls ?? 0) + 1;
  const numbers = [turn.game, turn.seed % 1009, turn.shape === "ring", turn.notes.calls];
  numbers.push((turn.params.edge ?? 0) * 4, turn.params.ed ?? 7);
  numbers.push(turn.goal.length, turn.goal === "least", turn.head_start, turn.first_turn);
  numbers.push(...Buffer.from(turn.turns), ...turn.mine, ...turn.cake, ...turn.moves, ...turn.legal);
  const mixed = numbers.reduce((mixed, number) => (((mixed * 31 + number) % 1009) + 1009) % 1009, 0);
  return turn.legal[mixed % turn.legal.length];
}

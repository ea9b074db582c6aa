const DEPTH = 1;

// The margin of whoever is to move between these two ends, over the next `depth` moves.
function margin(cake, left, right, depth) {
  if (depth === 0) return 0;
  if (left === right) return cake[left];
  return Math.max(byLeft(cake, left, right, depth - 1), byRight(cake, left, right, depth - 1));
}

function byLeft(cake, left, right, depth) {
  return cake[left] - margin(cake, left + 1 === cake.length ? 0 : left + 1, right, depth);
}

function byRight(cake, left, right, depth) {
  return cake[right] - margin(cake, left, (right === 0 ? cake.length : right) - 1, depth);
}

function choose({ cake, legal }) {
  const left = legal[0];
  const right = legal[legal.length - 1];
  return byLeft(cake, left, right, DEPTH) >= byRight(cake, left, right, DEPTH) ? left : right;
}

module.exports = { choose };

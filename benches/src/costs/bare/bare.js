// The bare loop of JavaScript. `mod.rs` says what it reads and prints.
const fs = require("node:fs");
const { choose } = require("./search.js");

function turnsOf(line) {
  const cake = JSON.parse(`[${line.replaceAll(" ", ",")}]`);
  const ends = cake.splice(cake.length / 2);
  return Array.from({ length: ends.length / 2 }, (_, at) => ({ cake, legal: ends.slice(2 * at, 2 * at + 2) }));
}

function seconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function play(turns) {
  let sum = 0;
  for (let at = 0; at < turns.length; at++) sum += choose(turns[at]);
  return sum;
}

const turns = fs.readFileSync("games.txt", "utf8").trim().split("\n").flatMap(turnsOf);
for (let began, end = seconds() + 0.5; (began = seconds()) < end; ) {
  globalThis.answer = play(turns);
  fs.writeSync(1, `${seconds() - began}\n`);
}

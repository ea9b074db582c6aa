// Plays the `choose` function of the file that its argument names. `mod.rs` has the protocol.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { Readable } = require("node:stream");
const url = require("node:url");
const vm = require("node:vm");

const NAME_BYTES = 40;
const PARAM_BYTES = NAME_BYTES + 8;
const ORDER_START = 32;
const MINE_START = ORDER_START + 72;

// Lets a file define these two names without exporting them.
const FOUND =
  '{ choose: typeof choose === "function" ? choose : undefined,' +
  ' interleaves: typeof INTERLEAVE_GAMES === "undefined" ? undefined : INTERLEAVE_GAMES }';

// Node takes a .js file for an ES module only if a package.json says so.
const hooks = (main) => `
  import { readFileSync } from "node:fs";
  export function load(url, context, next) {
    if (!/^file:.*\\.m?js$/i.test(url)) return next(url, context);
    const source = readFileSync(new URL(url), "utf8");
    const ending = url === ${JSON.stringify(main)} ? '\\n;export const __found = ${FOUND};' : "";
    if (!ending && !/^\\s*(import|export)\\b/m.test(source)) return next(url, context);
    return { format: "module", source: source + ending, shortCircuit: true };
  }`;

function botOf(found, exported, whole) {
  return {
    choose: found?.choose ?? exported?.choose ?? whole,
    interleaves: found?.interleaves ?? exported?.INTERLEAVE_GAMES,
  };
}

async function load(file) {
  const source = fs.readFileSync(file, "utf8").replace(/^\uFEFF?(#!.*)?/, "");
  const names = ["exports", "require", "module", "__filename", "__dirname"];
  let body;
  try {
    body = vm.compileFunction(`${source}\n;return ${FOUND};`, names, { filename: file });
  } catch (error) {
    // Compiled alone, it fails at a line of its own.
    if (!/\b(import|export|await)\b/.test(error.message)) vm.compileFunction(source, names, { filename: file });
    const main = url.pathToFileURL(fs.realpathSync(file)).href;
    Module.register(`data:text/javascript,${encodeURIComponent(hooks(main))}`);
    const exported = await import(main);
    return botOf(exported.__found, exported, exported.default);
  }
  const bot = { exports: {} };
  const own = body(bot.exports, Module.createRequire(file), bot, file, path.dirname(file));
  return botOf(own, bot.exports, bot.exports);
}

// Prints the stack without this file's frames or Node's, and returns a summary of one line.
function report(error) {
  const isOurs = (line) => /^\s+at /.test(line) && (line.includes(__filename) || line.includes("node:"));
  console.error(String(error?.stack ?? error).split("\n").filter((line) => !isOurs(line)).join("\n"));
  return String(error).split("\n")[0].slice(0, 200);
}

// Returns a function like Math.random. Each half of a number is a hash of the seed and a counter.
function generatorOf(seed) {
  const low = seed >>> 0;
  const high = Math.floor(seed / 2 ** 32);
  let counter = 0;
  const mix = (word) => {
    word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return word ^ (word >>> 16);
  };
  const next = () => mix(mix(mix(++counter) ^ low) ^ high) >>> 0;
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

// The game whose turn it is. Each game has its own generator, so interleaving changes no draw.
let current = { seed: 0, random: undefined };
Math.random = () => (current.random ??= generatorOf(current.seed))();

// Yields each request as 32-bit words, from its length on. The next request overwrites them.
function* requests() {
  let words = new Int32Array(1 << 14);
  let filled = 0;
  for (let count; (count = fs.readSync(0, words, filled, words.byteLength - filled)) > 0; ) {
    filled += count;
    const size = filled < 4 ? 4 : 4 + words[0];
    if (size > words.byteLength) {
      const larger = new Int32Array(size / 4);
      larger.set(words);
      words = larger;
    } else if (filled === size) {
      // A request is answered before the next comes, so nothing follows it.
      yield words.subarray(0, size / 4);
      filled = 0;
    }
  }
}

// Returns the games that begin, and the words that follow them.
function readGames(words) {
  const [, count, , , isRing, isLeast, firstMove, mineCount] = words;
  const bytes = Buffer.from(words.buffer);
  const shared = {
    shape: isRing ? "ring" : "row",
    goal: isLeast ? "least" : "most",
    turns: bytes.latin1Slice(ORDER_START, bytes.indexOf(0, ORDER_START)),
    firstMove,
  };
  const allMine = Array.from(bytes.subarray(MINE_START, MINE_START + mineCount), Boolean);
  const params = [];
  let at = (MINE_START + mineCount) / 4 + 2;
  const paramCount = words[at - 2];
  for (; params.length < paramCount; at += PARAM_BYTES / 4) {
    const name = bytes.latin1Slice(4 * at, 4 * at + NAME_BYTES).replace(/\0+$/, "");
    params.push([name, bytes.readDoubleLE(4 * at + NAME_BYTES)]);
  }
  const next = () => {
    const low = words[at++];
    const high = words[at++];
    return high === low >> 31 ? low : high * 2 ** 32 + (low >>> 0);
  };
  const games = [];
  while (games.length < count) {
    const game = next();
    const seed = next();
    const headStart = next();
    const cake = [];
    for (let left = next(); left > 0; left--) cake.push(next());
    const mine = allMine.slice(0, cake.length);
    games.push({ cake, shared, moves: [], game, seed, headStart, mine, params: Object.fromEntries(params), notes: {}, random: undefined });
  }
  return { games, rest: words.subarray(at) };
}

// The bot may change `cake`, `moves` and `legal`, which are copies. `left` is negative if all slices are legal.
function turnOf({ cake, shared, moves, game, seed, headStart, mine, params, notes }, left, right) {
  return {
    cake: cake.slice(),
    shape: shared.shape,
    moves: moves.slice(),
    legal: left < 0 ? cake.map((_, slice) => slice) : [left, right],
    game,
    seed,
    params,
    notes,
    goal: shared.goal,
    turns: shared.turns,
    head_start: headStart,
    mine,
    first_turn: moves.length === shared.firstMove,
  };
}

// Asks the bot for each turn of a request.
async function answer(choose, games, words) {
  const turns = words[2];
  const newMoves = words[3];
  const places = words.length - turns * (newMoves + 3);
  const lefts = words.length - 2 * turns;
  const answers = [];
  let nextMove = places + turns;
  for (let row = 0; row < turns; row++) {
    current = games[words[places + row]];
    for (let count = 0; count < newMoves; count++) current.moves.push(words[nextMove++]);
    const turn = turnOf(current, words[lefts + row], words[lefts + turns + row]);
    let chosen = choose(turn);
    if (chosen instanceof Promise) chosen = await chosen;
    current.notes = turn.notes;
    answers.push(typeof chosen === "bigint" ? Number(chosen) : chosen);
  }
  return answers;
}

async function serve(choose) {
  let games = [];
  let rest;
  let replay;
  for (const words of requests()) {
    if (words[1] > 0) ({ games, rest } = readGames(words));
    const isReplay = words[2] === 0;
    if (isReplay) replay ??= require("./replay.cjs").replayerOf(choose, (game) => (current = game), turnOf);
    let reply;
    try {
      reply = JSON.stringify(await (isReplay ? replay(games, rest, words[3]) : answer(choose, games, words)));
    } catch (error) {
      reply = JSON.stringify(report(error));
    }
    fs.writeSync(1, `${reply}\n`);
  }
}

async function main(file) {
  // Whatever the bot prints is debug text.
  Object.defineProperty(process, "stdout", { get: () => process.stderr });
  process.stderr._handle?.setBlocking(true);
  // It has nothing to read. Node's own stdin would take our requests, and make reading them fail.
  const nothing = Readable.from([]);
  Object.defineProperty(process, "stdin", { get: () => nothing });
  const { choose, interleaves } = await load(path.resolve(file));
  if (typeof choose !== "function") throw `${file} defines no function choose(turn) at its top level`;
  fs.writeSync(1, interleaves ? "ready choose interleaved\n" : "ready choose\n");
  await serve(choose);
}

main(process.argv[2]).catch((error) => {
  // The last line of stderr stands for the cause, so it must not be a frame.
  console.error(report(error));
  process.exit(1);
});

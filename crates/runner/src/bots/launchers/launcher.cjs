// Plays the `choose` function of the file that its argument names, many games to a line.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const url = require("node:url");
const vm = require("node:vm");

// Lets a file define `choose` without exporting it.
const FOUND = 'typeof choose === "function" ? choose : undefined';

// Node takes a .js file for an ES module only if a package.json says so.
const hooks = (main) => `
  import { readFileSync } from "node:fs";
  export function load(url, context, next) {
    if (!/^file:.*\\.m?js$/i.test(url)) return next(url, context);
    const source = readFileSync(new URL(url), "utf8");
    const ending = url === ${JSON.stringify(main)} ? '\\n;export const __choose = ${FOUND};' : "";
    if (!ending && !/^\\s*(import|export)\\b/m.test(source)) return next(url, context);
    return { format: "module", source: source + ending, shortCircuit: true };
  }`;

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
    return exported.__choose ?? exported.choose ?? exported.default;
  }
  const bot = { exports: {} };
  const own = body(bot.exports, Module.createRequire(file), bot, file, path.dirname(file));
  return own ?? bot.exports.choose ?? bot.exports;
}

// Prints the stack without this file's frames or Node's, and returns a summary.
function report(error) {
  const isOurs = (line) => /^\s+at /.test(line) && (line.includes(__filename) || line.includes("node:"));
  console.error(String(error?.stack ?? error).split("\n").filter((line) => !isOurs(line)).join("\n"));
  return String(error).slice(0, 200);
}

// A request is answered before the next comes, so a read that ends in a newline ends the line.
function* requests() {
  const buffer = Buffer.alloc(1 << 16);
  let line = "";
  for (let count; (count = fs.readSync(0, buffer)) > 0; ) {
    line += buffer.latin1Slice(0, count);
    if (buffer[count - 1] === 10) {
      yield JSON.parse(line);
      line = "";
    }
  }
}

async function serve(choose) {
  let games = [];
  for (const request of requests()) {
    if (request.games) games = request.games.map((game) => ({ params: {}, ...game, notes: {} }));
    const active = request.games ? games : request.active.map((index, place) => {
      games[index].moves.push(request.moves[place]);
      games[index].legal = request.legal[place];
      return games[index];
    });
    let reply;
    try {
      const answers = [];
      for (const game of active) {
        // Copies, which the bot may change.
        const turn = { ...game, cake: game.cake.slice(), moves: game.moves.slice() };
        let answer = choose(turn);
        if (answer instanceof Promise) answer = await answer;
        if (typeof answer === "bigint") answer = Number(answer);
        game.notes = turn.notes;
        game.moves.push(answer);
        answers.push(answer);
      }
      reply = JSON.stringify(answers);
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
  const choose = await load(path.resolve(file));
  if (typeof choose !== "function") throw `${file} defines no function choose(turn) at its top level`;
  fs.writeSync(1, "ready batch\n");
  await serve(choose);
}

main(process.argv[2]).catch((error) => {
  // The last line of stderr stands for the cause, so it must not be a frame.
  console.error(report(error));
  process.exit(1);
});

// Draws cakes, steps through games, and saves charts: for reports, and for the pages of the service.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const WIDTH = 460;
const SEAT_FILLS = ["first-area", "second-area"];
const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
// The seat that makes a move of a game: 0 for the first player, and 1 for the second.
const seatOf = ({ turns }, turn) => Number(turns[turn % turns.length] === "B");
const shown = (number) => number.toLocaleString("en-US", { maximumFractionDigits: 1 });
const brief = (number) => number.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const clipped = (name) => ([...name].length > 18 ? [...name].slice(0, 17).join("") + "…" : name);

// Text only ever enters the page as text nodes, so a name cannot become markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
const label = (x, y, classes, text) => shape("text", { x, y, class: classes }, text);
const chart = (height, title, parts) =>
  shape("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": title }, ...parts);

// A file has no style sheet, so the copy carries the styles that the page gave it.
function standalone(svg) {
  const copy = svg.cloneNode(true);
  const copies = [copy, ...copy.querySelectorAll("*")];
  const kept = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "text-anchor", "font-size", "font-weight"];
  [svg, ...svg.querySelectorAll("*")].forEach((node, index) => {
    const style = getComputedStyle(node);
    for (const name of kept) copies[index].setAttribute(name, style.getPropertyValue(name));
    copies[index].removeAttribute("class");
  });
  const { width, height } = svg.viewBox.baseVal;
  copy.prepend(shape("rect", { width, height, fill: getComputedStyle(svg.closest("section")).backgroundColor }));
  filled(copy, { width, height, "font-family": getComputedStyle(svg).fontFamily }, []);
  return new XMLSerializer().serializeToString(copy);
}

function offerToSave(figure) {
  const button = element("button", { type: "button", class: "save" }, "Save SVG");
  button.onclick = () => {
    const name = figure.querySelector("b").textContent.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
    const href = "data:image/svg+xml;charset=utf-8," + encodeURIComponent(standalone([...figure.querySelectorAll("svg")].find((svg) => svg.getClientRects().length)));
    element("a", { href, download: `${name}.svg` }).click();
  };
  figure.querySelector("figcaption").prepend(button);
  return figure;
}

function offerThemes() {
  const root = document.documentElement;
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  byId("theme").hidden = false;
  byId("theme").onclick = () => {
    isDark = !isDark;
    root.style.colorScheme = isDark ? "dark" : "light";
  };
}

// A layout says where each slice of a cake goes: its outline, the middles of its value and its index,
// and the direction in which it is pulled out. `room` is the width that a value may take.
function ringLayout(count, { width, height, outer, inner, valueRadius }) {
  const direction = (turn) => [Math.sin((2 * Math.PI * turn) / count), -Math.cos((2 * Math.PI * turn) / count)];
  const at = (turn, radius) => direction(turn).map((part, axis) => [width, height][axis] / 2 + radius * part);
  const arc = (radius, sweep, ...turns) => turns.map((turn) => `A${radius} ${radius} 0 0 ${sweep} ${at(turn, radius)}`).join("");
  const place = (i) => ({
    outline: `M${at(i, outer)}${arc(outer, 1, i + 0.5, i + 1)}L${at(i + 1, inner)}${arc(inner, 0, i + 0.5, i)}Z`,
    value: at(i + 0.5, valueRadius),
    index: at(i + 0.5, outer + 12),
    shift: direction(i + 0.5).map((part) => (count > 1 ? part : 0)),
  });
  return { place, room: Math.min(0.6 * (outer - inner), (2 * Math.PI * valueRadius) / count), height };
}

function rowLayout(count, { width, mostAcross, widest, tall, gap }) {
  const across = Math.min(count, mostAcross);
  const side = Math.min(widest, (width - 8) / across);
  const place = (i) => {
    const [x, y] = [(width - side * across) / 2 + side * (i % across), 20 + (tall + gap) * Math.floor(i / across)];
    return { outline: `M${x} ${y}h${side}v${tall}h${-side}Z`, value: [x + side / 2, y + tall / 2], index: [x + side / 2, y - 9], shift: [0, 0.5] };
  };
  return { place, room: side, height: 20 + (tall + gap) * Math.ceil(count / across) };
}

// Returns a group for each slice, which holds its outline and then its value. All values are of one size
// between `smallest` and `largest`, and a value that does not fit at that size is left out.
function drawSlices(cake, layout, { smallest, largest }) {
  const texts = cake.map((value) => (Math.abs(value) < 1e4 ? String(value) : brief(value)));
  const fitting = texts.map((text) => (1.35 * layout.room) / Math.max(2, text.length));
  const size = Math.max(smallest, Math.min(largest, ...fitting));
  return texts.map((text, index) => {
    const { outline, value } = layout.place(index);
    const number = label(value[0], value[1] + 0.35 * size, "middle", text);
    number.style.fontSize = `${size}px`;
    return shape("g", {}, shape("path", { d: outline }), ...(fitting[index] < size ? [] : [number]));
  });
}

function drawCake(game, names, made) {
  const { shape: form, cake, moves } = game;
  const isRing = form === "ring";
  const layout = isRing
    ? ringLayout(cake.length, { width: WIDTH, height: 440, outer: 198, inner: 112, valueRadius: 172 })
    : rowLayout(cake.length, { width: WIDTH, mostAcross: cake.length > 120 ? 20 : 12, widest: WIDTH, tall: 38, gap: 22 });
  // The totals stand within a ring, and below a row.
  const [totalsTop, height] = isRing ? [190, layout.height] : [layout.height + 16, layout.height + 90];
  const taken = moves.slice(0, made);
  const parts = drawSlices(cake, layout, { smallest: 11, largest: 13 });
  parts.forEach((slice, index) => {
    const turn = taken.indexOf(index);
    const [x, y] = layout.place(index).index;
    slice.firstChild.setAttribute("class", `slice ${turn < 0 ? "well" : SEAT_FILLS[seatOf(game, turn)]}`);
    if (layout.room >= 16) slice.append(label(x, y + 4, "tiny muted middle", String(index)));
  });
  if (made) parts.push(shape("path", { d: layout.place(moves[made - 1]).outline, class: "outlined" }));
  names.forEach((name, seat) => {
    const total = sum(taken.filter((_, turn) => seatOf(game, turn) === seat).map((index) => cake[index]));
    const y = totalsTop + 50 * seat;
    parts.push(
      label(WIDTH / 2, y, "big middle total", shown(total)),
      shape("text", { x: WIDTH / 2, y: y + 19, class: "middle" }, shape("tspan", { class: SEAT_FILLS[seat] }, "■ "), `${["1st", "2nd"][seat]}: ${clipped(name)}`),
    );
  });
  return chart(height, `The cake after ${made} moves`, parts);
}

function drawLosses(game, made) {
  const { losses } = game;
  const [most, width] = [Math.max(0, ...losses), (WIDTH - 4) / losses.length];
  const bars = losses.map((loss, turn) => {
    const height = Math.max(2, (90 * loss) / Math.max(1, most));
    const box = { x: 2 + turn * width, y: 112 - height, width: width * 0.85, height };
    return [SEAT_FILLS[seatOf(game, turn)], ...(turn === made - 1 ? ["outlined"] : [])].map((style) => shape("rect", { ...box, class: style }));
  });
  return chart(132, "Points given away by each move", [
    ...bars.flat(),
    label(2, 13, "small muted", most ? `at most ${shown(most)}` : "every move was perfect"),
    label(2, 128, "small muted", "move 1"),
    label(WIDTH - 2, 128, "small muted end", `move ${losses.length}`),
  ]);
}

function commentary(game, names, made) {
  const { cake, moves, losses, forfeit, margin } = game;
  if (!moves.length) return `${names[0]} forfeits before its first move: ${forfeit.reason}.`;
  if (!made) return `${names[0]} is to move. Step with the buttons, or with the slider and the arrow keys.`;
  const [index, loss] = [moves[made - 1], losses[made - 1]];
  const judgement = loss ? `That gives away ${shown(loss)} against perfect play.` : "No move was better.";
  const move = `Move ${made}: ${names[seatOf(game, made - 1)]} takes slice ${index}, worth ${shown(cake[index])}. ${judgement}`;
  if (made < moves.length) return move;
  if (forfeit) return `${move} Then the ${forfeit.seat} player forfeits: ${forfeit.reason}.`;
  return `${move} ${margin ? `The ${margin > 0 ? "first" : "second"} player wins by ${shown(Math.abs(margin))}.` : "It is a draw."}`;
}

function showGame([game]) {
  const { played, first, second } = game;
  byId("replay").textContent = game.replay;
  byId("replay").hidden = !game.replay;
  byId("game").hidden = !played;
  byId("undrawn").hidden = !!played;
  if (!played) return;
  const [slider, last] = [byId("step"), played.moves.length];
  const go = (made) => {
    slider.value = made;
    byId("cake").replaceChildren(drawCake(played, [first, second], made));
    byId("losses").replaceChildren(drawLosses(played, made));
    byId("commentary").textContent = commentary(played, [first, second], made);
    byId("to-start").disabled = byId("back").disabled = made === 0;
    byId("to-end").disabled = byId("next").disabled = made === last;
  };
  byId("game-caption").textContent = `Game ${game.game}. The small numbers name the slices.`;
  byId("to-start").onclick = () => go(0);
  byId("back").onclick = () => go(slider.valueAsNumber - 1);
  byId("next").onclick = () => go(slider.valueAsNumber + 1);
  byId("to-end").onclick = () => go(last);
  byId("to-costliest").onclick = () => go(1 + played.losses.indexOf(Math.max(...played.losses)));
  slider.oninput = () => go(slider.valueAsNumber);
  slider.max = last;
  go(0);
}

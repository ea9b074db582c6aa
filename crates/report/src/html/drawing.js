// Draws cakes, steps through games, and saves charts: for reports, and for the pages of the service.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const WIDTH = 460;
const SEAT_FILLS = ["first-area", "second-area"];
const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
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

// Where each slice goes: its outline, the place of its value and the place of its index.
function ringLayout(count) {
  const at = (turn, radius) => {
    const angle = (2 * Math.PI * turn) / count;
    return [WIDTH / 2 + radius * Math.sin(angle), 220 - radius * Math.cos(angle)];
  };
  const arc = (radius, sweep, ...turns) => turns.map((turn) => `A${radius} ${radius} 0 0 ${sweep} ${at(turn, radius)}`).join("");
  const place = (i) => ({
    outline: `M${at(i, 198)}${arc(198, 1, i + 0.5, i + 1)}L${at(i + 1, 112)}${arc(112, 0, i + 0.5, i)}Z`,
    value: at(i + 0.5, 172),
    index: at(i + 0.5, 210),
  });
  return { place, room: Math.min(50, 1080 / count), totals: 190, height: 440 };
}

function rowLayout(count) {
  const across = Math.min(count, count > 120 ? 20 : 12);
  const side = (WIDTH - 4) / across;
  const place = (i) => {
    const [x, y] = [2 + side * (i % across), 20 + 60 * Math.floor(i / across)];
    return { outline: `M${x} ${y}h${side}v38h${-side}Z`, value: [x + side / 2, y + 19], index: [x + side / 2, y - 9] };
  };
  const bottom = 60 * Math.ceil(count / across);
  return { place, room: side, totals: bottom + 36, height: bottom + 110 };
}

function drawCake({ shape: form, cake, moves }, names, made) {
  const layout = (form === "ring" ? ringLayout : rowLayout)(cake.length);
  const taken = moves.slice(0, made);
  const parts = cake.flatMap((value, index) => {
    const { outline, ...at } = layout.place(index);
    const turn = taken.indexOf(index);
    const fill = turn < 0 ? "well" : SEAT_FILLS[turn % 2];
    const slice = shape("path", { d: outline, class: `slice ${fill}` });
    const text = Math.abs(value) < 1e4 ? String(value) : brief(value);
    if (layout.room < 16) return [slice];
    const parts = [slice, label(at.index[0], at.index[1] + 4, "tiny muted middle", String(index))];
    if (7 * text.length > layout.room) return parts;
    return [...parts, label(at.value[0], at.value[1] + 4, 9 * text.length > layout.room ? "middle small" : "middle", text)];
  });
  if (made) parts.push(shape("path", { d: layout.place(moves[made - 1]).outline, class: "outlined" }));
  names.forEach((name, seat) => {
    const total = sum(taken.filter((_, turn) => turn % 2 === seat).map((index) => cake[index]));
    const y = layout.totals + 50 * seat;
    parts.push(
      label(WIDTH / 2, y, "big middle total", shown(total)),
      shape("text", { x: WIDTH / 2, y: y + 19, class: "middle" }, shape("tspan", { class: SEAT_FILLS[seat] }, "■ "), `${["1st", "2nd"][seat]}: ${clipped(name)}`),
    );
  });
  return chart(layout.height, `The cake after ${made} moves`, parts);
}

function drawLosses({ losses }, made) {
  const [most, width] = [Math.max(0, ...losses), (WIDTH - 4) / losses.length];
  const bars = losses.map((loss, turn) => {
    const height = Math.max(2, (90 * loss) / Math.max(1, most));
    const box = { x: 2 + turn * width, y: 112 - height, width: width * 0.85, height };
    return [SEAT_FILLS[turn % 2], ...(turn === made - 1 ? ["outlined"] : [])].map((style) => shape("rect", { ...box, class: style }));
  });
  return chart(132, "Points given away by each move", [
    ...bars.flat(),
    label(2, 13, "small muted", most ? `at most ${shown(most)}` : "every move was perfect"),
    label(2, 128, "small muted", "move 1"),
    label(WIDTH - 2, 128, "small muted end", `move ${losses.length}`),
  ]);
}

function commentary({ cake, moves, losses, forfeit }, names, made) {
  if (!moves.length) return `${names[0]} forfeits before its first move: ${forfeit.reason}.`;
  if (!made) return `${names[0]} is to move. Step with the buttons, or with the slider and the arrow keys.`;
  const [index, loss] = [moves[made - 1], losses[made - 1]];
  const judgement = loss ? `That gives away ${shown(loss)} against perfect play.` : "No move was better.";
  const move = `Move ${made}: ${names[(made - 1) % 2]} takes slice ${index}, worth ${shown(cake[index])}. ${judgement}`;
  if (made < moves.length) return move;
  if (forfeit) return `${move} Then the ${forfeit.seat} player forfeits: ${forfeit.reason}.`;
  const margin = sum(moves.map((slice, turn) => (turn % 2 ? -cake[slice] : cake[slice])));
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

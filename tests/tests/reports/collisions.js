// The labels of a chart that overlap each other, or leave it.
function collisions(svg) {
  const frame = svg.getBoundingClientRect();
  const slack = (2 * frame.width) / svg.viewBox.baseVal.width;
  const labels = [...svg.querySelectorAll("text")].map((node) => [node.textContent, node.getBoundingClientRect()]);
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const leaves = (box) =>
    box.left < frame.left - slack || box.right > frame.right + slack || box.top < frame.top - slack || box.bottom > frame.bottom + slack;
  const chart = svg.getAttribute("aria-label") ?? svg.querySelector("title").textContent;
  return labels.flatMap(([text, box], index) => [
    ...(leaves(box) ? [`${chart}: ${text} leaves it`] : []),
    ...labels.slice(0, index).filter(([, other]) => overlap(box, other)).map(([other]) => `${chart}: ${text} hits ${other}`),
  ]);
}

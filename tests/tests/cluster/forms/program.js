console.log("ready");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { cake, legal } = JSON.parse(line);
  console.log(String(legal.reduce((best, index) => (cake[index] > cake[best] ? index : best))));
});

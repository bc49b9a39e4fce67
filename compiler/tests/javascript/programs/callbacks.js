// Of a test's result only the truth matters, and of the result of `forEach`'s callback nothing.
const nodes = [{ a: 1 }, null, { a: 0 }];
console.log(nodes.filter((node) => node && node.a > 0).length);
console.log(nodes.filter((node) => node).length);
console.log(nodes.findIndex((node) => !node || node.a));
console.log([1, 2, 3].filter((n) => n % 2 && n > 1)[0]);
console.log([1, 2].every((n) => (n > 1 ? n : true)) ? 1 : 0);
console.log([1, 2, 3].filter((n) => { if (n > 1) return true; }).length);
console.log([2, 3].filter(function count(n) { return n && count(n - 1) + 1; }).length);

const kept = [];
[1, 2].forEach((n) => n > 1 && kept.push(n));
[3, 4, 5].forEach((n) => {
  if (n === 3) return;
  if (n === 4) return kept.push(n);
  console.log(n);
});
console.log(kept.length);

// A function may end without a value, if nothing uses its result.
const paths = [];
function extend(path) {
  if (path.length === 2) return paths.push(path);
  for (const turn of [0, 1]) extend([...path, turn]);
}
function start() {
  return extend([]);
}
start();
[[1]].forEach((path) => extend(path));
console.log(paths.length);

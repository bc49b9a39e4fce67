const show = (items) => { for (const item of items) console.log(item); };

const squares = new Map([[3, 9], [-1, 1]]);
squares.set(0, 0).set(3, 10);
console.log(squares.size, squares.get(3), squares.get(0) ?? -1, squares.get(4), squares.has(-1), squares.has(1));
console.log(squares.delete(3), squares.delete(3), squares.set(3, 11).size);
for (const [key, value] of squares) console.log(key, value);
for (const entry of squares.entries()) console.log(entry[0], entry.length);
show([...squares.keys(), ...squares.values()]);
squares.forEach((value, key, all) => console.log(key, value, all.size));
show([...new Map(squares)].sort((a, b) => b[1] - a[1]).map(([key]) => key));

// An iteration sees what is added, and not what is deleted.
const reached = new Set([1]);
for (const n of reached) {
  if (n < 9) reached.add(n * 2).add(n * 3);
  reached.delete(n + 1);
}
show([...reached]);
show(Array.from(reached, (n, index) => { if (index === 0) reached.clear(); if (index < 3) reached.add(n + 50); return n; }));
console.log(new Set([4, 4, 2]).size, Math.max(...new Set(squares.values())), new Set(reached).has(51));
for (const [key, value] of new Set([7]).entries()) console.log(key, value);

// Growing, and many deletions.
const large = new Map();
for (let n = -500; n < 1500; n++) large.set(n * 256, { n });
for (let n = -500; n < 1490; n++) large.delete(n * 256);
for (let n = 0; n < 50; n++) { large.set(n, { n }); large.delete(n - 1); }
large.set(-2147483648, { n: 1 }).set(2147483647, { n: 2 });
console.log(large.size, large.get(1499 * 256).n, large.get(256)?.n, large.get(-2147483648).n);
show([...large.keys()]);

const groups = new Map();
const group = (map, key, item) => { if (!map.has(key)) map.set(key, []); map.get(key).push(item); };
[5, 6, 8].forEach((n) => group(groups, n % 3, n));
for (const [key, items] of groups) console.log(key, items.length);
const sizeOf = (collection) => collection.size;
console.log(sizeOf(groups), sizeOf(reached));
for (const index of [7, 8].keys()) console.log(index);
show([...[7, 8].entries()].map(([index, item]) => index * item));

// A method that uses `this`, or a frozen field, does not affect other objects with a field of its name.
const queue = { items: [1], size() { return this.items.length; } };
const board = { size: 5 };
const sizeOf = ({ size }) => size;
console.log(queue.size() + board.size + sizeOf({ ...board }));

const Limits = Object.freeze({ lives: 3 });
const hero = { lives: Limits.lives };
hero.lives--;
console.log(hero.lives * 10 + Limits.lives);

// Testing a method, or keeping it in its place, does not take it from its object.
queue.size ||= null;
if (queue.size && queue.size !== null) console.log(queue.size());

const outer = { make() { return { n: 4, get() { return this.n; } }; } };
const { make } = outer;
console.log(make().get());

// An object may have an `entries` method of its own.
const table = { rows: [[7, 8]], entries() { return this.rows; } };
const logEntries = (source) => {
  for (const [key, value] of source.entries()) console.log(key * value);
};
logEntries(table);
for (const [index, row] of table.rows.entries()) console.log(index + row[1]);

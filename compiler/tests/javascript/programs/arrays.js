function show(items) {
  console.log(items.reduce((hash, item) => (hash * 31 + item) % 1000003, items.length) | 0);
}

const items = [];
for (let i = 0; i < 300; i++) items[i] = (i * i) % 17;
show(items);
const alias = items;
alias.length = 9;
console.log(items.pop() + items.shift() + items.push(4, 5) + items.unshift(6, 7) + items.at(-1));
show(items);

for (const start of [-20, -2, 0, 3, 20]) {
  show(items.slice(start));
  console.log(items.indexOf(4, start));
  for (const end of [-20, -1, 2, 20]) {
    show(items.slice(start, end));
    show([...items].fill(1, start, end));
    const spliced = items.slice();
    show(spliced.splice(start, end, 8, 9));
    show(spliced);
  }
}
show(items.concat([1], items));
show(items.toReversed());
show(items.reverse());
show(items.map((item, index, all) => item + index + all.length));
show(items.filter((item) => item % 2));
show(items.flatMap((item) => [item, -item]));
show([[1, 2], [], [3]].flat());
console.log(items.lastIndexOf(4) + items.findIndex((item) => item > 10) + items.find((item) => item > 5));
console.log(items.includes(9) + items.some((item) => item > 99) + items.every((item) => item > 0));
console.log(items.reduce((a, b) => a - b));

const shared = new Array(2).fill([0, 0]);
shared[0][1] = 5;
const separate = Array.from({ length: 2 }, () => Array(2).fill(0));
separate[0][1] = 5;
show([...shared[1], ...separate[1]]);
show(Array(3).fill().map((_, index) => index * 2));
show([...Array(4).keys()]);
show(Array.from(items, (item) => item + 1));
show(new Array(1, 2));

const sparse = new Array(4);
for (let i = 3; i >= 0; i--) sparse[i] = i * i;
sparse.push(sparse.shift());
show(sparse);

const queue = [1, 2];
for (let turn = 0; turn < 50; turn++) queue.push(queue.shift() + queue[0] % 7);
queue[1] = 3;
show(queue);

function swap(array, i, j) {
  [array[i], array[j]] = [array[j], array[i]];
}
const flags = [true, false];
swap(flags, 0, 1);
swap(queue, 0, 1);
console.log(flags[1] ? queue[0] : -1);

const search = (wanted) => [items.includes(wanted), items.indexOf(wanted)];
const [isFound, where] = search(4);
const [, second, ...rest] = items;
show([isFound ? where : -1, second, ...rest]);

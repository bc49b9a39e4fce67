let best;
for (const item of [{ value: 3 }, { value: 8 }]) if (!best || item.value > best.value) best = item;
let count = null;
console.log(best.value, count, count === null, count === undefined, count == undefined, count ?? 0);
count ??= 0;
count ??= 5;
console.log(count, null == undefined, null === undefined, undefined ?? null ?? 4);

const numbers = [0, 5];
console.log(numbers.find((n) => n > 9), numbers.find((n) => n < 1) ?? 9, numbers.find((n) => n < 1) || 9);
console.log(numbers[2] ?? -1, numbers[-1] === undefined, numbers.at(-3) ?? -2, new Array(2)[1] ?? 6);
console.log(numbers.pop(), numbers.shift(), numbers.pop(), numbers.shift(), numbers.pop() === 0);
numbers.pop();

const grid = [[1, 2], [3]];
console.log(grid[1]?.[0], grid[1]?.[1], grid[2]?.[0], grid[2]?.[0] === 0, grid[5]?.length, grid[0] && grid[0] ? 1 : 0);
const chain = { next: { next: null, value: 2, f: null }, value: 1, f: (n) => n * 2 };
const seen = (n) => { console.log(n); return n; };
console.log(chain.next?.value, chain.next?.next?.next.value, chain.f?.(4), chain.next.f?.(seen(99)));

function indexOfZero(items) {
  for (const [index, item] of items.entries()) if (item === 0) return index;
}
function half(n) {
  if (n % 2 !== 0) return;
  return n >> 1;
}
console.log(indexOfZero([1, 0]), indexOfZero([1]) ?? -1, half(3), half(4), half(3) === half(5), half(2) !== half(3));
console.log(half(3) && 1, half(4) && 1, !half(3), [1, 2, 4].map(half).filter((n) => n !== undefined).length);
console.log([1, 2, 4].filter(half).length, [1, 2].map(half).indexOf(undefined), [1, 2].map(half).includes(1));
switch (half(1)) {
  case 0: console.log(0); break;
  case null: console.log(1); break;
  case undefined: console.log(2);
}

const [a = 7, b = a + 1, [c = 3] = []] = [undefined, null];
console.log(a, b, c);
function search(start, { limit = 600, step: by = 1 } = {}) { return start + limit * by; }
console.log(search(1), search(1, { limit: 2 }), search(1, { step: 2, limit: undefined }), search(1, undefined));
function optional(first, second) { return second === undefined ? first : first + second; }
const withDefault = (n = 9) => n;
console.log(optional(1), optional(1, 2), withDefault(half(1)), withDefault(null), withDefault(0));
const options = [{ depth: 2 }, {}];
console.log(options[0].depth ?? 5, options[1].depth ?? 5, options[1].depth ??= 6, options[1].depth);

const memo = [];
for (const n of [0, 1, 0]) console.log(memo[n] ??= seen(n + 10));

// Once a pattern has passed the end, it takes nothing more.
const short = [];
const [first = short.push(1, 2), second = 8] = short;
console.log(first, second);

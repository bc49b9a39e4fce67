let seed = 1;
const random = (below) => (seed = (seed * 75 + 74) % 65537) % below;

// The hash shows every comparison, as well as the result.
function trial(items, compare) {
  let hash = 0;
  const mix = (n) => (hash = (hash * 31 + n) % 1000003);
  items.sort((a, b) => {
    mix(a * 7 + b);
    return compare(a, b);
  });
  items.forEach(mix);
  console.log(hash);
}

for (const length of [0, 1, 2, 10, 63, 64, 127, 200, 253]) {
  const made = (f) => Array.from({ length }, (_, index) => f(index));
  trial(made(() => random(100)), (a, b) => a - b);
  trial(made(() => random(100)), (a, b) => (b % 4) - (a % 4));
  trial(made((index) => (index % 70) * 3 + random(2)), (a, b) => a - b);
  trial(made((index) => 500 - index + 40 * (index % 45 > 20)), (a, b) => a - b);
  trial(made((index) => index), () => random(9) - 1);
}

const people = [{ age: 3, id: 1 }, { age: 1, id: 2 }, { age: 3, id: 3 }];
for (const { id } of people.toSorted((a, b) => b.age - a.age)) console.log(id);

// A sorted copy is no constant, though the program never changes it.
const sortedPair = [2, 1].toSorted((a, b) => a - b);
const leastOfPair = () => sortedPair[0];
console.log(leastOfPair());

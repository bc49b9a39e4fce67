// Each trace shows when a part is evaluated.
function seen(n) {
  console.log(n);
  return n;
}

seen(1) < seen(2);
seen(3) + seen(4) * seen(5);
seen(0) && seen(6);
seen(7) || seen(8);
Math.max(seen(9), seen(10), seen(11), seen(12));
({ b: seen(13), a: seen(14), b: seen(15) });

let x = 1;
console.log(x + (x = 10) + x++ + ++x);
x += x += 2;
console.log(x);
x = x++;
console.log(x);

let items = [0, 0, 0];
const before = items;
let i = 0;
items[i++] = i++;
items[i] = (items = [7, 8, 9])[0];
items[seen(1)] += seen(100);
before.forEach((item) => console.log(item));
console.log(items[1]);

const pair = [1, 2];
[pair[1], pair[0]] = pair;
console.log(pair[0] * 10 + pair[1]);
let k = 0;
[k, items[k]] = [2, 55];
console.log(items[2]);

let f = (n) => n + 1;
console.log(f(((f = (n) => n * 100), 5)));

let point = { x: 1 };
const first = point;
point.x += ((point = { x: 50 }), 2);
console.log(first.x * 1000 + point.x);

const grown = [1];
console.log([...grown, grown.push(2), ...grown].length);
grown.push(grown.length, grown.length);
console.log(grown[3]);

let zero = 0;
zero &&= seen(20);
zero ||= seen(21);
zero &&= seen(22);
console.log(zero);

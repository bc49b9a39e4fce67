console.log(hoisted(4));
function hoisted(n) {
  return isEven(n) ? 1 : 0;
  function isEven(n) {
    return n === 0 || isOdd(n - 1);
  }
  function isOdd(n) {
    return n !== 0 && isEven(n - 1);
  }
}

const shadowed = 1;
{
  const shadowed = 2;
  console.log(shadowed);
}
console.log(shadowed);

const readers = [];
for (let i = 0; i < 3; i++) readers.push(() => i);
for (var j = 0; j < 3; j++) readers.push(() => j);
for (const k of [7, 8]) readers.push(() => k);
for (let i = 0, first = () => i; i < 2; i++) readers.push(first);
for (let i = 0; i < 4; readers.push(() => i), i++) i++;
for (let i = 0; i < 6; i++) {
  const skip = () => ++i;
  skip();
  readers.push(skip);
}
for (let turn = 0; turn < 2; turn++) {
  let late;
  readers.push(() => late);
  late = turn + 40;
}
for (const read of readers) console.log(read());

function makeCounter(step = 1, start = step * 10) {
  let count = start;
  return { next: () => (count += step), peek: () => count };
}
const [one, other] = [makeCounter(), makeCounter(5)];
one.next();
other.next();
console.log(one.peek() * 1000 + other.peek() + makeCounter(1, 2).peek());

const later = [() => declaredLater];
const declaredLater = 99;
console.log(later[0]());

const ping = (n) => (n === 0 ? 0 : 1 + pong(n - 1));
const pong = (n) => (n === 0 ? 0 : 2 + ping(n - 1));
console.log(ping(5));

console.log((function factorial(n) { return n < 2 ? 1 : n * factorial(n - 1); })(6));

function oldStyle(n) {
  if (n > 0) {
    var size = n;
  } else {
    var size = -n;
  }
  var size;
  return size;
}
console.log(oldStyle(-3));

const compose = (f, g) => (x) => f(g(x));
const identity = (x) => x;
console.log(compose(identity, (n) => n + 1)(identity(1)) + identity([5])[0]);

const show = (n) => console.log(n | 0);
const samples = [-2147483648, -1000, -7, -2, -1, 0, 1, 2, 7, 31, 32, 33, 1000, 2147483647];

let hash = 0;
function mix(n) {
  hash = (Math.imul(hash, 31) + n) | 0;
}
function table(f) {
  hash = 0;
  for (const a of samples) for (const b of samples) mix(f(a, b) | 0);
  console.log(hash);
}
const dividing = (f) => table((a, b) => (b === 0 ? 0 : f(a, b)));

dividing((a, b) => a % b);
dividing((a, b) => Math.floor(a / b));
dividing((a, b) => Math.trunc(a / b));
dividing((a, b) => Math.ceil(a / b));
dividing((a, b) => Math.round(a / b));
dividing((a, b) => (a / b) | 0);
dividing((a, b) => ~~(a / b));
dividing((a, b) => (b === -1 ? 0 : (3 < a / b) + 2 * (3 <= a / b) + 4 * (a / b > -3) + 8 * (a / b >= -3)));
table((a, b) => a & b);
table((a, b) => a | b);
table((a, b) => a ^ b);
table((a, b) => a << b);
table((a, b) => a >> b);
table((a, b) => (a >>> b) | 0);
table((a, b) => Math.imul(a, b));
table((a, b) => Math.min(a, b) ^ Math.max(a, b, 5));
table((a) => (a & 255) + (a & 0) + (a & 1) + ((a & 0x7fffffff) >> 4) + ((a & 0xffffffff) >> 4));
table((a, b) => ~a ^ Math.sign(b) ^ Math.clz32(a));
table((a, b) => (a + 0x9e3779b9 - b) | 0);

show(2 ** 10);
show((-3) ** 3);
show(2 ** (3 ** 2));
show(Math.pow(7, 0));
show(Math.floor(Math.sqrt(99)));
show(Math.ceil(Math.sqrt(99)));
show(Math.ceil(Math.sqrt(100)));
show(Math.abs(-5) + Math.max(...samples.slice(1, 5)) + Math.min(4, 3, 2, 1));
show(0xff + 0b101 + 0o17 + 1_000 + 1e3);
show(true + true + Number(false) + +(3 > 2) - -true);
show(1 == true);
show(Boolean(7) === true);
show(0 || 5);
show(3 && 4);
show((1, 2));
show(1 + 2 * 3 - 4 << 1 > 5 === true & 1 | 2 ^ 7);

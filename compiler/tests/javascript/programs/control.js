function classify(n) {
  let result = 0;
  switch (n) {
    case 0:
      result += 1;
    case 1:
      result += 10;
      break;
    default:
      result += 100;
    case 2: {
      const bonus = 1000;
      result += bonus;
      break;
    }
    case 3:
      return -1;
  }
  return result;
}
for (let n = 0; n < 5; n++) console.log(classify(n));

function sign(n) {
  switch (true) {
    case n < 0:
      return -1;
    case n > 0:
      return 1;
  }
  return 0;
}
console.log(sign(-4) + 10 * sign(4) + 100 * sign(0));

outer: for (let a = 0; a < 4; a++) {
  let b = 0;
  do {
    b++;
    if (b === 2) continue;
    if (a === 1) continue outer;
    switch (a) {
      case 2:
        continue;
      case 3:
        break outer;
    }
    console.log(10 * a + b);
  } while (b < 3);
}

block: {
  if (classify(0) > 0) break block;
  console.log(-1);
}

let n = 3;
while (n--) console.log(n);
for (;;) if (++n > 4) break;
for (let low = 0, high = 5; low < high; low++, high--) console.log(low * high);
if (n > 0) if (n > 100) console.log(1); else console.log(2);

const queue = [1];
for (const item of queue) if (item < 20) queue.push(item * 3);
for (const [index, item] of queue.entries()) console.log(index + item);
for (n of queue);
console.log(n);

function countDown(steps) {
  if (steps > 0) return countDown(steps - 1);
  console.log(steps);
}
countDown(3);

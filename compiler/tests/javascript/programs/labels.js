const [x, y, isFound] = [3, -4, true];
console.log();
console.log("start");
console.log('at', x, y, isFound, !isFound, null, undefined);
console.log(`at ${x},${y}: ${x > y} ${`twice ${x * 2}`} $ {x} \${x} ${{ x }.x}`);
console.log("sum " + x + y, x + y + " sum", "" + (x + y) + ("," + y));
console.log('it\'s "\x41\u0042\u{43}" 100% sure', 5);
console.log("50%d");
console.info(`first \
second`);
console.assert(x > 0, "never shown", x);
function checked(n) {
  if (n < 0) throw new RangeError(`${n} is negative`);
  return n;
}
console.log(checked(x));

const MODULUS = 1009;

function main(n) {
  let sum = 0;
  for (let i = 1; i <= n; i++) {
    sum += (i * i) % MODULUS;
  }
  return sum;
}

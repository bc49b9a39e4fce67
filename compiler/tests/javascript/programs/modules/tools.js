export let count = 0;
export const twice = (n) => 2 * n;
export function bump() {
  count++;
}
export default function triple(n) {
  return 3 * n;
}
console.log(1000);

import triple, { twice as double, bump, count } from "./modules/tools.js";
import * as relay from "./modules/relay.js";

bump();
relay.bump();
console.log(count + relay.BASE);
console.log(double(triple(1)));

export function main() {
  console.log(relay.BASE);
}
main();

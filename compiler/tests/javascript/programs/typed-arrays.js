const show = (items) => { for (const item of items) console.log(item); };
const swap = (items, i, j) => { [items[i], items[j]] = [items[j], items[i]]; };

const bytes = new Uint8Array(4);
bytes[0] = 257;
bytes[1] = -1;
bytes[2] = true;
console.log(bytes[1]++, bytes[3] -= 2, bytes[4] ?? -1, bytes.length);
show(bytes);
show(bytes.map((n) => n + 255));
show(bytes.slice(2).fill(300, 1));
bytes.set([1000, 2], 1);
show(new Uint8Array(bytes).sort());
show(Uint8Array.from([1, 2], (n, index) => n * 200 + index));

const words = new Int32Array([10, -9, 1000]);
const plain = [1, 2];
swap(words, 0, 2);
swap(plain, 0, 1);
plain.push(3);
show(words.toSorted());
show(words.filter((n) => n > 0).reverse());
show(Int32Array.from({ length: 2 }, (_, index) => index - 1));
show(new Int32Array(new Set(plain)));
const copy = (items) => new Int32Array(items);
const zeros = (length) => new Int32Array(length).fill(-1);
console.log(copy(words)[0], zeros(3)[2], Math.min(...words), words.indexOf(10), [...words].concat(plain).length);

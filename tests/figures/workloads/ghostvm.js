// ghostvm.lm in JavaScript.
const MOV = 0, INC = 1, DEC = 2, ADD = 3, SUB = 4, MUL = 5, DIV = 6, AND = 7, OR = 8, XOR = 9;
const JLT = 10, JEQ = 11, JGT = 12, INT = 13, HLT = 14;
const REGISTER = 0, INDIRECT = 1, CONSTANT = 2, MEMORY = 3;

const r = (value) => ({ kind: REGISTER, value });
const at = (value) => ({ kind: INDIRECT, value });
const k = (value) => ({ kind: CONSTANT, value });
const m = (value) => ({ kind: MEMORY, value });
const op = (opcode, a = null, b = null, target = 0) => ({ opcode, a, b, target });

const program = [
  op(INT, k(1)), op(MOV, r(2), r(0)), op(MOV, r(3), r(1)), op(INT, k(5)), op(MOV, r(4), k(0)),
  op(MOV, r(5), r(0)), op(SUB, r(5), r(2)), op(JLT, r(5), k(128), 9), op(MUL, r(5), k(255)),
  op(ADD, r(5), at(4)), op(DIV, r(5), k(2)), op(ADD, r(5), r(3)), op(MOV, at(4), r(5)),
  op(JGT, m(200), r(5), 15), op(MOV, m(200), r(5)), op(INC, r(4)), op(DEC, r(2)),
  op(JLT, r(4), k(6), 5), op(ADD, r(1), m(200)), op(DEC, m(200)), op(MOV, r(0), r(1)),
  op(AND, r(0), k(3)), op(JEQ, r(0), m(201), 24), op(INC, m(202)), op(MOV, m(201), r(0)),
  op(INT, k(0)), op(HLT),
];

function fetch({ registers, memory }, { kind, value }) {
  switch (kind) {
    case REGISTER: return registers[value];
    case INDIRECT: return memory[registers[value]];
    case CONSTANT: return value;
    default: return memory[value];
  }
}

function store({ registers, memory }, { kind, value }, result) {
  if (kind === REGISTER) registers[value] = result & 255;
  else if (kind === INDIRECT) memory[registers[value]] = result & 255;
  else memory[value] = result & 255;
}

function run(machine) {
  let pc = 0;
  for (let fuel = 1024; fuel > 0; fuel--) {
    const { opcode, a, b, target } = machine.code[pc++];
    switch (opcode) {
      case MOV: store(machine, a, fetch(machine, b)); break;
      case INC: store(machine, a, fetch(machine, a) + 1); break;
      case DEC: store(machine, a, fetch(machine, a) - 1); break;
      case ADD: store(machine, a, fetch(machine, a) + fetch(machine, b)); break;
      case SUB: store(machine, a, fetch(machine, a) - fetch(machine, b)); break;
      case MUL: store(machine, a, fetch(machine, a) * fetch(machine, b)); break;
      case DIV: store(machine, a, Math.floor(fetch(machine, a) / fetch(machine, b))); break;
      case AND: store(machine, a, fetch(machine, a) & fetch(machine, b)); break;
      case OR: store(machine, a, fetch(machine, a) | fetch(machine, b)); break;
      case XOR: store(machine, a, fetch(machine, a) ^ fetch(machine, b)); break;
      case JLT: if (fetch(machine, a) < fetch(machine, b)) pc = target; break;
      case JEQ: if (fetch(machine, a) === fetch(machine, b)) pc = target; break;
      case JGT: if (fetch(machine, a) > fetch(machine, b)) pc = target; break;
      case INT: machine.ask(a.value, machine.registers); break;
      case HLT: return fuel;
    }
  }
  return 0;
}

function makeGhost(seed) {
  let x = seed;
  let y = 2 * seed;
  function ask(service, registers) {
    if (service === 0) {
      x = (x + registers[0]) % 23;
      y = (y + x) % 19;
    } else {
      registers[0] = service === 1 ? 11 : x;
      registers[1] = service === 1 ? 16 : y;
    }
  }
  return { code: program, registers: new Array(8).fill(0), memory: new Array(256).fill(0), ask };
}

export function main(n) {
  const ghosts = [1, 2, 3].map((seed) => makeGhost(seed));
  let sum = 0;
  for (let turn = 0; turn < n; turn++) {
    for (const ghost of ghosts) sum = (sum * 31 + run(ghost) + ghost.memory[200]) % 1000003;
  }
  return sum;
}

//! Both engines against a literal reading of the specification, on generated programs.

use fastrand::Rng;

use super::{Argument, Comparison, Ending, Instruction, Operation, Processor, Program, Register};
use crate::gcc::Engine;
#[cfg(feature = "native")]
use crate::jit::Usage;

struct ReferenceProcessor {
    registers: [u8; 8],
    memory: [u8; 256],
    counter: u8,
}

impl ReferenceProcessor {
    fn location(&mut self, argument: Argument) -> &mut u8 {
        match argument {
            Argument::Register(register) => &mut self.registers[register as usize],
            Argument::ProgramCounter => &mut self.counter,
            Argument::Indirect(register) => {
                &mut self.memory[usize::from(self.registers[register as usize])]
            }
            Argument::Memory(address) => &mut self.memory[usize::from(address)],
            Argument::Constant(_) => unreachable!("a constant has no location"),
        }
    }

    fn read(&mut self, argument: Argument) -> u8 {
        match argument {
            Argument::Constant(constant) => constant,
            _ => *self.location(argument),
        }
    }

    /// Gives nothing after a division by zero.
    fn execute(&mut self, instruction: Instruction) -> Option<()> {
        match instruction {
            Instruction::Mov(to, source) => *self.location(to) = self.read(source),
            Instruction::Inc(to) => *self.location(to) = self.read(to).wrapping_add(1),
            Instruction::Dec(to) => *self.location(to) = self.read(to).wrapping_sub(1),
            Instruction::Arithmetic(operation, to, source) => {
                let (x, y) = (i32::from(self.read(to)), i32::from(self.read(source)));
                *self.location(to) = match operation {
                    Operation::Add => x + y,
                    Operation::Sub => x - y,
                    Operation::Mul => x * y,
                    Operation::Div => x.checked_div(y)?,
                    Operation::And => x & y,
                    Operation::Or => x | y,
                    Operation::Xor => x ^ y,
                } as u8;
            }
            Instruction::Jump(comparison, target, x, y) => {
                let order = self.read(x).cmp(&self.read(y));
                if match comparison {
                    Comparison::Less => order.is_lt(),
                    Comparison::Equal => order.is_eq(),
                    Comparison::Greater => order.is_gt(),
                } {
                    self.counter = target;
                }
            }
            Instruction::Int(service) => interrupt(service, self.counter, &mut self.registers),
            Instruction::Hlt => {}
        }
        Some(())
    }

    fn run(&mut self, program: &Program) -> (Ending, u32) {
        self.counter = 0;
        let mut cycles = 0;
        while let Some(&instruction) = program.instructions().get(usize::from(self.counter)) {
            if cycles == 1024 {
                return (Ending::OutOfCycles, cycles);
            }
            cycles += 1;
            let before = self.counter;
            if self.execute(instruction).is_none() {
                return (Ending::DividedByZero, cycles);
            } else if instruction == Instruction::Hlt {
                break;
            } else if self.counter == before {
                self.counter = before.wrapping_add(1);
            }
        }
        (Ending::Halted, cycles)
    }
}

fn interrupt(service: u8, address: u8, registers: &mut [u8]) {
    registers[1] = registers[0] ^ service ^ address;
}

fn random_program(random: &mut Rng) -> Program {
    let mnemonics = "mov mov inc dec add sub mul div and or xor jlt jeq jgt jlt jeq jgt int hlt";
    let mnemonics: Vec<_> = mnemonics.split(' ').collect();
    let length = random.choice([3, 10, 40, 255, 256]).unwrap();
    let instructions = std::iter::repeat_with(|| {
        let arguments = [(); 3].map(|()| {
            let (register, byte) = (Register::ALL[random.usize(..8)], random.usize(..=length));
            match random.u8(..9) {
                0 => Argument::ProgramCounter,
                1 | 2 => Argument::Register(register),
                3 => Argument::Indirect(register),
                4 => Argument::Memory(byte as u8),
                _ => Argument::Constant(byte as u8),
            }
        });
        let mnemonic = random.choice(&mnemonics).unwrap();
        Instruction::new(mnemonic, &arguments[..random.usize(..=3)]).ok()
    });
    Program::new(instructions.flatten().take(length).collect()).unwrap()
}

/// Checks whole native runs and interpreted runs in pieces. Gives the cycles of the whole runs.
fn check_against_specification(program: &Program) -> u64 {
    let mut processor = Processor::new(program);
    let mut reference = ReferenceProcessor {
        registers: [0; 8],
        memory: [0; 256],
        counter: 0,
    };
    let mut cycles = 0;
    for stride in [None, Some(1024), Some(1), None, Some(7), None] {
        let ending = match stride {
            Some(stride) => {
                processor.restart();
                (1..=1024).find_map(|piece| processor.resume(piece * stride, interrupt))
            }
            None => processor.run(Engine::Native, interrupt),
        };
        cycles += u64::from(stride.is_none()) * u64::from(processor.cycles());
        let expected = reference.run(program);
        assert_eq!((ending.unwrap(), processor.cycles()), expected, "{program}");
        assert_eq!(processor.address(), reference.counter, "{program}");
        assert_eq!(processor.registers(), reference.registers, "{program}");
        assert_eq!(processor.memory(), reference.memory, "{program}");
    }
    cycles
}

/// Checks that many generated programs, and that they were compiled and mostly ran natively.
fn check_generated_programs(seed: u64, count: u64) {
    let mut random = Rng::with_seed(seed);
    let check_all = || {
        let programs = (0..count).map(|_| random_program(&mut random));
        programs
            .map(|program| check_against_specification(&program))
            .sum::<u64>()
    };
    #[cfg(not(feature = "native"))]
    assert!({ check_all }() > count);
    #[cfg(feature = "native")]
    {
        let (cycles, usage) = Usage::of(check_all);
        assert_eq!(usage.cranelift_functions, count);
        assert!(2 * usage.cycles > cycles, "{usage:?} of {cycles} cycles");
    }
}

#[test]
fn native_runs_and_runs_in_pieces_follow_the_specification() {
    check_generated_programs(2014, 1000);
}

#[cfg(feature = "native")]
#[test]
fn the_automatic_engine_compiles_a_ghost_once_it_is_hot() {
    let program: Program = "inc a\njeq 0,0,0".parse().unwrap();
    let mut processor = Processor::new(&program);
    let mut run = |engine, runs| {
        let run_all = || (0..runs).for_each(|_| _ = processor.run(engine, interrupt));
        Usage::of(run_all).1.cycles
    };
    assert_eq!(run(Engine::Auto, 10), 0);
    assert!(run(Engine::Auto, 1000) > 0);
    assert_eq!(run(Engine::Auto, 1), 1024);
    assert_eq!(run(Engine::Interpreter, 1), 0);
}

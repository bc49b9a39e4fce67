//! Random programs that run for a while: well typed at first, then perhaps damaged.

use fastrand::Rng;

use crate::gcc::{Address, Instruction, Instruction::*};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Integer,
    /// An integer, a pair of two of these, or a closure that is never called.
    Tree,
    /// From one integer to another.
    Function,
    /// An integer that only its loop may change.
    Counter,
}

/// A program whose `main` takes two integers and returns a function from one integer to a tree.
pub(super) fn program(random: &mut Rng) -> Vec<Instruction> {
    let frames = vec![vec![Type::Integer; 2]];
    let mut generator = Generator {
        random,
        code: Vec::new(),
        frames,
    };
    generator.bind(4, |generator| {
        generator.closure(vec![Type::Integer], |generator| {
            generator.expression(Type::Tree, 6)
        });
    });
    generator.code.push(Rtn);
    if generator.random.u8(..3) == 0 {
        generator.damage();
    }
    generator.code
}

struct Generator<'a> {
    random: &'a mut Rng,
    code: Vec<Instruction>,
    /// The types of the slots in scope, innermost last.
    frames: Vec<Vec<Type>>,
}

impl Generator<'_> {
    fn here(&self) -> Address {
        self.code.len() as Address
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn damage(&mut self) {
        let (small, address) = (self.random.u32(..3), self.random.u32(..self.here() + 3));
        let wrong = [
            Ldc(0),
            Ld(small, 1),
            Ld(0, 40),
            Ld(40, 0),
            Ap(70),
            St(small, 0),
            Add,
            Div,
            Atom,
            Cons,
            Car,
            Join,
            Rtn,
            Stop,
            Sel(address, address),
            Tsel(address, 0),
            Ldf(address),
            Ap(small),
            Tap(small),
            Dum(small),
            Dum(100),
            Rap(small),
            Trap(small),
            Brk,
        ];
        let place = self.random.usize(..self.code.len());
        self.code[place] = self.pick(&wrong);
    }

    /// Code that pushes one value.
    fn expression(&mut self, wanted: Type, size: u32) {
        let Some(smaller) = size.checked_sub(1) else {
            return self.leaf(wanted);
        };
        match (self.random.u8(..14), wanted) {
            (0, _) => self.leaf(wanted),
            (1 | 2, _) => self.conditional(wanted, smaller),
            (3, _) => self.bind(smaller, |generator| generator.expression(wanted, smaller)),
            (4, _) if self.random.u8(..12) == 0 => {
                let depth = self.random.u32(15..50);
                self.nested(depth, wanted, smaller);
            }
            (4 | 5, _) => {
                self.statement(smaller);
                self.expression(wanted, smaller);
            }
            (_, Type::Function) => {
                self.closure(vec![Type::Integer], |generator| {
                    generator.expression(Type::Integer, smaller)
                });
            }
            (6, _) => self.counted_loop(wanted, smaller),
            (7, _) => self.recursion(wanted, smaller),
            (8..=10, Type::Tree) => self.apply(&[Type::Tree, Type::Tree], smaller, Cons),
            (11, Type::Tree) => self.half(smaller),
            (_, Type::Tree) => {
                let part = self.pick(&[Type::Integer, Type::Integer, Type::Function]);
                self.expression(part, smaller);
            }
            (8, _) => self.apply(&[Type::Tree], smaller, Atom),
            (9, _) => self.apply(&[Type::Integer, Type::Function], smaller, Ap(1)),
            (10, _) if self.random.bool() => self.array(smaller),
            (11, _) => {
                self.expression(Type::Integer, smaller);
                let divisor = self.pick(&[1, 2, 3, 7, 64, 1000, i32::MAX, -1, -5, i32::MIN]);
                self.code.extend([Ldc(divisor), Div]);
            }
            _ => {
                let operation = self.pick(&[Add, Add, Sub, Sub, Mul, Mul, Ceq, Cgt, Cgte, Cgte]);
                let operation = if self.random.u8(..40) == 0 {
                    Div
                } else {
                    operation
                };
                self.apply(&[Type::Integer; 2], smaller, operation);
            }
        }
    }

    fn apply(&mut self, operands: &[Type], size: u32, instruction: Instruction) {
        operands
            .iter()
            .for_each(|&operand| self.expression(operand, size));
        self.code.push(instruction);
    }

    fn variable(&mut self, types: &[Type]) -> Option<(u32, u32)> {
        let frames = (0..).zip(self.frames.iter().rev());
        let slots = frames.flat_map(|(depth, frame)| {
            (0..)
                .zip(frame)
                .map(move |(slot, found)| (depth, slot, found))
        });
        let fitting: Vec<_> = slots.filter(|slot| types.contains(slot.2)).collect();
        self.random
            .choice(fitting)
            .map(|(depth, slot, _)| (depth, slot))
    }

    fn leaf(&mut self, wanted: Type) {
        let also = if wanted == Type::Function {
            wanted
        } else {
            Type::Counter
        };
        match self
            .variable(&[wanted, also])
            .filter(|_| self.random.u8(..4) > 0)
        {
            Some((depth, slot)) => self.code.push(Ld(depth, slot)),
            None if wanted == Type::Function => {
                self.closure(vec![Type::Integer], |generator| {
                    generator.leaf(Type::Integer)
                });
            }
            None => {
                let constant = self.pick(&[0, 0, 1, 1, 2, 5, -1, -7, 65_537, i32::MAX, i32::MIN]);
                self.code.push(Ldc(constant));
            }
        }
    }

    fn statement(&mut self, size: u32) {
        let stored = self.pick(&[Type::Integer, Type::Tree, Type::Tree, Type::Function]);
        match self.variable(&[stored]) {
            _ if self.random.u8(..10) == 0 => self.apply(&[Type::Integer], size, Dbug),
            Some((depth, slot)) => self.apply(&[stored], size, St(depth, slot)),
            None => {}
        }
    }

    /// Jumps over what `body` writes, and returns where that begins.
    fn out_of_line(&mut self, body: impl FnOnce(&mut Self)) -> Address {
        self.code.extend([Ldc(0), Brk]);
        let start = self.here();
        body(self);
        self.code[start as usize - 1] = Tsel(self.here(), self.here());
        start
    }

    /// Branches on the top of the stack. The arms must end in jumps.
    fn branch(
        &mut self,
        kind: fn(Address, Address) -> Instruction,
        mut arm: impl FnMut(&mut Self, bool),
    ) {
        let mut no = 0;
        let yes = self.out_of_line(|generator| {
            arm(generator, true);
            no = generator.here();
            arm(generator, false);
        });
        self.code.push(kind(yes, no));
    }

    fn closure(&mut self, parameters: Vec<Type>, body: impl FnOnce(&mut Self)) {
        self.frames.push(parameters);
        let start = self.out_of_line(|generator| {
            body(generator);
            generator.code.push(Rtn);
        });
        self.frames.pop();
        self.code.push(Ldf(start));
    }

    fn conditional(&mut self, wanted: Type, size: u32) {
        self.expression(Type::Integer, size);
        self.branch(Sel, |generator, _| generator.apply(&[wanted], size, Join));
    }

    fn bind(&mut self, size: u32, body: impl FnOnce(&mut Self)) {
        let choices = [Type::Integer, Type::Tree, Type::Function];
        let is_large = self.random.u8(..30) == 0;
        let types: Vec<_> = (0..self.random.usize(if is_large { 60..80 } else { 0..5 }))
            .map(|_| self.pick(&choices))
            .collect();
        let (count, dummy) = (types.len() as u32, self.random.bool());
        if dummy {
            self.code.push(Dum(count));
            self.frames.push(Vec::new());
        }
        types
            .iter()
            .for_each(|&slot| self.expression(slot, if is_large { 0 } else { size / 2 }));
        self.frames.pop_if(|_| dummy);
        self.closure(types, body);
        self.code.push(if dummy { Rap(count) } else { Ap(count) });
    }

    /// An expression inside that many frames of one variable each.
    fn nested(&mut self, depth: u32, wanted: Type, size: u32) {
        if depth == 0 {
            return self.expression(wanted, size);
        }
        self.leaf(Type::Integer);
        self.closure(vec![Type::Integer], |generator| {
            generator.nested(depth - 1, wanted, size)
        });
        self.code.push(Ap(1));
    }

    /// A tree's half, or 0 if it is an integer. A closure faults.
    fn half(&mut self, size: u32) {
        self.expression(Type::Tree, size);
        let half = self.pick(&[Car, Cdr]);
        self.closure(vec![Type::Tree], |generator| {
            generator.code.extend([Ld(0, 0), Atom]);
            generator.branch(Tsel, |generator, atom| {
                generator.code.extend(if atom {
                    [Ldc(0), Brk, Rtn]
                } else {
                    [Ld(0, 0), half, Rtn]
                });
            });
        });
        self.code.push(Ap(1));
    }

    fn combiner(wanted: Type) -> Instruction {
        if wanted == Type::Tree { Cons } else { Sub }
    }

    /// A loop in a slot, with its total on the stack, or with `SEL` as a call without a frame.
    fn counted_loop(&mut self, wanted: Type, size: u32) {
        self.code
            .extend([Ldc(self.random.i32(1..12)), Ldc(1), Ldc(2)]);
        self.closure(
            vec![Type::Counter, Type::Integer, Type::Tree],
            |generator| {
                let recursive = generator.random.bool();
                generator.leaf(wanted);
                let head = generator.out_of_line(|generator| {
                    let head = generator.here();
                    generator.expression(wanted, size);
                    generator.code.extend([Ld(0, 0), Ldc(1), Sub, St(0, 0)]);
                    if recursive {
                        let end = generator.here() + 3;
                        generator.code.extend([
                            Ld(0, 0),
                            Sel(head, end + 1),
                            Self::combiner(wanted),
                            Join,
                            Join,
                        ]);
                    } else {
                        let end = generator.here() + 3;
                        generator.code.extend([
                            Self::combiner(wanted),
                            Ld(0, 0),
                            Tsel(head, end),
                            Join,
                        ]);
                    }
                });
                generator.code.extend([Ldc(1), Sel(head, head)]);
            },
        );
        self.code.push(Ap(3));
    }

    /// A function that calls itself on a falling counter, in tail position or not.
    fn recursion(&mut self, wanted: Type, size: u32) {
        self.code.push(Dum(1));
        self.frames.push(Vec::new());
        self.closure(vec![Type::Counter, wanted], |generator| {
            generator.code.push(Ld(0, 0));
            generator.branch(Tsel, |generator, more| {
                if !more {
                    return generator.code.extend([Ld(0, 1), Rtn]);
                }
                generator.code.extend([Ld(0, 0), Ldc(1), Sub]);
                generator.apply(&[wanted], size, Ld(1, 0));
                let call = generator.pick(&[Ap(2), Tap(2)]);
                generator
                    .code
                    .extend([call, Ld(0, 1), Self::combiner(wanted), Rtn]);
            });
        });
        self.frames.pop();
        self.closure(Vec::new(), |generator| {
            generator.code.push(Ldc(generator.random.i32(0..20)));
            generator.leaf(wanted);
            generator.code.extend([Ld(0, 0), Tap(2)]);
        });
        self.code.push(Rap(1));
    }

    /// Writes an element of a new array, and reads one, through trees of comparisons.
    fn array(&mut self, size: u32) {
        let length = self.random.u32(4..20);
        let stride = self.pick(&[1, 1, 3]);
        self.code.extend((0..length as i32).map(Ldc));
        self.closure(vec![Type::Integer; length as usize], |generator| {
            generator.expression(Type::Integer, size);
            let read: fn(u32) -> Instruction = generator
                .pick(&[(|slot| Ld(1, slot)) as fn(_) -> _, |slot| {
                    Ldc(slot as i32 - 9)
                }]);
            for leaf in [|slot| St(1, slot), read] {
                generator.leaf(Type::Integer);
                generator.closure(Vec::new(), |generator| {
                    generator.tree(0..length, stride, leaf)
                });
                generator.code.push(Ap(1));
            }
        });
        self.code.push(Ap(length));
    }

    fn tree(&mut self, slots: std::ops::Range<u32>, stride: i32, leaf: fn(u32) -> Instruction) {
        if slots.len() == 1 {
            return self.code.extend([leaf(slots.start), Rtn]);
        }
        let middle = self.random.u32(slots.start + 1..slots.end);
        let bound = (middle as i32 - 2) * stride;
        let test = self.pick(&[
            [Ldc(bound), Ld(0, 0), Cgt],
            [Ldc(bound - 1), Ld(0, 0), Cgte],
        ]);
        self.code.extend(test);
        self.code.push(Brk);
        let low = self.here();
        self.tree(slots.start..middle, stride, leaf);
        self.code[low as usize - 1] = Tsel(low, self.here());
        self.tree(middle..slots.end, stride, leaf);
    }
}

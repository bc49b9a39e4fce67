//! Both engines, on any sequence of instructions at all.
#![no_main]

use lambdaman_emulator::gcc::{self, Engine, Instruction, Instruction::*, Program};

/// Operands are kept small, so that most programs get somewhere.
fn decode(&[operation, first, second]: &[u8; 3], length: u32) -> Instruction {
    let (x, y) = (u32::from(first), u32::from(second));
    let plain = [
        Add, Sub, Mul, Div, Ceq, Cgt, Cgte, Atom, Cons, Car, Cdr, Join, Rtn, Stop, Dbug, Brk,
    ];
    match operation % 32 {
        0..=2 => Ldc(i32::from(first as i8) / 16),
        3 => Ldc(i32::from(first as i8) << (y % 32)),
        4..=6 => Ld(x % 3, y % 3),
        7 => St(x % 3, y % 3),
        8 => Sel(x % length, y % length),
        9 => Tsel(x % length, y % length),
        10 => Ldf(x % length),
        11 => Ap(x % 4),
        12 => Tap(x % 4),
        13 => Dum(x % 4),
        14 => Rap(x % 4),
        15 => Trap(x % 4),
        other => plain[usize::from(other - 16)],
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (triples, rest) = bytes.as_chunks();
    let code = triples
        .iter()
        .map(|triple| decode(triple, triples.len() as u32));
    let Ok(program) = Program::new(code.collect()) else {
        return;
    };
    let limit = 9_000 + rest.first().copied().map_or(0, u64::from);
    let run = |engine| gcc::run(&program, &[2, -7, 0], engine, Some(limit));
    let expected = run(Engine::Interpreter);
    assert_eq!(run(Engine::Auto), expected);
    assert_eq!(run(Engine::Native), expected);
});

//! Drops the functions that the entry cannot reach. This always runs.

use crate::ir::{FunctionId, Program, keep_marked};

pub(super) fn run(program: &mut Program) {
    let mut reached = vec![false; program.functions.len()];
    let mut pending = vec![program.entry];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            pending.extend(program.functions[id].references());
        }
    }
    if !reached.contains(&false) {
        return;
    }
    keep_marked(&mut program.functions, &reached);
    let count_before = |count: &mut usize, &is_reached: &bool| {
        Some(FunctionId::new(std::mem::replace(
            count,
            *count + usize::from(is_reached),
        )))
    };
    let renumbered: Vec<_> = reached.iter().scan(0, count_before).collect();
    program.entry = renumbered[program.entry];
    for function in &mut program.functions {
        function.redirect(|id, _| renumbered[id]);
    }
}

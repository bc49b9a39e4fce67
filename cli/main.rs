//! `lman`, the command line of the lambdaman toolchain.

fn main() {}

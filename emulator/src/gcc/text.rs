//! Reads GCC programs from `.gcc` text.

use rustc_hash::FxHashMap;

use super::{Address, Instruction, MAX_INSTRUCTIONS};
use crate::text::{self, Piece, ReadError, count};

/// Why a mnemonic and some operands make no instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InstructionError {
    /// There is no such mnemonic.
    #[error("unknown instruction")]
    UnknownMnemonic,
    /// There are too few or too many operands.
    #[error("this instruction takes {}, not {found}", count(*wanted, "operand"))]
    OperandCount {
        /// How many the instruction takes.
        wanted: usize,
        /// How many it was given.
        found: usize,
    },
    /// The operand of this index is no address, depth, slot or size.
    #[error("this operand must be between 0 and {}", u32::MAX)]
    OutOfRange(usize),
}

impl Instruction {
    /// Builds an instruction from its mnemonic, in any letter case. The constant of `LDC` wraps.
    pub fn new(mnemonic: &str, operands: &[i64]) -> Result<Self, InstructionError> {
        let mut buffer = [0; 4];
        let name = buffer
            .get_mut(..mnemonic.len())
            .ok_or(InstructionError::UnknownMnemonic)?;
        name.copy_from_slice(mnemonic.as_bytes());
        name.make_ascii_uppercase();

        let none = |instruction| unsigned(operands).map(|[]| instruction);
        let one = |build: fn(u32) -> Self| unsigned(operands).map(|[n]| build(n));
        let two = |build: fn(u32, u32) -> Self| unsigned(operands).map(|[m, n]| build(m, n));
        match &*name {
            b"LDC" => exactly(operands).map(|[constant]| Self::Ldc(constant as i32)),
            b"LD" => two(Self::Ld),
            b"ST" => two(Self::St),
            b"ADD" => none(Self::Add),
            b"SUB" => none(Self::Sub),
            b"MUL" => none(Self::Mul),
            b"DIV" => none(Self::Div),
            b"CEQ" => none(Self::Ceq),
            b"CGT" => none(Self::Cgt),
            b"CGTE" => none(Self::Cgte),
            b"ATOM" => none(Self::Atom),
            b"CONS" => none(Self::Cons),
            b"CAR" => none(Self::Car),
            b"CDR" => none(Self::Cdr),
            b"SEL" => two(Self::Sel),
            b"JOIN" => none(Self::Join),
            b"TSEL" => two(Self::Tsel),
            b"LDF" => one(Self::Ldf),
            b"AP" => one(Self::Ap),
            b"TAP" => one(Self::Tap),
            b"RTN" => none(Self::Rtn),
            b"DUM" => one(Self::Dum),
            b"RAP" => one(Self::Rap),
            b"TRAP" => one(Self::Trap),
            b"STOP" => none(Self::Stop),
            b"DBUG" => none(Self::Dbug),
            b"BRK" => none(Self::Brk),
            _ => Err(InstructionError::UnknownMnemonic),
        }
    }
}

fn exactly<const N: usize>(operands: &[i64]) -> Result<[i64; N], InstructionError> {
    operands
        .try_into()
        .map_err(|_| InstructionError::OperandCount {
            wanted: N,
            found: operands.len(),
        })
}

fn unsigned<const N: usize>(operands: &[i64]) -> Result<[u32; N], InstructionError> {
    let operands = exactly::<N>(operands)?;
    match operands.iter().position(|&n| u32::try_from(n).is_err()) {
        Some(index) => Err(InstructionError::OutOfRange(index)),
        None => Ok(operands.map(|n| n as u32)),
    }
}

/// Reads a program: one instruction a line in any letter case, `;` comments, and labels, which
/// `name:` defines and `name` uses.
///
/// ```
/// use lambdaman_emulator::gcc::{self, Instruction};
///
/// let instructions = gcc::read("again: ldc 1\n tsel again again ; for ever")?;
/// assert_eq!(instructions, [Instruction::Ldc(1), Instruction::Tsel(0, 0)]);
/// # Ok::<(), lambdaman_emulator::ReadError>(())
/// ```
pub fn read(text: &str) -> Result<Vec<Instruction>, ReadError> {
    let mut labels = Labels::default();
    let (mut code, mut operands) = (Vec::new(), Vec::new());
    // These are mistaken, or else they use a label that is still to come.
    let mut postponed = Vec::new();
    for line in text::statements(text) {
        let statement = labels.define(line, code.len() as Address)?;
        if statement.text.is_empty() {
            continue;
        }
        if code.len() == MAX_INSTRUCTIONS {
            let cause = format!("a program has at most {MAX_INSTRUCTIONS} instructions");
            return Err(statement.error(cause));
        }
        let read = instruction(statement, &labels, &mut operands);
        postponed.extend(read.is_err().then_some((code.len(), statement)));
        code.push(read.unwrap_or(Instruction::Stop));
    }
    for (address, statement) in postponed {
        code[address] = instruction(statement, &labels, &mut operands)?;
    }
    Ok(code)
}

#[derive(Default)]
struct Labels<'a>(FxHashMap<&'a str, Address>);

impl<'a> Labels<'a> {
    /// Defines the labels that open a line, and gives the rest of it.
    fn define(&mut self, mut line: Piece<'a>, address: Address) -> Result<Piece<'a>, ReadError> {
        while let Some((name, rest)) = line.text.split_once(':') {
            let name = line.part(name).trim();
            if name.text.is_empty() || name.text.contains(char::is_whitespace) {
                break;
            }
            if number(name.text).is_some() {
                return Err(name.error("a number cannot be a label"));
            }
            if self.0.insert(name.text, address).is_some() {
                return Err(name.error(format!("the label {} is defined twice", name.quoted())));
            }
            line = line.part(rest).trim();
        }
        Ok(line)
    }

    fn value_of(&self, operand: Piece) -> Result<i64, ReadError> {
        let label = || self.0.get(operand.text).map(|&address| address.into());
        number(operand.text).or_else(label).ok_or_else(|| {
            let cause = format!("{} is no decimal number or label", operand.quoted());
            operand.error(cause)
        })
    }
}

/// A decimal number of any length. One that is too long keeps its low 32 bits, and stays too long.
fn number(word: &str) -> Option<i64> {
    const WRAP: i64 = 1 << 32;
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let magnitude = digits.chars().try_fold(0, |value: i64, digit| {
        let value = value * 10 + i64::from(digit.to_digit(10)?);
        Some(value.min(WRAP + value % WRAP))
    })?;
    let sign = if word.starts_with('-') { -1 } else { 1 };
    (!digits.is_empty()).then_some(sign * magnitude)
}

/// `values` is only a buffer, which saves an allocation for each line.
fn instruction(
    statement: Piece,
    labels: &Labels,
    values: &mut Vec<i64>,
) -> Result<Instruction, ReadError> {
    let (mnemonic, rest) = statement.first_word();
    let operands = || rest.text.split_whitespace().map(|word| rest.part(word));
    let mut unreadable = None;
    values.clear();
    for operand in operands() {
        values.push(labels.value_of(operand).unwrap_or_else(|error| {
            unreadable.get_or_insert(error);
            0
        }));
    }
    match (Instruction::new(mnemonic.text, values), unreadable) {
        (Err(error @ InstructionError::UnknownMnemonic), _) => {
            Err(mnemonic.error(format!("{error} {}", mnemonic.quoted())))
        }
        (_, Some(error)) => Err(error),
        (Err(error @ InstructionError::OutOfRange(index)), _) => {
            Err(operands().nth(index).unwrap_or(statement).error(error))
        }
        (result, None) => result.map_err(|error| statement.error(error)),
    }
}

#[cfg(test)]
mod tests {
    use super::Instruction::{Ld, Ldc, Ldf, Rtn};
    use super::*;

    #[test]
    fn untidy_text_and_labels_are_read() {
        let text = "\u{feff}; caf\u{e9}\r\n\r\n\tLdf  body ; a: b\r\nbody:\r\nalso: ld 1\t2\rrtn";
        assert_eq!(read(text), Ok(vec![Ldf(1), Ld(1, 2), Rtn]));
    }

    #[test]
    fn constants_wrap() {
        let text = "LDC 2147483648\nLDC -4294967297\nLDC 340282366920938463463374607431768211461";
        assert_eq!(read(text), Ok(vec![Ldc(i32::MIN), Ldc(-1), Ldc(5)]));
    }

    #[test]
    fn mistakes_have_a_place_and_a_cause() {
        for (text, place, cause) in [
            ("RTN\nJUMP there", "JUMP", "unknown instruction `JUMP`"),
            ("LD 1", "LD 1", "this instruction takes 2 operands, not 1"),
            ("LDF there", "there", "`there` is no decimal number"),
            ("LDC -", "-", "`-` is no decimal number"),
            ("LD 0 -1", "-1", "this operand must be between"),
            ("AP 4294967296", "4294967296", "this operand must be"),
            ("a: RTN\na: RTN", "a", "the label `a` is defined twice"),
            ("7: RTN", "7", "a number cannot be a label"),
        ] {
            let error = read(text).unwrap_err();
            assert_eq!(&text[error.bytes()], place);
            assert!(error.to_string().starts_with(cause), "{error}");
        }
    }

    #[test]
    fn the_size_limit_is_exact() {
        let text = "RTN\n".repeat(MAX_INSTRUCTIONS + 1);
        assert_eq!(read(&text).unwrap_err().bytes().start, 4 << 20);
    }
}

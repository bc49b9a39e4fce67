//! Reads GCC programs from `.gcc` text.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Address, Instruction, MAX_INSTRUCTIONS};
use crate::text::{ReadError, Substring, count};

/// Why a mnemonic and its operands are not a valid instruction.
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
    /// The operand with this index is negative or too large.
    #[error("this operand must be between 0 and {}", u32::MAX)]
    OutOfRange(usize),
}

impl Instruction {
    /// How many operands a mnemonic takes, or `None` if there is no such mnemonic.
    pub fn operand_count(mnemonic: &str) -> Option<usize> {
        match Self::new(mnemonic, &[]) {
            Ok(_) => Some(0),
            Err(InstructionError::OperandCount { wanted, .. }) => Some(wanted),
            Err(_) => None,
        }
    }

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
    let (wanted, found) = (N, operands.len());
    let error = InstructionError::OperandCount { wanted, found };
    operands.try_into().map_err(|_| error)
}

fn unsigned<const N: usize>(operands: &[i64]) -> Result<[u32; N], InstructionError> {
    let operands = exactly::<N>(operands)?;
    match operands.iter().position(|&n| u32::try_from(n).is_err()) {
        Some(index) => Err(InstructionError::OutOfRange(index)),
        None => Ok(operands.map(|n| n as u32)),
    }
}

/// Bounds the memory that a text of nothing but labels can take.
const MAX_LABELS: usize = 2 * MAX_INSTRUCTIONS;

/// A program together with the place of each instruction in its text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing<'a> {
    /// The instructions, by address.
    pub instructions: Vec<Instruction>,
    /// The byte offsets of each instruction's text, by address.
    pub bytes: Vec<Range<usize>>,
    /// The labels, in the order of their addresses.
    pub labels: Vec<(&'a str, Address)>,
}

/// Reads a program: instructions in any letter case with blanks or line ends between them, `;`
/// comments, and labels, which `name:` defines and `name` uses.
///
/// ```
/// use lambdaman_emulator::gcc::{self, Instruction};
///
/// let instructions = gcc::read("again: ldc 1\n tsel again again ; for ever")?;
/// assert_eq!(instructions, [Instruction::Ldc(1), Instruction::Tsel(0, 0)]);
/// # Ok::<(), lambdaman_emulator::ReadError>(())
/// ```
pub fn read(text: &str) -> Result<Vec<Instruction>, ReadError> {
    Ok(read_listing(text)?.instructions)
}

/// Reads a program as [`read`] does, and keeps its labels and the places of its instructions.
pub fn read_listing(text: &str) -> Result<Listing<'_>, ReadError> {
    let mut reader = Reader {
        rest: Substring::whole(text),
        line: Substring { text: "", start: 0 },
        listing: Listing::default(),
        addresses: FxHashMap::default(),
    };
    // The instructions that may use a label which is still to come.
    let mut unresolved = Vec::new();
    while let Some(statement) = reader.statement()? {
        let instruction = reader.resolve(&statement).ok();
        let listing = &mut reader.listing;
        listing.bytes.push(statement.bytes());
        unresolved
            .extend((instruction.is_none()).then_some((listing.instructions.len(), statement)));
        (listing.instructions).push(instruction.unwrap_or(Instruction::Stop));
    }
    for (address, statement) in unresolved {
        reader.listing.instructions[address] = reader.resolve(&statement)?;
    }
    Ok(reader.listing)
}

/// The words of one instruction.
struct Statement<'a> {
    mnemonic: Substring<'a>,
    operands: [Option<Substring<'a>>; 2],
}

impl Statement<'_> {
    fn bytes(&self) -> Range<usize> {
        let last = self.operands.iter().flatten().last();
        self.mnemonic.start..last.unwrap_or(&self.mnemonic).bytes().end
    }
}

struct Reader<'a> {
    /// The text after the current line.
    rest: Substring<'a>,
    /// What is left of the current line.
    line: Substring<'a>,
    listing: Listing<'a>,
    addresses: FxHashMap<&'a str, Address>,
}

impl<'a> Reader<'a> {
    /// Reads the lines ahead that are each one valid instruction with numbers for operands. Nearly all
    /// lines are such, and this is several times as fast as the general way.
    fn simple_lines(&mut self) {
        while self.listing.instructions.len() < MAX_INSTRUCTIONS
            && let Some((instruction, bytes, end)) = simple_line(self.rest.text)
        {
            self.listing.instructions.push(instruction);
            self.listing
                .bytes
                .push(self.rest.slice(&self.rest.text[bytes]).bytes());
            self.rest = self.rest.slice(&self.rest.text[end..]);
        }
    }

    /// Reads the next instruction, and defines the labels before it.
    fn statement(&mut self) -> Result<Option<Statement<'a>>, ReadError> {
        loop {
            if let Some((name, rest)) = split_label(self.line) {
                self.define(name)?;
                self.line = rest;
            } else if !self.line.text.is_empty() {
                break;
            } else {
                self.simple_lines();
                let Some(line) = self.rest.take_statement() else {
                    return Ok(None);
                };
                self.line = line;
            }
        }
        let mnemonic = self.word();
        let wanted = Instruction::operand_count(mnemonic.text)
            .ok_or_else(|| mnemonic.error(format!("unknown instruction {}", mnemonic.quoted())))?;
        if self.listing.instructions.len() == MAX_INSTRUCTIONS {
            let cause = format!("a program has at most {MAX_INSTRUCTIONS} instructions");
            return Err(mnemonic.error(cause).too_large());
        }
        let operands = [0, 1].map(|index| (index < wanted).then(|| self.operand()).flatten());
        let statement = Statement { mnemonic, operands };
        let found = operands.iter().flatten().count() + self.surplus_operands();
        if found != wanted {
            let cause = InstructionError::OperandCount { wanted, found };
            return Err(ReadError::new(statement.bytes(), cause));
        }
        Ok(Some(statement))
    }

    fn word(&mut self) -> Substring<'a> {
        let (word, rest) = self.line.first_word();
        self.line = rest;
        word
    }

    /// A number may stand on a later line than its mnemonic, as in the organisers' simulator.
    fn operand(&mut self) -> Option<Substring<'a>> {
        if self.line.text.is_empty() {
            let starts_with_number = |line: &Substring| number(line.first_word().0.text).is_some();
            let mut rest = self.rest;
            (self.line, self.rest) = (rest.take_statement().filter(starts_with_number)?, rest);
        }
        Some(self.word())
    }

    /// How many words follow on this line before the next label or mnemonic.
    fn surplus_operands(&self) -> usize {
        let rests = std::iter::successors(Some(self.line), |rest| Some(rest.first_word().1));
        let starts_with_operand = |rest: &Substring| {
            !rest.text.is_empty()
                && split_label(*rest).is_none()
                && Instruction::operand_count(rest.first_word().0.text).is_none()
        };
        rests.take_while(starts_with_operand).count()
    }

    fn define(&mut self, name: Substring<'a>) -> Result<(), ReadError> {
        let address = self.listing.instructions.len() as Address;
        if number(name.text).is_some() {
            return Err(name.error("a number cannot be a label"));
        }
        if self.addresses.len() == MAX_LABELS {
            let cause = format!("a program has at most {MAX_LABELS} labels");
            return Err(name.error(cause).too_large());
        }
        if self.addresses.insert(name.text, address).is_some() {
            return Err(name.error(format!("the label {} is defined twice", name.quoted())));
        }
        self.listing.labels.push((name.text, address));
        Ok(())
    }

    fn resolve(&self, statement: &Statement) -> Result<Instruction, ReadError> {
        let (mut values, mut count) = ([0; 2], 0);
        for operand in statement.operands.iter().flatten() {
            let label = || {
                self.addresses
                    .get(operand.text)
                    .map(|&address| address.into())
            };
            values[count] = number(operand.text).or_else(label).ok_or_else(|| {
                operand.error(format!(
                    "{} is no decimal number or label",
                    operand.quoted()
                ))
            })?;
            count += 1;
        }
        Instruction::new(statement.mnemonic.text, &values[..count]).map_err(|error| {
            let operand = match error {
                InstructionError::OutOfRange(index) => statement.operands[index],
                _ => None,
            };
            operand.unwrap_or(statement.mnemonic).error(error)
        })
    }
}

/// The instruction on a text's first line that is not blank, its offsets, and the end of that line.
fn simple_line(text: &str) -> Option<(Instruction, Range<usize>, usize)> {
    let bytes = text.as_bytes();
    let skip = |start: usize, test: fn(&u8) -> bool| {
        start + bytes[start..].iter().take_while(|byte| test(byte)).count()
    };
    let start = skip(0, u8::is_ascii_whitespace);
    let mut end = skip(start, u8::is_ascii_alphabetic);
    let (mnemonic, mut operands, mut count) = (&text[start..end], [0; 2], 0);
    loop {
        let next = skip(end, |byte| matches!(byte, b' ' | b'\t'));
        match bytes.get(next)? {
            b'\n' | b'\r' | b';' => {
                let instruction = Instruction::new(mnemonic, &operands[..count]).ok()?;
                return Some((
                    instruction,
                    start..end,
                    skip(next, |byte| !matches!(byte, b'\n' | b'\r')),
                ));
            }
            b'-' | b'0'..=b'9' if next > end => end = skip(next + 1, u8::is_ascii_digit),
            _ => return None,
        }
        *operands.get_mut(count)? = number(&text[next..end])?;
        count += 1;
    }
}

/// The name of the label that starts a text, and the text after its colon.
fn split_label(line: Substring) -> Option<(Substring, Substring)> {
    let end = line
        .text
        .find(|character: char| character == ':' || character.is_whitespace())?;
    let (name, rest) = line.text.split_at(end);
    let rest = rest.trim_start().strip_prefix(':')?;
    (!name.is_empty()).then(|| (line.slice(name), line.slice(rest).trim()))
}

/// Parses a decimal number of any length. A number above 32 bits is reduced to 2^32 plus its low 32
/// bits, so `LDC` can wrap it and other instructions still find it out of range.
fn number(word: &str) -> Option<i64> {
    const WRAP: i64 = 1 << 32;
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let magnitude = digits.bytes().try_fold(0, |value: i64, digit| {
        let value = value * 10 + i64::from(char::from(digit).to_digit(10)?);
        Some(value.min(WRAP + value % WRAP))
    })?;
    let sign = if word.starts_with('-') { -1 } else { 1 };
    (!digits.is_empty()).then_some(sign * magnitude)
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
    fn line_ends_count_as_blanks() {
        let text = "LDC 2 LDF rtn rtn: LD 0\n1 RTN LDC ; a constant\n-3";
        let listing = read_listing(text).unwrap();
        assert_eq!(
            listing.instructions,
            [Ldc(2), Ldf(2), Ld(0, 1), Rtn, Ldc(-3)]
        );
        assert_eq!(&text[listing.bytes[2].clone()], "LD 0\n1");
        assert_eq!(listing.labels, [("rtn", 2)]);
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
            (
                "LD 1\nRTN",
                "LD 1",
                "this instruction takes 2 operands, not 1",
            ),
            (
                "AP 1 2 x RTN",
                "AP 1",
                "this instruction takes 1 operand, not 3",
            ),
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

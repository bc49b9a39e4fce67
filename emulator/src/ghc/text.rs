//! Reads GHC programs from `.ghc` text.

use std::str::FromStr;

use super::{Argument, Instruction, Program, ProgramError, Register};
use crate::text::{self, ReadError, Substring};

const USE_THE_ASSEMBLER: &str = "labels, names and directives need a `.gasm` file";

impl FromStr for Program {
    type Err = ReadError;

    /// Reads one instruction a line, in any letter case, with `;` comments.
    fn from_str(text: &str) -> Result<Self, ReadError> {
        let mut instructions = Vec::new();
        for statement in text::statements(text) {
            if instructions.len() == Self::MAX_INSTRUCTIONS {
                return Err(statement.error(ProgramError::TooLong).too_large());
            }
            instructions.push(instruction(statement)?);
        }
        Ok(Self::from_legal(instructions))
    }
}

fn instruction(statement: Substring) -> Result<Instruction, ReadError> {
    let (mnemonic, rest) = statement.first_word();
    if let Err(error @ ProgramError::UnknownMnemonic) = Instruction::new(mnemonic.text, &[]) {
        let error = mnemonic.error(format!("{error} {}", mnemonic.quoted()));
        let is_source = mnemonic.text.starts_with('.') || mnemonic.text.contains(':');
        return Err(if is_source {
            error.with_hint(USE_THE_ASSEMBLER)
        } else {
            error
        });
    }
    let substrings: Vec<Substring> = match rest.text {
        "" => Vec::new(),
        // The organisers' simulator allows a comma after the last argument.
        list => list
            .split_terminator(',')
            .map(|argument| rest.slice(argument).trim())
            .collect(),
    };
    let arguments: Vec<Argument> = substrings.iter().map(argument).collect::<Result<_, _>>()?;
    Instruction::new(mnemonic.text, &arguments).map_err(|error| {
        match (&error, substrings.first()) {
            (ProgramError::ArgumentCount { .. }, _) | (_, None) => statement.error(error),
            (_, Some(first)) => first.error(error),
        }
    })
}

fn argument(substring: &Substring) -> Result<Argument, ReadError> {
    let Some(opened) = substring.text.strip_prefix('[') else {
        return plain_argument(*substring);
    };
    let inside = opened
        .strip_suffix(']')
        .ok_or_else(|| substring.error("this argument does not end in `]`"))?;
    match plain_argument(substring.slice(inside).trim())? {
        Argument::Register(register) => Ok(Argument::Indirect(register)),
        Argument::Constant(address) => Ok(Argument::Memory(address)),
        _ => Err(substring.error("`pc` cannot stand in brackets")),
    }
}

fn plain_argument(substring: Substring) -> Result<Argument, ReadError> {
    let is_number = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    match substring.text.to_ascii_lowercase().as_bytes() {
        b"" => Err(substring.error("an argument is missing")),
        b"pc" => Ok(Argument::ProgramCounter),
        &[letter @ b'a'..=b'h'] => Ok(Argument::Register(
            Register::ALL[usize::from(letter - b'a')],
        )),
        word if is_number(word.strip_prefix(b"-").unwrap_or(word)) => {
            let constant = substring.text.parse().map(Argument::Constant);
            constant.map_err(|_| substring.error("a constant must be between 0 and 255"))
        }
        _ => {
            let cause = format!("{} is no register or decimal number", substring.quoted());
            let hint = if substring.text.contains(char::is_whitespace) {
                "put commas between arguments"
            } else {
                USE_THE_ASSEMBLER
            };
            Err(substring.error(cause).with_hint(hint))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untidy_text_prints_as_tidy_text() {
        let text = "\u{feff}; \u{e9}\r\n\r\n MOV\tPC , [ B ] ; x\r\nJlt 3,[007],h ,\r\nhlt";
        let program: Program = text.parse().unwrap();
        assert_eq!(program.to_string(), "mov pc,[b]\njlt 3,[7],h\nhlt\n");
    }

    #[test]
    fn mistakes_have_a_place_and_a_cause() {
        let too_long = "hlt\n".repeat(256) + "inc a";
        for (text, place, cause) in [
            ("jmp there", "jmp", "unknown instruction `jmp`"),
            ("mov a", "mov a", "this instruction takes 2 arguments"),
            ("mov a,,", "", "an argument is missing"),
            ("mov a b", "a b", "`a b` is no register"),
            ("mov a,256", "256", "a constant must be between"),
            ("mov a,-1", "-1", "a constant must be between"),
            ("mov a,[b", "[b", "this argument does not end"),
            ("mov a,[pc]", "[pc]", "`pc` cannot stand in brackets"),
            ("mov 1,a", "1", "a constant cannot be written to"),
            ("add pc,1", "pc", "only `mov` can write to `pc`"),
            ("jeq b,1,1", "b", "the target of a jump"),
            ("int 9", "9", "an interrupt is a constant"),
            (&too_long, "inc a", "a ghost has at most 256"),
        ] {
            let error = text.parse::<Program>().unwrap_err();
            assert_eq!(&text[error.bytes()], place);
            assert!(error.to_string().starts_with(cause), "{error}");
        }
    }
}

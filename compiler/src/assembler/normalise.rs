//! Rewrites the other spellings of a line into the one that the grammar knows.
//!
//! ```text
//! N = 3      N equ 3      .equ N, 3      =>   .alias N = 3
//! .const N 3              .const N, 3    =>   .const N = 3
//! mov a, 1,                              =>   mov a, 1
//! jmp done:                              =>   jmp done
//! LD 0 N + 1                             =>   LD 0, N + 1      (GCC)
//! LDC 2 LDC 3                            =>   two statements   (GCC)
//! ```

use lambdaman_emulator::gcc::Instruction;

use super::syntax::Processor;
use super::token::{Spanned, Token};

/// The first statement among a line's tokens, and how many of the tokens it takes.
pub(super) fn first_statement<'source>(
    tokens: &[Spanned<'source>],
    processor: Processor,
) -> (Vec<Spanned<'source>>, usize) {
    if let Some(definition) = definition(tokens) {
        return (definition, tokens.len());
    }
    let [(_, Token::Name(_), name_end), (next_start, ..), ..] = tokens else {
        return (tokens.to_vec(), tokens.len());
    };
    let (mut statement, count) = match processor {
        Processor::Gcc => gcc_instruction(tokens),
        Processor::Ghc => (tokens.to_vec(), tokens.len()),
    };
    if processor == Processor::Ghc && statement.len() > 2 {
        statement.pop_if(|last| last.1 == Token::Punctuation(","));
    }
    // Without a blank after the first name, this is a bad label such as `all-done:`.
    if name_end < next_start {
        statement.dedup_by(|next, token| {
            matches!((token.1, next.1), (Token::Name(_), Token::Punctuation(":")))
                && token.2 == next.0
        });
    }
    (statement, count)
}

/// The line as `.const name = value` or `.alias name = value`, if it defines a name in any spelling.
pub(super) fn definition<'source>(tokens: &[Spanned<'source>]) -> Option<Vec<Spanned<'source>>> {
    let (directive, name, value) = match tokens {
        [
            (_, Token::Directive(directive @ (".const" | ".alias" | ".equ")), _),
            name,
            rest @ ..,
        ] => {
            let value = match rest {
                [(_, Token::Punctuation("=" | ","), _), value @ ..] => value,
                // This is a name with a sign in it, such as `top-left`.
                [(start, Token::Punctuation(sign), _), ..] if *start == name.2 && *sign != "[" => {
                    return None;
                }
                value => value,
            };
            (*directive, name, value)
        }
        [name @ (_, Token::Name(word), _), rest @ ..] => {
            let (_, equals, _) = *rest.first()?;
            let is_label = equals == Token::Punctuation(":");
            let rest = &rest[usize::from(is_label)..];
            let is_equals = match rest.first()?.1 {
                Token::Punctuation("=") | Token::Directive(".equ") => true,
                // `equ` may also be an ordinary name among the operands.
                Token::Name(equ) => {
                    equ.eq_ignore_ascii_case("equ")
                        && Instruction::operand_count(word) != Some(2)
                        && begins_an_operand(&rest[1..])
                }
                _ => false,
            };
            is_equals.then_some((".equ", name, &rest[1..]))?
        }
        _ => return None,
    };
    // Other assemblers also use `equ` for registers and bytes of data, which an alias can name.
    let is_constant = directive == ".const";
    let directive = Token::Directive(if is_constant { ".const" } else { ".alias" });
    let (start, _, end) = *name;
    let equals = (end, Token::Punctuation("="), end);
    Some([&[(start, directive, start), *name, equals], value].concat())
}

/// A sign begins an operand only if no blank follows it: `N -1` is two operands, `N - 1` is one.
fn begins_an_operand(tokens: &[Spanned]) -> bool {
    match tokens {
        [(_, Token::Name(_) | Token::Number(_), _), ..] => true,
        [(_, Token::Punctuation("(" | "[" | "~" | "!"), _), ..] => true,
        [(_, Token::Punctuation("-" | "+"), end), (next, ..), ..] => next == end,
        _ => false,
    }
}

/// Puts commas for the blanks between operands. Once an instruction has all its operands, a
/// mnemonic or a label starts the next statement.
fn gcc_instruction<'source>(tokens: &[Spanned<'source>]) -> (Vec<Spanned<'source>>, usize) {
    let operand_count = |token| match token {
        Token::Name(word) => Instruction::operand_count(word),
        _ => None,
    };
    let wanted = operand_count(tokens[0].1);
    let (mut statement, mut commas) = (vec![tokens[0]], 0);
    for (index, &(start, token, end)) in tokens.iter().enumerate().skip(1) {
        let follows_an_operand = matches!(
            tokens[1..index].last(),
            Some((_, Token::Name(_) | Token::Number(_) | Token::Punctuation(")" | ":"), end)) if *end < start
        );
        let needs_comma = follows_an_operand && begins_an_operand(&tokens[index..]);
        commas += usize::from(needs_comma || token == Token::Punctuation(","));
        let is_label = matches!(tokens.get(index + 1), Some((_, Token::Punctuation(":"), _)));
        let is_complete = (needs_comma || index == 1) && wanted == Some(commas);
        if is_complete && (is_label || operand_count(token).is_some()) {
            return (statement, index);
        }
        statement.extend(needs_comma.then_some((start, Token::Punctuation(","), start)));
        statement.push((start, token, end));
    }
    (statement, tokens.len())
}

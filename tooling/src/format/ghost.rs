//! Lays out a ghost's assembly, a line at a time.

use lambdaman_compiler::analysis::TokenKind;
use unicode_width::UnicodeWidthStr;

use super::Token;

const INDENT: usize = 4;

/// Where a comment starts after code, unless the code reaches that far.
const COMMENT_COLUMN: usize = 34;

struct Line<'a> {
    follows_blank_line: bool,
    labels: Vec<&'a str>,
    statement: &'a [Token<'a>],
    comment: Option<Token<'a>>,
}

impl<'a> Line<'a> {
    fn new(mut tokens: &'a [Token<'a>]) -> Self {
        let follows_blank_line = tokens[0].breaks() > 1;
        let comment = tokens
            .last()
            .filter(|last| last.kind == TokenKind::Comment)
            .copied();
        tokens = &tokens[..tokens.len() - usize::from(comment.is_some())];
        let mut labels = Vec::new();
        while let [name, colon, rest @ ..] = tokens
            && colon.text == ":"
        {
            labels.push(name.text);
            tokens = rest;
        }
        Self {
            follows_blank_line,
            labels,
            statement: tokens,
            comment,
        }
    }

    fn has_code(&self) -> bool {
        !self.labels.is_empty() || !self.statement.is_empty()
    }

    fn first_word(&self) -> String {
        self.statement
            .first()
            .map(|word| word.text.to_ascii_lowercase())
            .unwrap_or_default()
    }

    /// Whether it is an instruction, a use of a macro, or a part of a test.
    fn is_operation(&self) -> bool {
        let is_definition =
            |word: &Token| ["=", "equ", ".equ"].contains(&&*word.text.to_ascii_lowercase());
        self.statement
            .first()
            .is_some_and(|first| first.kind != TokenKind::Directive)
            && !self.statement.iter().take(2).any(is_definition)
    }
}

pub(super) fn format(tokens: &[Token]) -> String {
    let lines = Vec::from_iter(tokens.chunk_by(|_, next| next.breaks() == 0).map(Line::new));
    let mut text = String::new();
    // Where the comment at the end of the line above starts.
    let mut comment_above = None;
    for (line, indent) in lines.iter().zip(indents(&lines)) {
        if line.follows_blank_line && !text.is_empty() {
            text.push('\n');
        }
        let labels = Vec::from_iter(line.labels.iter().map(|label| format!("{label}:")));
        let mut code = labels.join(" ");
        if !line.statement.is_empty() {
            let blanks = indent
                .saturating_sub(code.width())
                .max(usize::from(!code.is_empty()));
            code += &(" ".repeat(blanks) + &statement(line.statement));
        }
        let above = comment_above.take().filter(|_| !line.follows_blank_line);
        if let Some(comment) = line.comment {
            let written_column = comment.gap.rsplit('\n').next().map_or(0, str::len);
            comment_above = match line.has_code() {
                true => Some(COMMENT_COLUMN.max(code.width() + 2)),
                false => above.filter(|_| written_column > indent + INDENT),
            };
            code += &(" ".repeat(comment_above.unwrap_or(indent) - code.width()) + comment.text);
        }
        text += &(code + "\n");
    }
    text
}

/// The column of each line's statement, or of its comment if it has no code.
fn indents(lines: &[Line]) -> Vec<usize> {
    // The column of each open block's first line, and the word there.
    let mut open: Vec<(usize, String)> = Vec::new();
    let mut columns = Vec::new();
    // The column that each line leaves for the next.
    let mut inner_columns = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let word = line.first_word();
        let inner = open.last().map_or(0, |(column, _)| column + INDENT);
        inner_columns.push(inner);
        let mut opening = |wanted: &[&str], closes: bool| {
            let depth = open
                .iter()
                .rposition(|(_, word)| wanted.contains(&&**word))?;
            let column = open[depth].0;
            open.truncate(depth + usize::from(!closes));
            Some(column)
        };
        let outer = match &*word {
            ".endm" => opening(&[".macro"], true),
            ".endroutine" | ".endfor" | ".endif" | ".endtest" | "endif" | "endwhile" => {
                opening(&[&word.replace("end", "")], true)
            }
            ".elif" | ".else" => opening(&[".if"], false),
            "elif" | "else" => opening(&["if"], false),
            _ => None,
        };
        let is_code = match &*word {
            ".for" | ".if" => holds_operations(&lines[number..]),
            _ => line.is_operation(),
        };
        let column = outer.unwrap_or(inner.max(if is_code { INDENT } else { 0 }));
        if [".macro", ".routine", ".for", ".if", ".test", "if", "while"].contains(&&*word) {
            open.push((column.min(100 * INDENT), word));
        }
        columns.push(column);
    }
    // A comment goes with the code just below it, but stays inside its block.
    for number in (0..lines.len())
        .rev()
        .filter(|&number| !lines[number].has_code())
    {
        let below = lines
            .get(number + 1)
            .filter(|next| !next.follows_blank_line);
        columns[number] = match below {
            Some(next) if !next.labels.is_empty() => 0,
            Some(next) if !next.has_code() => columns[number + 1],
            Some(_) => columns[number + 1].max(inner_columns[number]),
            None => inner_columns[number],
        };
    }
    columns
}

/// Whether the `.for` or `.if` on the first line has an operation before any block of another kind.
fn holds_operations(lines: &[Line]) -> bool {
    let ends_search = |line: &&Line| {
        let word = line.first_word();
        line.is_operation()
            || word.starts_with(".end")
            || [".macro", ".routine", ".test"].contains(&&*word)
    };
    lines
        .iter()
        .find(ends_search)
        .is_some_and(Line::is_operation)
}

fn statement(tokens: &[Token]) -> String {
    let is_operand = |index: usize| {
        let token = tokens[index];
        index > 0
            && (matches!(token.kind, TokenKind::Name | TokenKind::Number)
                || matches!(token.text, ")" | "]"))
    };
    // After these the sign of `N -1` starts an operand, and so the blanks have a meaning.
    let may_precede_value = |index: usize| {
        let is_defined = index == 1
            && [".const", ".alias", ".equ"].contains(&&*tokens[0].text.to_ascii_lowercase());
        is_defined || tokens[index].text == "in" || tokens[index].text.eq_ignore_ascii_case("equ")
    };
    let mut text = tokens[0].text.to_owned();
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let is_written_apart = !token.gap.is_empty();
        let has_blank = match (tokens[index - 1].text, token.text) {
            (_, "," | ")" | "]" | ".." | ":") => false,
            _ if index == 1 => true,
            ("(" | "[" | ".." | "~" | "!", _) => false,
            (_, "(" | "[") if is_operand(index - 1) => is_written_apart,
            ("-" | "+", _) if may_precede_value(index - 2) => is_written_apart,
            ("-" | "+", _) => is_operand(index - 2),
            _ => true,
        };
        text.extend([if has_blank { " " } else { "" }, token.text]);
    }
    text
}

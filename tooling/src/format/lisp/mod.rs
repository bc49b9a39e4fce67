//! Lays out Lisp. The author's line breaks stay, and a line that is too long gets more.

mod style;

use lambdaman_compiler::analysis::TokenKind;
use unicode_width::UnicodeWidthStr;

use self::style::{Style, Styles};
use super::Token;

const WIDTH: usize = 110;

/// Breaking a line gains nothing if the next would start beyond this column.
const DEEPEST_BREAK: usize = 80;

/// A token, or a list with its opening bracket as the token.
struct Node<'a> {
    token: Token<'a>,
    breaks: usize,
    items: Vec<Node<'a>>,
    /// Empty unless it is a list.
    closer: &'a str,
}

pub(super) fn format(tokens: &[Token]) -> String {
    let mut forms = read(&mut tokens.iter()).0;
    let mut printer = Printer {
        styles: Styles::of(&forms),
        lines: vec![Line::default()],
    };
    let mut previous = None;
    for form in &mut forms {
        let is_attached =
            form.token.kind == TokenKind::Comment || previous == Some(TokenKind::Prefix);
        form.breaks = form.breaks.max(usize::from(!is_attached));
        printer.separate(previous, form, 0);
        printer.node(form, previous == Some(TokenKind::Prefix), 0);
        previous = Some(form.token.kind);
    }
    printer.finish()
}

/// The items up to a closing bracket, and that bracket.
fn read<'a>(tokens: &mut std::slice::Iter<Token<'a>>) -> (Vec<Node<'a>>, &'a str) {
    let mut nodes = Vec::new();
    while let Some(&token) = tokens.next() {
        let (items, closer) = match token.kind {
            TokenKind::Close => return (nodes, token.text),
            TokenKind::Open => read(tokens),
            _ => (Vec::new(), ""),
        };
        nodes.push(Node {
            token,
            breaks: token.breaks(),
            items,
            closer,
        });
    }
    (nodes, "")
}

impl Node<'_> {
    fn is_list(&self) -> bool {
        self.token.kind == TokenKind::Open
    }

    fn is_line_comment(&self) -> bool {
        self.token.text.starts_with(';')
    }

    /// Adds the width of its code up to its first line break, and says whether it ends on that line.
    fn measure(&self, column: &mut usize) -> bool {
        *column += self.token.text.width();
        let mut needs_blank = false;
        for (index, item) in self.items.iter().enumerate() {
            if (index > 0 && item.breaks > 0) || item.token.kind == TokenKind::Comment {
                return false;
            }
            *column += usize::from(needs_blank);
            if *column > WIDTH || !item.measure(column) {
                return false;
            }
            needs_blank = item.token.kind != TokenKind::Prefix;
        }
        *column += self.closer.len();
        true
    }

    /// Whether its first line is too long, if it starts at `column` and `closers` brackets follow it.
    fn overflows(&self, mut column: usize, closers: usize) -> bool {
        let ends_here = self.measure(&mut column);
        column + if ends_here { closers } else { 0 } > WIDTH
    }
}

#[derive(Default)]
struct Line {
    code: String,
    column: usize,
    /// A comment that follows code.
    comment: Option<String>,
}

struct Printer<'a> {
    styles: Styles<'a>,
    lines: Vec<Line>,
}

impl Printer<'_> {
    fn line(&mut self) -> &mut Line {
        self.lines.last_mut().expect("there is always a line")
    }

    fn write(&mut self, text: &str) {
        let line = self.line();
        line.code += text;
        line.column = match text.rsplit_once('\n') {
            Some((_, last)) => last.width(),
            None => line.column + text.width(),
        };
    }

    fn start_line(&mut self, breaks: usize, indent: usize) {
        self.lines.extend((0..breaks).map(|_| Line::default()));
        self.write(&" ".repeat(indent));
    }

    /// Writes what comes between a node and the token before it in its list.
    fn separate(&mut self, previous: Option<TokenKind>, node: &Node, indent: usize) {
        match previous {
            None => {}
            Some(_) if node.breaks > 0 => self.start_line(node.breaks, indent),
            Some(TokenKind::Prefix) if node.token.kind != TokenKind::Comment => {}
            Some(_) => self.write(" "),
        }
    }

    fn node(&mut self, node: &mut Node, is_data: bool, closers: usize) {
        if node.is_list() {
            self.list(node, is_data, closers);
        } else if node.is_line_comment() && !self.line().code.trim_start().is_empty() {
            self.line().comment = Some(node.token.text.to_owned());
        } else {
            self.write(node.token.text);
        }
    }

    fn list(&mut self, list: &mut Node, is_data: bool, closers: usize) {
        let start = self.line().column;
        let style = if is_data {
            Style::Data
        } else {
            self.styles.of_list(list)
        };
        let has_forms = !is_data && list.items.iter().skip(1).any(Node::is_list);
        // Each form of the first line then gets a line of its own. Otherwise lines are filled.
        let mut breaks_all = has_forms && list.overflows(start, closers);
        self.write(list.token.text);
        let (count, head) = (
            list.items.len(),
            list.items.first().map_or("", |head| head.token.text),
        );
        let (mut position, mut first_operand, mut previous) = (0, None, None::<Token>);
        let mut is_first_line = true;
        for (index, item) in list.items.iter_mut().enumerate() {
            let indent = style.indent(start, position, first_operand);
            let closers = if index + 1 == count { closers + 1 } else { 0 };
            let is_joined = previous.is_some_and(|token| {
                matches!(token.kind, TokenKind::Prefix | TokenKind::Punctuation)
            });
            let is_comment = item.token.kind == TokenKind::Comment;
            // The words of `(pattern in items)` and `(pattern when test ...)` stay with their neighbours.
            let is_word = |token: Token| matches!(token.text, "in" | "when" | "=");
            let is_joined = is_joined
                || (matches!(style, Style::Data)
                    && (is_word(item.token) || previous.is_some_and(is_word)));
            breaks_all &= index == 0 || item.breaks == 0;
            if item.breaks == 0
                && !is_joined
                && !is_comment
                && position >= style.kept_on_first_line()
                && indent <= DEEPEST_BREAK
                && (breaks_all || item.overflows(self.line().column + 1, closers))
            {
                item.breaks = 1;
            }
            self.separate(previous.map(|token| token.kind), item, indent);
            is_first_line &= index == 0 || item.breaks == 0;
            if position == 1 && is_first_line && !is_comment {
                first_operand.get_or_insert(self.line().column);
            }
            let is_quoted = previous.is_some_and(|token| token.text == "'");
            self.node(
                item,
                is_data || is_quoted || style::is_list_of_names(head, position),
                closers,
            );
            let is_ignored = previous.is_some_and(|token| token.text == "#;");
            position +=
                usize::from(!is_comment && !is_ignored && item.token.kind != TokenKind::Prefix);
            previous = Some(item.token);
        }
        if list.items.last().is_some_and(Node::is_line_comment) {
            self.start_line(1, style.indent(start, position, first_operand));
        }
        self.write(list.closer);
    }

    /// The comments at the ends of consecutive lines start in one column.
    fn finish(self) -> String {
        let mut text = String::new();
        for run in self
            .lines
            .chunk_by(|line, next| line.comment.is_some() && next.comment.is_some())
        {
            let end = |line: &Line| line.column - (line.code.len() - line.code.trim_end().len());
            let column = run.iter().map(end).max().unwrap_or(0) + 1;
            for line in run {
                text += line.code.trim_end();
                if let Some(comment) = &line.comment {
                    text.extend([&" ".repeat(column - end(line)), &**comment]);
                }
                text.push('\n');
            }
        }
        text.trim_start().to_owned()
    }
}

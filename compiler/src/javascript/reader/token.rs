//! The tokens, and the words and operators that are refused wherever they stand.

use logos::{Lexer, Logos};

use crate::javascript::syntax::Operator;

#[derive(Clone, Copy, Debug, Logos, PartialEq, Eq)]
#[logos(extras = Vec<Brace>)]
#[logos(skip r"[ \t\n\r\x0b\x0c\u{a0}\u{feff}\u{2028}\u{2029}]+")]
#[logos(skip(r"//[^\n\r\u{2028}\u{2029}]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
pub(in crate::javascript) enum Token {
    #[regex(r"[\p{XID_Start}_$][\p{XID_Continue}$]*")]
    Name,
    #[regex(r"#[\p{XID_Start}_$][\p{XID_Continue}$]*")]
    PrivateName,
    #[regex(r"[0-9][0-9A-Za-z_]*(\.[0-9A-Za-z_]*)?|\.[0-9]+|[0-9]+[eE]-[0-9]+")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*'"#)]
    String,
    /// A template without substitutions.
    #[token("`", |lexer| template(lexer, [Token::Template, Token::TemplateHead]))]
    Template,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("{", |lexer| lexer.extras.push(Brace::Plain))]
    OpenObject,
    #[token("}", close_brace)]
    CloseBrace,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token("...")]
    Ellipsis,
    #[token("?")]
    Question,
    #[token("?.")]
    QuestionDot,
    #[token("??")]
    Coalesce,
    #[token(":")]
    Colon,
    #[token("=>")]
    Arrow,
    #[token("!")]
    Not,
    #[token("~")]
    Tilde,
    #[token("||")]
    Or,
    #[token("&&")]
    And,
    #[token("|")]
    BitOr,
    #[token("^")]
    BitXor,
    #[token("&")]
    BitAnd,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("**")]
    Power,
    #[token("=")]
    Assign,
    #[token("===", |_| Operator::StrictlyEqual)]
    #[token("!==", |_| Operator::StrictlyUnequal)]
    #[token("==", |_| Operator::Equal)]
    #[token("!=", |_| Operator::Unequal)]
    Equality(Operator),
    #[token("<", |_| Operator::Less)]
    #[token("<=", |_| Operator::LessOrEqual)]
    #[token(">", |_| Operator::Greater)]
    #[token(">=", |_| Operator::GreaterOrEqual)]
    Relation(Operator),
    #[token("<<", |_| Operator::ShiftLeft)]
    #[token(">>", |_| Operator::ShiftRight)]
    #[token(">>>", |_| Operator::ShiftRightUnsigned)]
    Shift(Operator),
    #[token("++", |_| Operator::Add)]
    #[token("--", |_| Operator::Subtract)]
    Increment(Operator),
    #[token("+=", |_| Operator::Add)]
    #[token("-=", |_| Operator::Subtract)]
    #[token("*=", |_| Operator::Multiply)]
    #[token("/=", |_| Operator::Divide)]
    #[token("%=", |_| Operator::Remainder)]
    #[token("**=", |_| Operator::Power)]
    #[token("&=", |_| Operator::BitAnd)]
    #[token("|=", |_| Operator::BitOr)]
    #[token("^=", |_| Operator::BitXor)]
    #[token("<<=", |_| Operator::ShiftLeft)]
    #[token(">>=", |_| Operator::ShiftRight)]
    #[token(">>>=", |_| Operator::ShiftRightUnsigned)]
    #[token("&&=", |_| Operator::And)]
    #[token("||=", |_| Operator::Or)]
    #[token("??=", |_| Operator::Coalesce)]
    CompoundAssign(Operator),
    #[token("/*")]
    OpenComment,
    /// One of the spellings in [`REFUSED`].
    #[token("<!--")]
    Refused,
    // The parts of a template that end in `${`, or start with `}`.
    TemplateHead,
    TemplateMiddle,
    TemplateTail,

    // The scanner makes the rest, from a token and its context.
    OpenBlock,
    OpenClass,
    OpenParameters,
    /// The name with which a class declares a field or a method.
    MemberName,
    // These stand in for refused words, so that the rest of their statement can be read.
    RefusedOperand,
    RefusedPrefix,
    RefusedInfix,
    FunctionDeclaration,
    Function,
    Break,
    Case,
    Catch,
    Class,
    Const,
    Continue,
    Debugger,
    Default,
    Do,
    Else,
    Export,
    Extends,
    False,
    Finally,
    For,
    Get,
    If,
    Import,
    Let,
    New,
    Null,
    Return,
    Set,
    Static,
    Switch,
    This,
    Throw,
    True,
    Try,
    Undefined,
    Var,
    While,
}

/// What an opening brace belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::javascript) enum Brace {
    Plain,
    Substitution,
}

fn close_brace(lexer: &mut Lexer<Token>) -> Result<Token, ()> {
    match lexer.extras.pop() {
        Some(Brace::Substitution) => template(lexer, [Token::TemplateTail, Token::TemplateMiddle]),
        _ => Ok(Token::CloseBrace),
    }
}

/// Reads a template's text. Gives the first token if the template ends there, and the second if a
/// substitution follows.
fn template(lexer: &mut Lexer<Token>, [ended, continued]: [Token; 2]) -> Result<Token, ()> {
    let text = lexer.remainder();
    let mut bytes = text.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'`' => {
                lexer.bump(index + 1);
                return Ok(ended);
            }
            b'$' if text[index..].starts_with("${") => {
                lexer.bump(index + 2);
                lexer.extras.push(Brace::Substitution);
                return Ok(continued);
            }
            _ => {}
        }
    }
    lexer.bump(text.len());
    Err(())
}

impl Token {
    /// What a word is, unless it names a field.
    pub(super) fn of_word(word: &str) -> Self {
        match word {
            "break" => Self::Break,
            "case" => Self::Case,
            "catch" => Self::Catch,
            "class" => Self::Class,
            "const" => Self::Const,
            "continue" => Self::Continue,
            "debugger" => Self::Debugger,
            "default" => Self::Default,
            "do" => Self::Do,
            "else" => Self::Else,
            "export" => Self::Export,
            "extends" => Self::Extends,
            "false" => Self::False,
            "finally" => Self::Finally,
            "for" => Self::For,
            "function" => Self::Function,
            "if" => Self::If,
            "import" => Self::Import,
            "let" => Self::Let,
            "new" => Self::New,
            "null" => Self::Null,
            "return" => Self::Return,
            "switch" => Self::Switch,
            "this" => Self::This,
            "throw" => Self::Throw,
            "true" => Self::True,
            "try" => Self::Try,
            "undefined" => Self::Undefined,
            "var" => Self::Var,
            "while" => Self::While,
            _ if refused(word).is_some() => Self::Refused,
            _ => Self::Name,
        }
    }

    /// Whether this is a whole expression.
    pub(super) fn is_operand(self) -> bool {
        use Token::*;
        let is_name = matches!(self, Name | PrivateName | MemberName | RefusedOperand);
        let is_keyword = matches!(self, True | False | Null | Undefined | This);
        is_name || is_keyword || matches!(self, Number | String | Template)
    }

    /// Whether a statement goes on with this, even at the start of a line.
    pub(super) fn continues_line(self) -> bool {
        use Token::*;
        let is_bracket = matches!(self, Open | Close | OpenSquare | CloseSquare)
            || matches!(
                self,
                Template | TemplateHead | TemplateMiddle | TemplateTail
            );
        let is_punctuation = matches!(
            self,
            Semicolon | Comma | Dot | QuestionDot | Question | Colon | Arrow
        );
        let is_arithmetic = matches!(self, Plus | Minus | Star | Slash | Percent | Power);
        let is_bitwise = matches!(self, BitOr | BitXor | BitAnd | Shift(_));
        let is_test = matches!(self, Or | And | Coalesce | Equality(_) | Relation(_));
        let is_assignment = matches!(self, Assign | CompoundAssign(_));
        is_bracket || is_punctuation || is_arithmetic || is_bitwise || is_test || is_assignment
    }
}

pub(in crate::javascript) const INHERITANCE: &str =
    "give the class all its members, or keep the other object in a field";

/// Spellings, the feature that they belong to, and what to do instead.
#[rustfmt::skip]
const REFUSED: &[(&[&str], &str, &str)] = &[
    (&["super"], "inheritance", INHERITANCE),
    (&["async", "await"], "`async` and `await`", "a bot answers at once: write an ordinary function"),
    (&["yield"], "generators", "return an array, or a closure that gives the next value"),
    (&["void"], "`void`", "write `undefined`"),
    (&["NaN"], "`NaN`", "every number is a 32-bit integer"),
    (&["Infinity"], "`Infinity`", "write a large integer, such as `1e9`"),
    (&["typeof"], "`typeof`", "values carry no type at run time: test for a missing one with `=== undefined`"),
    (&["instanceof"], "`instanceof`", "values carry no type at run time"),
    (&["in"], "`in`", "an object's fields are fixed; use `has` on a `Map`, or `for...of` on an array"),
    (&["delete"], "`delete`", "an object's fields are fixed; assign `undefined`, or use a `Map`"),
    (&["arguments"], "`arguments`", "name each parameter, or pass an array"),
    (&["eval"], "`eval`", "all code is compiled before it runs"),
    (&["with"], "`with`", "take the object apart: `const { x, y } = point;`"),
    (&["enum", "implements", "interface", "package", "private", "protected", "public", "static"], "a reserved word", "choose another name"),
    (&["<!--"], "HTML comments", "write `//`, or put a space after the `<`"),
];

/// The feature that a word or operator belongs to and a hint, if it is refused.
pub(super) fn refused(text: &str) -> Option<(&'static str, &'static str)> {
    let row = REFUSED.iter().find(|(words, ..)| words.contains(&text));
    row.map(|&(_, feature, hint)| (feature, hint))
}

/// The tokens that fit where this refused one stands, so that the rest of its statement can be read.
pub(super) fn substitute(text: &str) -> Option<&'static [Token]> {
    Some(match text {
        "NaN" | "Infinity" | "arguments" | "eval" | "super" => &[Token::RefusedOperand],
        "typeof" | "void" | "delete" | "await" | "yield" => &[Token::RefusedPrefix],
        "in" | "instanceof" => &[Token::RefusedInfix],
        "async" | "*" => &[],
        _ => return None,
    })
}

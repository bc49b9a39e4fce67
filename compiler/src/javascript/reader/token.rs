//! The tokens, and the words and operators that are refused wherever they stand.

use logos::Logos;

use crate::javascript::syntax::Operator;

#[derive(Clone, Copy, Debug, Logos, PartialEq, Eq)]
#[logos(skip r"[ \t\n\r\x0b\x0c\u{a0}\u{feff}\u{2028}\u{2029}]+")]
#[logos(skip(r"//[^\n\r\u{2028}\u{2029}]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
pub(in crate::javascript) enum Token {
    #[regex(r"[\p{XID_Start}_$][\p{XID_Continue}$]*")]
    Name,
    #[regex(r"[0-9][0-9A-Za-z_]*(\.[0-9A-Za-z_]*)?|\.[0-9]+|[0-9]+[eE]-[0-9]+")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*'"#)]
    String,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("{")]
    OpenObject,
    #[token("}")]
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
    CompoundAssign(Operator),
    #[token("/*")]
    OpenComment,
    /// One of the operators in [`REFUSED`].
    #[regex(r"`|\?\?|\?\.|<!--")]
    Refused,

    // The scanner makes the rest, from a token and its context.
    OpenBlock,
    OpenParameters,
    FunctionDeclaration,
    Function,
    Break,
    Case,
    Const,
    Continue,
    Debugger,
    Default,
    Do,
    Else,
    Export,
    False,
    For,
    If,
    Import,
    Let,
    New,
    Null,
    Return,
    Switch,
    This,
    True,
    Var,
    While,
}

impl Token {
    /// What a word is, unless it names a field.
    pub(super) fn of_word(word: &str) -> Self {
        match word {
            "break" => Self::Break,
            "case" => Self::Case,
            "const" => Self::Const,
            "continue" => Self::Continue,
            "debugger" => Self::Debugger,
            "default" => Self::Default,
            "do" => Self::Do,
            "else" => Self::Else,
            "export" => Self::Export,
            "false" => Self::False,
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
            "true" => Self::True,
            "var" => Self::Var,
            "while" => Self::While,
            _ if refused(word).is_some() => Self::Refused,
            _ => Self::Name,
        }
    }

    /// Whether this is a whole expression.
    pub(super) fn is_operand(self) -> bool {
        use Token::*;
        matches!(self, Name | Number | String | True | False | Null | This)
    }

    /// Whether a statement goes on with this, even at the start of a line.
    pub(super) fn continues_line(self) -> bool {
        use Token::*;
        let is_bracket = matches!(self, Open | Close | OpenSquare | CloseSquare);
        let is_punctuation = matches!(self, Semicolon | Comma | Dot | Question | Colon | Arrow);
        let is_arithmetic = matches!(self, Plus | Minus | Star | Slash | Percent | Power);
        let is_bitwise = matches!(self, BitOr | BitXor | BitAnd | Shift(_));
        let is_test = matches!(self, Or | And | Equality(_) | Relation(_));
        let is_assignment = matches!(self, Assign | CompoundAssign(_));
        is_bracket || is_punctuation || is_arithmetic || is_bitwise || is_test || is_assignment
    }
}

/// Spellings, the feature that they belong to, and what to do instead.
#[rustfmt::skip]
const REFUSED: &[(&[&str], &str, &str)] = &[
    (&["class", "extends", "super"], "classes", "write a function that returns an object"),
    (&["try", "catch", "finally", "throw"], "exceptions", "return a value that stands for failure, such as -1"),
    (&["async", "await"], "`async` and `await`", "a bot answers at once: write an ordinary function"),
    (&["yield"], "generators", "return an array, or a closure that gives the next value"),
    (&["undefined", "void"], "`undefined`", "let -1 stand for no number, and `null` for no object"),
    (&["NaN"], "`NaN`", "every number is a 32-bit integer"),
    (&["Infinity"], "`Infinity`", "use a large integer, such as `1e9`"),
    (&["typeof"], "`typeof`", "values carry no type at run time"),
    (&["instanceof"], "`instanceof`", "values carry no type at run time"),
    (&["in"], "`in`", "an object's fields are fixed; go through an array with `for...of`"),
    (&["delete"], "`delete`", "an object's fields are fixed; shorten an array with `pop`"),
    (&["arguments"], "`arguments`", "name each parameter, or pass an array"),
    (&["eval"], "`eval`", "all code is compiled before it runs"),
    (&["with"], "`with`", "take the object apart: `const { x, y } = point;`"),
    (&["enum", "implements", "interface", "package", "private", "protected", "public", "static"], "a reserved word", "choose another name"),
    (&["`"], "template strings", "the machine has no text: use numbers"),
    (&["??"], "`??`", "write `value === null ? fallback : value`"),
    (&["?."], "`?.`", "test for `null` first, and then write `.`"),
    (&["<!--"], "HTML comments", "write `//`, or put a space after the `<`"),
];

/// The feature that a word or operator belongs to and a hint, if it is refused.
pub(super) fn refused(text: &str) -> Option<(&'static str, &'static str)> {
    let row = REFUSED.iter().find(|(words, ..)| words.contains(&text));
    row.map(|&(_, feature, hint)| (feature, hint))
}

/// A token that fits where this refused one stands, so that the rest of its statement can be read.
pub(super) fn substitute(text: &str) -> Option<Token> {
    match text {
        "undefined" | "NaN" | "Infinity" | "arguments" | "eval" => Some(Token::Name),
        "typeof" | "void" | "delete" | "await" => Some(Token::Not),
        _ => None,
    }
}

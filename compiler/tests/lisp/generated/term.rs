//! Source as a tree, read without any help from the compiler.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub(super) enum Term {
    Integer(i32),
    Name(Rc<str>),
    List(Rc<[Term]>),
}

impl Term {
    /// The list of a text's top-level forms.
    pub(super) fn read(text: &str) -> Self {
        let mut open = vec![Vec::new()];
        for word in text
            .replace('(', " ( ")
            .replace(')', " ) ")
            .split_whitespace()
        {
            let term = match word {
                "(" => {
                    open.push(Vec::new());
                    continue;
                }
                ")" => Self::List(open.pop().unwrap().into()),
                _ => word
                    .parse()
                    .map_or_else(|_| Self::Name(word.into()), Self::Integer),
            };
            open.last_mut().unwrap().push(term);
        }
        Self::List(open.pop().unwrap().into())
    }

    /// The files of a program, as [`support::split`](crate::support::split) takes them. Each form
    /// `(module)` ends a file, and each file imports all that came before it.
    pub(super) fn text(&self) -> String {
        let mut imports = "array box cycles integer".to_owned();
        let mut files = Vec::new();
        for forms in self.items().split(|form| form.to_string() == "(module)") {
            let forms: String = forms.iter().map(|form| format!("{form}\n")).collect();
            files.push(format!("(import {imports})\n{forms}"));
            imports += &format!(" m{}", files.len());
        }
        let main = files.pop().unwrap_or_default();
        let modules = (1..).zip(files);
        modules.fold(main, |text, (number, file)| {
            format!("{text}; file m{number}.lm\n{file}")
        })
    }

    pub(super) fn items(&self) -> &[Term] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Name(name) => name,
            _ => "",
        }
    }

    /// The name at the head of a list, and the items after it.
    pub(super) fn form(&self) -> (&str, &[Term]) {
        let split = self.items().split_first();
        split.map_or(("", &[]), |(head, operands)| (head.name(), operands))
    }

    /// Cuts out all that can go while the term stays `interesting`.
    pub(super) fn shrink(self, interesting: &dyn Fn(&Self) -> bool) -> Self {
        let Self::List(items) = &self else {
            return self;
        };
        let zero = Self::Integer(0);
        if let Some(simpler) = items
            .iter()
            .chain([&zero])
            .find(|simpler| interesting(simpler))
        {
            return simpler.clone().shrink(interesting);
        }
        let mut items = items.to_vec();
        for index in (0..items.len()).rev() {
            let with = |item: &[Self]| {
                Self::List([&items[..index], item, &items[index + 1..]].concat().into())
            };
            if interesting(&with(&[])) {
                items.remove(index);
            } else {
                let shrunk = items[index]
                    .clone()
                    .shrink(&|item| interesting(&with(std::slice::from_ref(item))));
                items[index] = shrunk;
            }
        }
        Self::List(items.into())
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Name(name) => out.write_str(name),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(out, "({})", items.join(" "))
            }
        }
    }
}

//! disp as it is written. Types are expressions here.

use crate::Origin;
use crate::error::Span;

#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Debug)]
pub(super) struct Expr<'a> {
    pub form: Form<'a>,
    pub span: Span,
    pub depth: usize,
}

#[derive(Debug)]
pub(super) enum Form<'a> {
    Leaf,
    Name(&'a str),
    Number(u32),
    String(&'a str),
    /// `use "file"`
    Use(&'a str),
    List(Vec<Expr<'a>>),
    /// The function, then its arguments.
    Apply(Vec<Expr<'a>>),
    Lambda(Vec<Name<'a>>, Box<Expr<'a>>),
    /// The value, then the body.
    Let(Name<'a>, Box<[Expr<'a>; 2]>),
    If(Box<[Expr<'a>; 3]>),
    Infix(Operator, Box<[Expr<'a>; 2]>),
    /// `x.f`
    Method(Box<Expr<'a>>, Name<'a>),
    /// `xs[k]`
    Index(Box<Expr<'a>>, u32),
    Match(Box<Expr<'a>>, Vec<Arm<'a>>),
    /// `{a : A, b : B} -> R`
    Group(Vec<(Name<'a>, Expr<'a>)>, Box<Expr<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    And,
    Or,
    Arrow,
}

impl Form<'_> {
    /// How deep the source for this will nest.
    pub fn depth(&self) -> usize {
        let deepest = |parts: &[Expr]| parts.iter().map(|part| part.depth).max().unwrap_or(0);
        1 + match self {
            Form::Leaf | Form::Name(_) | Form::Number(_) | Form::String(_) | Form::Use(_) => 0,
            Form::List(parts) | Form::Apply(parts) => deepest(parts),
            Form::Let(_, parts) | Form::Infix(_, parts) => deepest(&**parts),
            Form::If(parts) => deepest(&**parts),
            Form::Lambda(_, part) | Form::Method(part, _) => part.depth,
            Form::Index(part, index) => part.depth + *index as usize,
            Form::Match(subject, arms) => arms.iter().map(|arm| arm.body.depth).fold(subject.depth, usize::max),
            Form::Group(domains, rest) => {
                domains.iter().map(|(_, ty)| ty.depth).fold(rest.depth, usize::max) + domains.len()
            }
        }
    }
}

impl<'a> Expr<'a> {
    /// The `f` of `x.f`.
    pub fn method(&self) -> Option<Name<'a>> {
        if let Form::Method(_, name) = self.form { Some(name) } else { None }
    }

    /// The parameters of the lambdas that this starts with.
    pub fn parameters(&self) -> Vec<Name<'a>> {
        let (mut names, mut rest) = (Vec::new(), self);
        while let Form::Lambda(more, body) = &rest.form {
            names.extend(more);
            rest = body;
        }
        names
    }

    /// What is applied, and to what, which may be nothing. The `x` of a head `x.f` is its first argument.
    pub fn spine(&self) -> (&Expr<'a>, Vec<&Expr<'a>>) {
        let (mut head, mut arguments) = (self, Vec::new());
        while let Form::Apply(parts) = &head.form {
            arguments.extend(parts[1..].iter().rev());
            head = &parts[0];
        }
        if let Form::Method(subject, _) = &head.form {
            arguments.push(subject);
        }
        arguments.reverse();
        (head, arguments)
    }
}

#[derive(Debug)]
pub(super) struct Arm<'a> {
    /// A constructor, or `_`.
    pub constructor: Name<'a>,
    pub fields: Vec<Name<'a>>,
    pub body: Expr<'a>,
}

#[derive(Debug)]
pub(super) enum Item<'a> {
    Import {
        path: Name<'a>,
        raw: bool,
    },
    /// One definition, or a `rec` and those joined to it by `with`.
    Definitions {
        members: Vec<Definition<'a>>,
        recursive: bool,
        exported: bool,
    },
    Test(Expr<'a>, Expr<'a>),
    Claim(Name<'a>, Origin, Claim<'a>),
    Type(Name<'a>, Vec<Name<'a>>, Expr<'a>),
    Data(Data<'a>),
}

#[derive(Debug)]
pub(super) struct Definition<'a> {
    pub name: Name<'a>,
    pub annotation: Option<Expr<'a>>,
    /// Whether it is written with `:=>`, so that the annotation binds its parameters.
    pub binds: bool,
    pub body: Expr<'a>,
}

#[derive(Debug)]
pub(super) struct Data<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Name<'a>>,
    pub variants: Vec<Variant<'a>>,
}

#[derive(Debug)]
pub(super) struct Variant<'a> {
    pub name: Name<'a>,
    pub fields: Vec<(Name<'a>, Expr<'a>)>,
    pub shape: Option<Expr<'a>>,
}

#[derive(Debug, Default)]
pub(super) struct Claim<'a> {
    pub variables: Vec<(Name<'a>, Option<Expr<'a>>)>,
    pub premises: Vec<Atom<'a>>,
    pub conclusions: Vec<Atom<'a>>,
    pub induction: Option<Name<'a>>,
    pub measure: Vec<Expr<'a>>,
    pub using: Vec<Name<'a>>,
}

/// With a type and no right side it is a membership; with neither, the left side is `true`.
#[derive(Debug)]
pub(super) struct Atom<'a> {
    pub left: Expr<'a>,
    pub ty: Option<Expr<'a>>,
    pub right: Option<Expr<'a>>,
}

//! Parses expressions and types, with disp's rules for where an application ends.

use super::ast::{Arm, Expr, Form, Name, Operator};
use super::lexer::{self, KEYWORDS, Kind, Token};
use crate::error::{Fault, Reading, Span, clipped};
use crate::{deeper, limits};

/// What ends an application besides the usual. Brackets clear all of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Stops {
    /// The end of the line, in the value of a block's `let`.
    pub line: bool,
    /// A `{` that starts no lambda, after `if` or `match`.
    pub brace: bool,
    /// A line that starts the next arm.
    pub arm: bool,
    /// `by` and `using`, in a claim.
    pub hint: bool,
}

pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    pub next: usize,
    stops: Stops,
    nesting: usize,
}

const RECORDS: &str = "records are not supported yet; declare a type with `data` instead";

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Reading<Self> {
        Ok(Parser { text, tokens: lexer::tokens(text)?, next: 0, stops: Stops::default(), nesting: 0 })
    }

    pub fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token {
        self.token(self.next)
    }

    /// The text of a token. That of a string has its quotes, so it is never taken for a word.
    pub fn word(&self, index: usize) -> &'a str {
        match self.token(index).span.of(self.text) {
            "→" => "->",
            word => word,
        }
    }

    pub fn at(&self, word: &str) -> bool {
        self.word(self.next) == word
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.at(word);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, word: &str) -> Reading<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn expected(&self, wanted: &str) -> Fault {
        let (span, found) = (self.peek().span, self.word(self.next));
        let fault = match self.peek().kind {
            Kind::End => span.fault(format!("expected {wanted}, but the text ends")),
            _ => span.fault(format!("expected {wanted}, found `{}`", clipped(found.lines().next().unwrap_or(found)))),
        };
        match found {
            "<" | ">" | "#" | "<-" => {
                fault.help("there is no such operator; sum types are written with `data` and `match`")
            }
            "->" | "." if self.peek().starts_line => fault.help(format!("a line may not start with `{found}`")),
            "t" => fault.help("`t` is the leaf, and cannot be a name"),
            _ => fault,
        }
    }

    /// The next token, which must be of this kind.
    pub fn take(&mut self, kind: Kind, wanted: &str) -> Reading<Name<'a>> {
        if self.peek().kind != kind {
            return Err(self.expected(wanted));
        }
        self.next += 1;
        let (text, span) = (self.word(self.next - 1), self.token(self.next - 1).span);
        Ok(Name { text: if kind == Kind::String { &text[1..text.len() - 1] } else { text }, span })
    }

    pub fn name(&mut self) -> Reading<Name<'a>> {
        self.take(Kind::Name, "a name")
    }

    /// Names up to the next token of another kind.
    pub fn names(&mut self) -> Vec<Name<'a>> {
        std::iter::from_fn(|| (self.peek().kind == Kind::Name).then(|| self.name().ok())?).collect()
    }

    pub fn with<T>(&mut self, stops: Stops, parse: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        let outer = std::mem::replace(&mut self.stops, stops);
        let parsed = parse(self);
        self.stops = outer;
        parsed
    }

    pub fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        parse: impl FnOnce(&mut Self) -> Reading<T>,
    ) -> Reading<T> {
        self.expect(open)?;
        let parsed = self.with(Stops::default(), parse)?;
        self.expect(close).map(|()| parsed)
    }

    /// Parts with commas between them, in brackets.
    pub fn listed<T>(&mut self, brackets: [&str; 2], part: impl Fn(&mut Self) -> Reading<T>) -> Reading<Vec<T>> {
        self.bracketed(brackets, |this| {
            let mut parts = Vec::new();
            while !this.at(brackets[1]) {
                parts.push(part(this)?);
                if !this.eat(",") && !this.at(brackets[1]) {
                    return Err(this.expected(&format!("`,` or `{}`", brackets[1])));
                }
            }
            Ok(parts)
        })
    }

    /// `{a, b : B}`
    pub fn binders(&mut self) -> Reading<Vec<(Name<'a>, Option<Expr<'a>>)>> {
        self.listed(["{", "}"], |this| Ok((this.name()?, if this.eat(":") { Some(this.expr()?) } else { None })))
    }

    fn node(&self, start: Span, form: Form<'a>) -> Reading<Expr<'a>> {
        let (depth, span) = (form.depth(), start.to(self.token(self.next - 1).span));
        if depth > limits::NESTING { start.too_deep() } else { Ok(Expr { form, span, depth }) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        if self.nesting > 2 * limits::NESTING {
            return self.peek().span.too_deep();
        }
        self.nesting += 1;
        let parsed = deeper(|| parse(self));
        self.nesting -= 1;
        parsed
    }

    pub fn expr(&mut self) -> Reading<Expr<'a>> {
        self.nested(|this| {
            let left = this.infix(0)?;
            if this.peek().starts_line || !this.eat("->") {
                return Ok(left);
            }
            let (start, right) = (left.span, this.expr()?);
            this.node(start, Form::Infix(Operator::Arrow, Box::new([left, right])))
        })
    }

    fn infix(&mut self, loosest: usize) -> Reading<Expr<'a>> {
        const OPERATORS: [(&str, Operator); 3] = [("||", Operator::Or), ("&&", Operator::And), ("==", Operator::Equal)];
        let mut left = self.application()?;
        while let Some(level) = (loosest..OPERATORS.len()).find(|&level| self.at(OPERATORS[level].0)) {
            self.next += 1;
            let (start, right) = (left.span, self.infix(level + 1)?);
            left = self.node(start, Form::Infix(OPERATORS[level].1, Box::new([left, right])))?;
        }
        Ok(left)
    }

    pub fn application(&mut self) -> Reading<Expr<'a>> {
        let function = self.postfix()?;
        if !self.continues() {
            return Ok(function);
        }
        let mut parts = vec![function, self.postfix()?];
        while self.continues() {
            parts.push(self.postfix()?);
        }
        self.node(parts[0].span, Form::Apply(parts))
    }

    /// Whether the next token starts another argument.
    fn continues(&self) -> bool {
        let token = self.peek();
        let is_argument = match (token.kind, self.word(self.next)) {
            (Kind::End, _) => false,
            (Kind::Name, "by" | "using") => !self.stops.hint,
            (Kind::Word, "{") => !self.stops.brace || self.at_binders(),
            (Kind::Word, word) => matches!(word, "(" | "[" | "if" | "match" | "use"),
            _ => true,
        };
        is_argument && !(token.starts_line && (self.stops.line || self.at_new_item()))
    }

    fn at_binders(&self) -> bool {
        self.at("{") && matches!(self.word(self.peek().partner as usize + 1), "=>" | "->")
    }

    /// Whether the line that starts here is an item or an arm of its own.
    pub fn at_new_item(&self) -> bool {
        let first = self.peek().kind;
        if first != Kind::Name && first != Kind::Leaf && !self.at("(") {
            return false;
        }
        if self.at("test") && !self.stops.arm && !self.token(self.next + 1).starts_line {
            return true;
        }
        let (mut index, mut only_names) = (self.next, true);
        loop {
            match self.word(index) {
                ":" | ":=" | "::" => return first != Kind::Leaf,
                "=" => return true,
                "=>" => return self.stops.arm && only_names,
                ";" | "->" | "==>" | ")" | "]" | "}" => return false,
                word if KEYWORDS.contains(&word) => return false,
                _ => only_names &= self.token(index).kind == Kind::Name,
            }
            index = self.token(index).partner as usize + 1;
            if self.token(index).starts_line {
                return false;
            }
        }
    }

    fn postfix(&mut self) -> Reading<Expr<'a>> {
        let mut expr = self.atom()?;
        loop {
            let (start, last) = (expr.span, self.token(self.next - 1));
            let touching = last.span.end == self.peek().span.start;
            let form = match self.word(self.next) {
                "." if !self.peek().starts_line => {
                    self.next += 1;
                    Form::Method(Box::new(expr), self.name()?)
                }
                "(" if touching => {
                    let arguments = self.listed(["(", ")"], Self::expr)?;
                    Form::Apply([expr].into_iter().chain(arguments).collect())
                }
                "[" if touching && !matches!(last.span.of(self.text), "}" | "△") => {
                    let index = self.bracketed(["[", "]"], Self::number);
                    let help = "a `[` that touches what precedes it indexes; put a space before a list";
                    Form::Index(Box::new(expr), index.map_err(|fault| fault.help(help))?)
                }
                _ => return Ok(expr),
            };
            expr = self.node(start, form)?;
        }
    }

    fn number(&mut self) -> Reading<u32> {
        let Name { text, span } = self.take(Kind::Number, "a number")?;
        if !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return span.fail(format!("`{}` is neither a number nor a name", clipped(text)));
        }
        let number = text.parse().ok().filter(|&number| number <= limits::NUMERAL);
        let too_large = || span.fault(format!("a numeral is a unary tree, and may be at most {}", limits::NUMERAL));
        number.ok_or_else(|| too_large().help("`std/int` has binary numbers"))
    }

    fn atom(&mut self) -> Reading<Expr<'a>> {
        let Token { kind, span: start, .. } = self.peek();
        let form = match (kind, self.word(self.next)) {
            (Kind::Name, _) => Form::Name(self.name()?.text),
            (Kind::Leaf, _) => self.take(kind, "").map(|_| Form::Leaf)?,
            (Kind::Number, _) => Form::Number(self.number()?),
            (Kind::String, _) => Form::String(self.take(kind, "")?.text),
            (_, "(") => self.bracketed(["(", ")"], Self::expr)?.form,
            (_, "[") => Form::List(self.listed(["[", "]"], Self::expr)?),
            (_, "{") if self.at_binders() => self.lambda_or_group()?,
            (_, "{") if self.word(self.next + 1) == "let" => self.bracketed(["{", "}"], Self::block)?.form,
            (_, "{") if matches!(self.word(self.next + 2), ":=" | ":") || self.word(self.next + 1) == "}" => {
                return start.fail(RECORDS);
            }
            (_, "{") => {
                let fault = start.fault("these braces are neither a lambda nor a block");
                return Err(fault.help("a lambda is `{x} => e`, and a block starts with `let`; to group, use `( )`"));
            }
            (_, "if") => self.nested(Self::conditional)?,
            (_, "match") => self.nested(Self::cases)?,
            (_, "use") => {
                self.next += 1;
                Form::Use(self.take(Kind::String, "a path in quotes")?.text)
            }
            _ => return Err(self.expected("an expression")),
        };
        self.node(start, form)
    }

    fn lambda_or_group(&mut self) -> Reading<Form<'a>> {
        let (start, binders) = (self.peek().span, self.binders()?);
        if binders.is_empty() {
            return start.fail("expected a parameter in these braces");
        }
        if self.eat("->") {
            let typed = |(name, ty): (Name<'a>, Option<Expr<'a>>)| match ty {
                Some(ty) => Ok((name, ty)),
                None => Err(name.span.fault("this parameter has no type").help("a lambda is written `{x} => e`")),
            };
            return Ok(Form::Group(binders.into_iter().map(typed).collect::<Reading<_>>()?, Box::new(self.expr()?)));
        }
        if let Some(ty) = binders.iter().find_map(|(_, ty)| ty.as_ref()) {
            let fault = ty.span.fault("a lambda's parameter cannot have a type, which nothing would check");
            return Err(fault.help("annotate the definition instead: `f : A -> B := {x} => e`"));
        }
        self.expect("=>")?;
        Ok(Form::Lambda(binders.into_iter().map(|(name, _)| name).collect(), Box::new(self.expr()?)))
    }

    /// Some `let`s and a result.
    fn block(&mut self) -> Reading<Expr<'a>> {
        let start = self.peek().span;
        if !self.at("let") || !matches!(self.word(self.next + 2), ":=" | ":" | "::") {
            let result = self.expr()?;
            self.eat(";");
            return if self.at(":=") { start.fail(RECORDS) } else { Ok(result) };
        }
        self.next += 1;
        let name = self.name()?;
        if !self.at(":=") {
            return self.peek().span.fail("a local `let` cannot have a type, which nothing would check");
        }
        self.next += 1;
        let value = self.with(Stops { line: true, ..Stops::default() }, Self::expr)?;
        if !self.eat(";") && !self.peek().starts_line {
            return Err(self.expected("`;` or a new line, then the block's result"));
        }
        let body = self.nested(Self::block)?;
        self.node(start, Form::Let(name, Box::new([value, body])))
    }

    fn conditional(&mut self) -> Reading<Form<'a>> {
        self.expect("if")?;
        let condition = self.with(Stops { brace: true, ..Stops::default() }, Self::application)?;
        if !self.eat("then") && !self.at("{") {
            return Err(self.expected("`then` or `{`").help("a condition with an infix operator needs parentheses"));
        }
        let yes = self.branch()?;
        self.expect("else")?;
        Ok(Form::If(Box::new([condition, yes, self.branch()?])))
    }

    fn branch(&mut self) -> Reading<Expr<'a>> {
        if self.at("{") && !self.at_binders() { self.bracketed(["{", "}"], Self::block) } else { self.expr() }
    }

    fn cases(&mut self) -> Reading<Form<'a>> {
        self.expect("match")?;
        let subject = self.with(Stops { brace: true, ..Stops::default() }, Self::expr)?;
        let arms = self.bracketed(["{", "}"], |this| {
            let mut arms = Vec::new();
            while !this.at("}") {
                let (constructor, fields) = (this.take(Kind::Name, "a constructor or `_`")?, this.names());
                this.expect("=>")
                    .map_err(|fault| fault.help("a pattern is one constructor and a name for each field"))?;
                let body = this.with(Stops { arm: true, ..Stops::default() }, Self::branch)?;
                arms.push(Arm { constructor, fields, body });
                if !(this.eat(";") || this.eat(",") || this.at("}") || this.peek().starts_line) {
                    return Err(this.expected("`;` or a new line between arms"));
                }
            }
            Ok(arms)
        })?;
        Ok(Form::Match(Box::new(subject), arms))
    }
}

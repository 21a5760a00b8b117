//! Parses the items of a file.

use super::ast::{Atom, Claim, Data, Definition, Item, Variant};
use super::lexer::Kind;
use super::parse_expr::{Parser, Stops};
use crate::Origin;
use crate::error::Reading;

impl<'a> Parser<'a> {
    /// Parses a whole text as one thing.
    pub fn whole<T>(text: &'a str, parse: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        let mut parser = Parser::new(text)?;
        let parsed = parse(&mut parser)?;
        if parser.peek().kind == Kind::End { Ok(parsed) } else { Err(parser.expected("nothing more")) }
    }

    pub fn items(&mut self) -> Reading<Vec<Item<'a>>> {
        let mut items = Vec::new();
        loop {
            while self.eat(";") {}
            if self.peek().kind == Kind::End {
                return Ok(items);
            }
            items.push(self.item()?);
            if !self.at(";") && !self.peek().starts_line {
                return Err(self.expected("`;` or a new line"));
            }
        }
    }

    fn at_definition(&self, index: usize) -> bool {
        matches!(self.word(index + 1), ":=" | ":" | "::")
    }

    /// Takes a word that is a keyword only before a name.
    fn eat_before_name(&mut self, word: &str) -> bool {
        let named = self.token(self.next + 1).kind == Kind::Name;
        let ends = (self.next + 1..).find(|&index| self.token(index).kind != Kind::Name);
        self.at(word) && named && ends.is_some_and(|end| self.at_definition(end - 1)) && self.eat(word)
    }

    fn item(&mut self) -> Reading<Item<'a>> {
        let start = self.peek().span;
        if self.eat("open") {
            if self.at("given") {
                return self.peek().span.fail("`given` is not supported yet");
            }
            self.expect("use")?;
            let (raw, path) = (self.eat("raw"), self.take(Kind::String, "a path in quotes")?);
            if self.at("{") && !self.peek().starts_line {
                self.next += 1;
                self.expect("}")
                    .map_err(|_| start.fault("arguments to an import need `given`, which is not supported yet"))?;
            }
            return Ok(Item::Import { path, raw });
        }
        if self.eat_before_name("given") {
            return start.fail("`given` is not supported yet");
        }
        for (word, origin) in [("claim", Origin::Claim), ("refute", Origin::Refute)] {
            if self.eat_before_name(word) {
                let name = self.name()?;
                self.expect(":=")?;
                return Ok(Item::Claim(name, origin, self.claim()?));
            }
        }
        if self.eat_before_name("type") {
            let (name, parameters) = (self.name()?, self.names());
            self.expect(":=")?;
            return Ok(Item::Type(name, parameters, self.expr()?));
        }
        if self.eat_before_name("data") {
            return self.data().map(Item::Data);
        }
        if self.eat_before_name("with") {
            return start.fail("`with` must follow a `rec` definition");
        }
        let (exported, recursive) = (!self.eat_before_name("let"), self.eat_before_name("rec"));
        if recursive || !exported || self.at_definition(self.next) {
            let mut members = vec![self.definition()?];
            while recursive && self.eat_joiner() {
                members.push(self.definition()?);
            }
            return Ok(Item::Definitions { members, recursive, exported });
        }
        let marked = self.eat("test");
        let left = self.expr()?;
        if !marked && self.at(":=") {
            let fault = left.span.fault("only a name can be defined");
            return Err(fault.help("parameters go in a lambda: `f := {x, y} => e`"));
        }
        if !marked && !self.at("=") {
            let fault = left.span.fault("expected a definition, a claim, a type, an import or a test");
            return Err(fault.help("such as `name := e`, `claim name := e : T` or `test a = b`"));
        }
        self.expect("=")?;
        Ok(Item::Test(left, self.expr()?))
    }

    fn eat_joiner(&mut self) -> bool {
        self.next += usize::from(self.at(";") && self.word(self.next + 1) == "with");
        self.eat_before_name("with")
    }

    fn definition(&mut self) -> Reading<Definition<'a>> {
        let name = self.name()?;
        let annotation = if self.eat(":") || self.eat("::") { Some(self.expr()?) } else { None };
        let binds = annotation.is_some() && self.eat(":=>");
        if !binds {
            let help = "a definition is `f := {x} => e` or `f : T := e`; a claim starts with `claim name :=`";
            self.expect(":=").map_err(|fault| fault.help(help))?;
        }
        Ok(Definition { name, annotation, binds, body: self.expr()? })
    }

    fn data(&mut self) -> Reading<Data<'a>> {
        let (name, parameters, mut variants) = (self.name()?, self.names(), Vec::new());
        self.expect(":=")?;
        let empty = self.eat("|") && (self.peek().starts_line || self.at(";"));
        while !empty && (variants.is_empty() || self.eat("|")) {
            let (name, mut fields) = (self.take(Kind::Name, "a constructor")?, Vec::new());
            while self.at("(") && (!self.peek().starts_line || self.word(self.next + 2) == ":") {
                fields.push(self.bracketed(["(", ")"], |this| {
                    let name = this.name()?;
                    this.expect(":").map_err(|fault| fault.help("a field is written `(name : Type)`"))?;
                    Ok((name, this.expr()?))
                })?);
            }
            let shaped = !self.at_definition(self.next) && self.eat("as");
            if !shaped && self.peek().kind == Kind::Name && !self.peek().starts_line {
                return Err(self.expected("a field, `as` or `|`").help("a field is written `(name : Type)`"));
            }
            variants.push(Variant { name, fields, shape: if shaped { Some(self.application()?) } else { None } });
        }
        Ok(Data { name, parameters, variants })
    }

    pub fn claim(&mut self) -> Reading<Claim<'a>> {
        self.with(Stops { hint: true, ..Stops::default() }, |this| {
            let mut claim = Claim::default();
            while this.word(this.next + 1) == "{" && this.eat("forall") {
                claim.variables.extend(this.binders()?);
                this.expect("=>")?;
            }
            loop {
                claim.conclusions.push(this.claim_atom()?);
                if this.eat("==>") {
                    claim.premises.append(&mut claim.conclusions);
                } else if !this.eat("/\\") {
                    break;
                }
            }
            while !this.at_definition(this.next) && (this.at("by") || this.at("using")) {
                this.hint(&mut claim)?;
            }
            Ok(claim)
        })
    }

    fn claim_atom(&mut self) -> Reading<Atom<'a>> {
        let left = self.expr()?;
        if self.eat(":") {
            return Ok(Atom { left, ty: Some(self.expr()?), right: None });
        }
        let ty = if self.eat("~") { Some(self.bracketed(["[", "]"], Self::expr)?) } else { None };
        let right = if ty.is_some() || self.eat("=") { Some(self.expr()?) } else { None };
        Ok(Atom { left, ty, right })
    }

    fn hint(&mut self, claim: &mut Claim<'a>) -> Reading<()> {
        if self.eat("using") {
            claim.using.extend(self.commas(Self::name)?);
            return Ok(());
        }
        self.expect("by")?;
        if claim.induction.is_none() && self.eat("induction") {
            claim.induction = Some(self.name()?);
        } else if claim.measure.is_empty() && self.eat("measure") {
            claim.measure = self.commas(Self::expr)?;
        } else {
            return Err(self.expected("one `induction` or one `measure`"));
        }
        Ok(())
    }

    fn commas<T>(&mut self, part: impl Fn(&mut Self) -> Reading<T>) -> Reading<Vec<T>> {
        let mut parts = vec![part(self)?];
        while self.eat(",") {
            parts.push(part(self)?);
        }
        Ok(parts)
    }
}

//! Claims: those that are written out, and those that signatures and quotients make.

use super::ast::{self, Expr, Form, Name, Operator};
use super::guess::Guesser;
use super::{Reader, check_distinct};
use crate::error::Reading;
use crate::scope::Value;
use crate::sorts::{Head, Sort};
use crate::workspace::{Reach, Stated};
use crate::{ClaimId, DefinitionId, Origin};
use treecert_kernel::{Atom, Claim, Tree, Type};

impl<'a> Reader<'_, 'a> {
    pub fn claim(&mut self, name: Name<'a>, origin: Origin, written: &ast::Claim<'a>) -> Reading<ClaimId> {
        let names: Vec<Name> = written.variables.iter().map(|(name, _)| *name).collect();
        check_distinct(names.iter().copied(), "variable")?;
        let mut stated = self.stated(name, origin);
        stated.statement.claim.variables = names.len() as u32;
        stated.statement.variables = names.iter().map(|name| name.text.to_owned()).collect();
        self.binding(&names, |this| this.fill_claim(&mut stated, written))?;
        if let Some(variable) = written.induction {
            let place = names.iter().position(|name| name.text == variable.text);
            let unknown = || variable.span.unknown("variable", variable.text, names.iter().map(|name| name.text));
            stated.statement.induction = Some(place.ok_or_else(unknown)? as u32);
        }
        stated.statement.using = written.using.iter().map(|&lemma| self.lemma(lemma)).collect::<Reading<_>>()?;
        stated.reach.datatypes = std::mem::take(&mut self.item.datatypes);
        Ok(self.finish(stated))
    }

    fn fill_claim(&mut self, stated: &mut Stated, written: &ast::Claim<'a>) -> Reading<()> {
        for (number, (_, ty)) in (0..).zip(&written.variables) {
            let sort = ty.as_ref().map_or(Ok(Sort::unknown()), |ty| self.sort(ty))?;
            if let Some(ty) = ty {
                let variable = self.workspace.forest.symbol(number);
                stated.statement.claim.premises.push(Atom::new(self.code(&sort, ty.span)?, variable, variable));
                stated.sorts.push(sort.clone());
            }
            stated.witness_sorts.push(sort);
        }
        let mut sorts = Vec::new();
        for (index, atom) in written.premises.iter().chain(&written.conclusions).enumerate() {
            let (atom, sort) = self.atom(atom, &mut stated.reach)?;
            let Claim { premises, conclusions, .. } = &mut stated.statement.claim;
            if index < written.premises.len() { premises } else { conclusions }.push(atom);
            sorts.push(sort);
        }
        for part in &written.measure {
            let part = self.side(part, &mut stated.reach)?;
            stated.statement.measure.push(part);
        }
        let mut guesser = Guesser::new(self.workspace, self.file);
        guesser.locals = self.item.locals.iter().copied().zip(stated.witness_sorts.iter().cloned()).collect();
        for (atom, sort) in written.premises.iter().chain(&written.conclusions).zip(&sorts) {
            let guess = guesser.both(&atom.left, atom.right.as_ref().unwrap_or(&atom.left), sort);
            stated.guessed.push(guess);
        }
        let calls = guesser.calls;
        stated.reach.instances = self.workspace.instances(calls);
        let (first, sort) = (&written.conclusions[0], &sorts[written.premises.len()]);
        let sides: Vec<&Expr> = [&first.left].into_iter().chain(&first.right).collect();
        let named = sides.iter().map(|side| self.parameters_of(side)).max_by_key(Vec::len).unwrap_or_default();
        self.name_arguments(stated, sort, first.ty.as_ref(), &named);
        if stated.statement.origin == Origin::Claim
            && written.premises.is_empty()
            && sort.arrows() > 0
            && !self.rest.is_empty()
        {
            let ty = stated.statement.claim.conclusions[0].ty;
            for side in sides {
                let own = self.definition_named(side).filter(|&side| self.workspace.definition(side).file == self.file);
                let Some(definition) = own else { continue };
                self.workspace.add_signature(definition, sort, ty);
                // The library states in this way the types that a function can have only once it is defined.
                if self.workspace.file(self.file).built_in {
                    let program = self.workspace.program_mut(definition);
                    (program.scheme, program.generic) = (sort.clone(), sort.has_variable());
                }
            }
        }
        stated.sorts.extend(sorts.into_iter().filter(|sort| !sort.is_unknown()));
        Ok(())
    }

    /// An atom, and its sort if one is written.
    fn atom(&mut self, written: &ast::Atom<'a>, reach: &mut Reach) -> Reading<(Atom, Sort)> {
        let left = self.side(&written.left, reach)?;
        let sort = written.ty.as_ref().map_or(Ok(Sort::unknown()), |ty| self.sort(ty))?;
        let ty = written.ty.as_ref().map_or(Ok(Type::TREE), |ty| self.code(&sort, ty.span))?;
        let right = match (&written.right, &written.ty) {
            (Some(right), _) => self.side(right, reach)?,
            (None, Some(_)) => left,
            (None, None) if self.workspace.tree_named(self.file, "true") == Some(Tree::LEAF) => Tree::LEAF,
            (None, None) => {
                let fault =
                    written.left.span.fault("a bare condition is ambiguous here, because `true` is not the leaf");
                return Err(
                    fault.help("write `= true` for the `true` in scope, or `= t` for what `==` and `if` take as true")
                );
            }
        };
        Ok((Atom::new(ty, left, right), sort))
    }

    fn side(&mut self, expr: &Expr<'a>, reach: &mut Reach) -> Reading<Tree> {
        self.item.keeps_calls = true;
        let source = self.source(expr)?;
        self.keeping_calls(&source, expr.span, reach)
    }

    fn definition_named(&self, expr: &Expr) -> Option<DefinitionId> {
        let Form::Name(name) = expr.form else { return None };
        match self.workspace.meanings(self.file, name).0 {
            Some(Value::Definition(definition)) if !self.item.locals.contains(&name) => Some(definition),
            _ => None,
        }
    }

    /// What the source calls the arguments that an expression still takes.
    fn parameters_of(&self, expr: &Expr) -> Vec<String> {
        let (head, arguments) = expr.spine();
        let names = match self.definition_named(head) {
            Some(definition) => self.workspace.program(definition).parameters.clone(),
            None => head.parameters().iter().map(|name| name.text.to_owned()).collect(),
        };
        names.into_iter().skip(arguments.len()).collect()
    }

    /// Names the argument under each arrow of a sort: as its type does, as the function does, or after its sort.
    fn name_arguments(&self, stated: &mut Stated, sort: &Sort, mut written: Option<&Expr>, parameters: &[String]) {
        let mut binders = Vec::new();
        while let Some(ty) = written {
            written = match &ty.form {
                Form::Infix(Operator::Arrow, parts) => {
                    binders.push("_");
                    Some(&parts[1])
                }
                Form::Group(group, result) => {
                    binders.extend(group.iter().map(|(name, _)| name.text));
                    Some(result)
                }
                _ => None,
            };
        }
        let mut taken = stated.statement.variables.clone();
        for (index, domain) in sort.split(sort.arrows()).0.into_iter().enumerate() {
            let given = binders.get(index).copied().into_iter().chain(parameters.get(index).map(String::as_str));
            let is_free = |name: &str| !name.is_empty() && !taken.iter().any(|other| other == name);
            let name = given.map(|name| name.trim_start_matches('_')).find(|name| is_free(name)).map(str::to_owned);
            taken.push(name.unwrap_or_else(|| self.workspace.name_for(&domain, is_free)));
            stated.witness_sorts.push(domain);
        }
        stated.statement.arguments = taken.split_off(stated.statement.variables.len());
    }

    fn lemma(&self, name: Name) -> Reading<ClaimId> {
        let scopes = || self.workspace.scopes(self.file).map(|(scope, _)| &scope.claims);
        match scopes().find_map(|claims| claims.get(name.text)) {
            Some(&claim) if self.workspace.statement(claim).origin == Origin::Refute => {
                name.span.fail(format!("`{}` is meant to be refuted, so it is no lemma", name.text))
            }
            Some(&claim) => Ok(claim),
            None if self
                .rest
                .iter()
                .any(|item| matches!(item, ast::Item::Claim(later, ..) if later.text == name.text)) =>
            {
                name.span.fail(format!("`{}` must be stated before the claim that uses it", name.text))
            }
            None => Err(name.span.unknown(
                "claim",
                name.text,
                scopes().flat_map(|claims| claims.keys().map(|name| &**name)),
            )),
        }
    }

    /// The claim that a definition is a member of a sort.
    pub fn membership(
        &mut self,
        name: Name,
        origin: Origin,
        member: DefinitionId,
        sort: &Sort,
        written: Option<&Expr>,
    ) -> Reading<ClaimId> {
        let (mut stated, tree) = (self.stated(name, origin), self.workspace.definition(member).tree);
        stated.statement.claim.conclusions.push(Atom::new(self.code(sort, name.span)?, tree, tree));
        stated.reach.definitions.push(member);
        stated.sorts.push(sort.clone());
        self.name_arguments(&mut stated, sort, written, &self.workspace.program(member).parameters);
        Ok(self.finish(stated))
    }

    /// Claims that the normalizer of each quotient in the item respects its base.
    pub fn claim_quotients(&mut self, item: Name) -> Reading<()> {
        for (normalizer, base) in
            std::mem::take(&mut self.item.quotients).into_iter().filter(|_| !self.raw).collect::<Vec<_>>()
        {
            let claims = &self.workspace.unit(self.file).scope.claims;
            let numbered = (1..).map(|number| format!("{}.quotient{number}", item.text));
            let text = [item.text.to_owned()].into_iter().chain(numbered).find(|name| !claims.contains_key(&**name));
            let (name, sort) =
                (Name { text: &text.unwrap_or_default(), ..item }, Sort::new(Head::Arrow, [base.clone(), base]));
            let claim = self.membership(name, Origin::Quotient, normalizer, &sort, None)?;
            self.list_claim(name, claim)?;
            if self.workspace.definition(normalizer).file == self.file {
                let ty = self.code(&sort, name.span)?;
                self.workspace.add_signature(normalizer, &sort, ty);
            }
        }
        Ok(())
    }

    pub fn list_claim(&mut self, name: Name, claim: ClaimId) -> Reading<()> {
        let unit = self.workspace.unit_mut(self.file);
        if unit.scope.claims.insert(name.text.into(), claim).is_some() {
            let fault = name.span.fault(format!("this file already has a claim named `{}`", name.text));
            return Err(fault.help("a signature or a quotient is a claim too, with the name of its item"));
        }
        unit.file.claims.push(claim);
        Ok(())
    }

    fn stated(&mut self, name: Name, origin: Origin) -> Stated {
        self.workspace.blank_claim(name.text, self.file, self.text.locate(name.span), origin)
    }

    fn finish(&mut self, mut stated: Stated) -> ClaimId {
        let used = |name: &&std::sync::Arc<str>| {
            stated.sorts.iter().any(|sort| sort.mentions(&|head| *head == Head::Variable((*name).clone())))
        };
        stated.statement.type_parameters =
            self.item.type_parameters.iter().filter(used).map(|name| name.to_string()).collect();
        self.workspace.add_claim(stated)
    }
}

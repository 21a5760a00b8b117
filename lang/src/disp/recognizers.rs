//! A discrete type in the place of a term is the program that tells its members from other trees.

use super::Reader;
use crate::compile::{Stuck, apply, choice, global, lambda};
use crate::error::{Reading, Span};
use crate::sorts::{Head, Sort};
use crate::{DefinitionId, Location, deeper};
use treecert_kernel::{Former, Map, Tree, Type};
use treecert_problem::{Arm, Source};

impl Reader<'_, '_> {
    pub fn recognizer(&mut self, sort: &Sort, span: Span) -> Reading<DefinitionId> {
        let ty = self.code(sort, span)?;
        if !self.workspace.forest.is_discrete(ty) {
            let fault = span.fault("this type has no recognizer, since it holds a function, a quotient or a stream");
            return Err(fault.help("state membership as a claim: `claim name := e : T`"));
        }
        let mut sorts = Map::default();
        for part in self.workspace.closure([sort]) {
            sorts.entry(self.code(&part, span)?).or_insert(part);
        }
        let location = self.text.locate(span);
        let made = self.recognizer_of(ty, &sorts, &location);
        made.map_err(|stuck| self.workspace.stuck_fault(stuck, self.file, "the recognizer of this type", span))
    }

    fn recognizer_of(&mut self, ty: Type, sorts: &Map<Type, Sort>, location: &Location) -> Result<DefinitionId, Stuck> {
        if let Some(&known) = self.workspace.recognizers.get(&ty) {
            return Ok(known);
        }
        let forest = &self.workspace.forest;
        let group: Vec<Type> = (0..).map_while(|index| forest.sibling(ty, index).ok()).collect();
        let group = if group.is_empty() { vec![ty] } else { group };
        let parts = |&member: &Type| match *forest.former(member) {
            Former::Refine(base, _) => vec![base],
            Former::Data(..) => forest.cases(member).iter().flat_map(|case| case.fields.clone()).collect(),
            _ => Vec::new(),
        };
        let (own, others): (Vec<Type>, Vec<Type>) = group.iter().flat_map(parts).partition(|part| group.contains(part));
        for part in others {
            deeper(|| self.recognizer_of(part, sorts, location))?;
        }
        let scheme = Sort::new(Head::Arrow, [Sort::tree(), self.workspace.prelude_sort("Bool", &[])]);
        for member in &group {
            let name = self.workspace.printer(self.file, &self.workspace.forest).sort(&sorts[member]);
            let definition = self.workspace.declare(&name, self.file, location.clone());
            let program = self.workspace.program_mut(definition);
            (program.anonymous, program.scheme) = (true, scheme.clone());
            if let Ok(ty) = self.workspace.code(&scheme) {
                self.workspace.add_signature(definition, &scheme, ty);
            }
            self.workspace.recognizers.insert(*member, definition);
        }
        let source =
            |member: &Type| (self.workspace.recognizers[member], lambda(1, self.test_of(*member, &sorts[member])));
        let members: Vec<_> = group.iter().map(source).collect();
        let defined = self.workspace.define_patiently(&members, !own.is_empty());
        defined.inspect_err(|_| self.workspace.recognizers.retain(|member, _| !group.contains(member)))?;
        Ok(self.workspace.recognizers[&ty])
    }

    /// Whether local 0 is a member.
    fn test_of(&mut self, ty: Type, sort: &Sort) -> Source {
        let (yes, no) = (Source::Tree(Tree::LEAF), Source::Tree(self.workspace.falsity()));
        let workspace = &*self.workspace;
        let member = |ty: Type, level: usize, then: Source| match (ty, then) {
            (Type::TREE, then) => then,
            (_, then) => {
                let test = apply(global(workspace.recognizers[&ty]), vec![Source::Local(level as u32)]);
                if matches!(then, Source::Tree(Tree::LEAF)) { test } else { choice(test, then, no.clone()) }
            }
        };
        match (workspace.forest.former(ty), &sort.unnamed().head) {
            (&Former::Refine(base, _), &Head::Refine(predicate)) => {
                member(base, 0, choice(apply(global(predicate), vec![Source::Local(0)]), yes, no.clone()))
            }
            (Former::Data(..), _) => {
                let arms = workspace.forest.cases(ty).iter().map(|case| Arm {
                    shape: Some(case.shape),
                    fields: case.fields.len() as u32,
                    body: case
                        .fields
                        .iter()
                        .enumerate()
                        .rfold(yes.clone(), |then, (field, &ty)| member(ty, field + 1, then)),
                });
                Source::Match(
                    Box::new(Source::Local(0)),
                    arms.chain([Arm { shape: None, fields: 0, body: no.clone() }]).collect(),
                )
            }
            _ => yes,
        }
    }
}

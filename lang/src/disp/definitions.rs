//! Definitions, alone and in recursive groups, with their signatures.

use super::ast::{Definition, Expr, Form, Name};
use super::guess::Guesser;
use super::{ItemState, Reader};
use crate::compile::{Style, apply, global, lambda};
use crate::error::Reading;
use crate::scope::Value;
use crate::sorts::{Head, Sort};
use crate::{DefinitionId, FileId, Origin, limits};
use std::sync::Arc;
use treecert_problem::Source;

impl<'a> Definition<'a> {
    /// The leading named groups of a signature that ends in `:=>`.
    fn groups(&self) -> Vec<Vec<Name<'a>>> {
        let (mut groups, mut rest) = (Vec::new(), self.annotation.as_ref().filter(|_| self.binds));
        while let Some(Expr { form: Form::Group(binders, result), .. }) = rest {
            groups.push(binders.iter().map(|(name, _)| *name).collect());
            rest = Some(result);
        }
        groups
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn definitions(&mut self, members: &[Definition<'a>], recursive: bool, exported: bool) -> Reading<()> {
        if let Some(member) = members.get(limits::NESTING) {
            return member.name.span.fail(format!("more than {} definitions are joined by `with`", limits::NESTING));
        }
        let mut signatures = Vec::new();
        for member in members {
            self.item = ItemState::default();
            let sort = member.annotation.as_ref().filter(|_| !self.raw).map(|ty| self.sort(ty)).transpose()?;
            signatures.push(sort.map(|sort| (sort, std::mem::take(&mut self.item))));
        }
        // With several groups only the last one loops, so the definition itself is not what recurs.
        let inner_loop = members.iter().find(|member| recursive && member.groups().len() > 1);
        if let (Some(member), [_, _, ..]) = (inner_loop, members) {
            return member.name.span.fail("a definition joined by `with` may have only one group of parameters");
        }
        let recursive = recursive && inner_loop.is_none();
        let first = self.workspace.programs.len() as u32;
        self.item = ItemState { group: first..first + members.len() as u32, ..ItemState::default() };
        let ids: Vec<DefinitionId> = self.item.group.clone().map(DefinitionId).collect();
        for (member, &id) in members.iter().zip(&ids) {
            self.check_unbound(member.name, true, true)?;
            self.workspace.declare(member.name.text, self.file, self.text.locate(member.name.span));
            if recursive {
                self.bind(member.name, id, exported);
            }
        }
        let mut sources = Vec::new();
        for (member, &id) in members.iter().zip(&ids) {
            sources.push((id, self.body(member, inner_loop.is_some())?));
            self.item.datatypes.dedup();
            self.workspace.program_mut(id).reach.datatypes = std::mem::take(&mut self.item.datatypes);
        }
        let in_library = self.workspace.file(self.file).built_in && self.file != FileId::PRELUDE;
        if let Err(stuck) =
            self.workspace.define(&sources, recursive, if in_library { Style::Patient } else { Style::Disp })
        {
            let Name { text, span } = members[0].name;
            return Err(self.workspace.stuck_fault(stuck, self.file, &format!("`{text}`"), span));
        }
        for (&id, (sort, _)) in
            ids.iter().zip(&signatures).filter_map(|(id, signature)| Some((id, signature.as_ref()?)))
        {
            let program = self.workspace.program_mut(id);
            (program.scheme, program.generic) = (sort.clone(), sort.has_variable() && self.file != FileId::PRELUDE);
        }
        // A second round carries what the first learnt through the recursive calls.
        for last_round in [false, true].into_iter().skip(usize::from(!recursive)) {
            for ((member, &id), signature) in members.iter().zip(&ids).zip(&signatures) {
                self.guess_sort(member, id, signature.is_some(), last_round);
            }
        }
        for ((member, id), signature) in members.iter().zip(ids).zip(signatures) {
            if !recursive {
                self.workspace.notice_fix(id);
                self.bind(member.name, id, exported);
            }
            if let (Some((sort, state)), Some(annotation)) = (signature, &member.annotation) {
                self.item = state;
                self.signature(member.name, id, &sort, annotation)?;
            }
            self.workspace.unit_mut(self.file).file.definitions.push(id);
        }
        Ok(())
    }

    fn bind(&mut self, name: Name, definition: DefinitionId, exported: bool) {
        self.workspace
            .unit_mut(self.file)
            .scope
            .values
            .insert(name.text.into(), (Value::Definition(definition), exported));
    }

    fn body(&mut self, member: &Definition<'a>, inner_loop: bool) -> Reading<Source> {
        let mut groups = member.groups();
        let looping =
            if inner_loop { [vec![member.name], groups.pop().unwrap_or_default()].concat() } else { Vec::new() };
        let outer = groups.concat();
        if outer.is_empty() {
            self.item.root = member.body.span;
        }
        let body = self.binding(&[&outer[..], &looping].concat(), |this| this.source(&member.body))?;
        let fix = global(self.workspace.built_in(FileId::PRELUDE, "fix"));
        Ok(lambda(outer.len(), if inner_loop { apply(fix, vec![lambda(looping.len(), body)]) } else { body }))
    }

    fn guess_sort(&mut self, member: &Definition<'a>, id: DefinitionId, declared: bool, last_round: bool) {
        let bound = member.groups().concat();
        let mut guesser = Guesser::new(self.workspace, self.file);
        let guess = guesser.function(&bound, &member.body, &self.workspace.program(id).scheme);
        let calls = guesser.calls;
        if !declared {
            self.workspace.program_mut(id).scheme = guess.clone();
        }
        if !last_round {
            return;
        }
        self.workspace.note_calls(id, calls);
        let (domains, result) = guess.split(guess.arrows());
        let data = domains.iter().chain([&result]).filter(|sort| matches!(sort.head, Head::Data(_)));
        let types = data.filter_map(|sort| self.workspace.code(sort).ok()).collect();
        let program = self.workspace.program_mut(id);
        program.reach.types = types;
        program.parameters =
            bound.into_iter().chain(member.body.parameters()).map(|name| name.text.to_owned()).collect();
        if !declared {
            program.scheme = with_one_item_sort(&guess);
        }
    }

    fn signature(&mut self, name: Name<'a>, definition: DefinitionId, sort: &Sort, written: &Expr<'a>) -> Reading<()> {
        let ty = self.code(sort, written.span)?;
        if sort.arrows() > 0 {
            self.workspace.add_signature(definition, sort, ty);
        }
        if self.file == FileId::PRELUDE {
            return Ok(());
        }
        let claim = self.membership(name, Origin::Signature, definition, sort, Some(written))?;
        self.list_claim(name, claim)?;
        self.claim_quotients(name)
    }
}

/// Takes the unknown items of all lists and the like to be of one type, as they are in `reverse` and `append`.
fn with_one_item_sort(guess: &Sort) -> Sort {
    let item = Sort::variable(&Arc::from("_"));
    guess.replace(&|sort| match (&sort.head, &*sort.parts) {
        (Head::Data(_), [only]) if only.is_unknown() => Some(Sort::new(sort.head.clone(), [item.clone()])),
        _ => None,
    })
}

//! `data` items: their constructors, and the shapes of those.

use super::ast::{Data, Item, Name, Variant};
use super::{Reader, check_distinct};
use crate::error::Reading;
use crate::sorts::{Head, Sort};
use crate::workspace::Reach;
use crate::{limits, shapes};
use treecert_kernel::{Node, Tree};

impl<'a> Reader<'_, 'a> {
    /// Makes every data type of the file known to the declarations before it.
    pub fn reserve_data(&mut self, items: &[Item<'a>]) -> Reading<()> {
        for item in items {
            let Item::Data(Data { name, parameters, .. }) = item else { continue };
            let parameters = parameters.iter().map(|parameter| parameter.text.into()).collect();
            if self.declared.insert(name.text, self.workspace.reserve_datatype(name.text, parameters).0).is_some() {
                return name.span.fail(format!("`{}` is defined twice in this file", name.text));
            }
        }
        Ok(())
    }

    pub fn check_declarations(&mut self) -> Reading<()> {
        for (sort, span) in std::mem::take(&mut self.unchecked) {
            let ty = self.code(&sort, span)?;
            if let Head::Data(data) = sort.head {
                self.workspace.datatypes[data].at_tree = Some(ty);
            }
        }
        Ok(())
    }

    pub fn data_item(&mut self, Data { name, parameters, variants }: &Data<'a>) -> Reading<()> {
        let (parameters, data) = (self.open_declaration(*name, parameters)?, self.declared[name.text]);
        if variants.len() > limits::NESTING || variants.iter().any(|variant| variant.fields.len() > limits::NESTING) {
            return name.span.fail(format!(
                "a type may have at most {0} constructors, each with at most {0} fields",
                limits::NESTING
            ));
        }
        let mut fields = Vec::new();
        for variant in variants {
            check_distinct(variant.fields.iter().map(|(name, _)| *name), "field")?;
            fields.push(variant.fields.iter().map(|(_, ty)| self.sort(ty)).collect::<Reading<Vec<_>>>()?);
        }
        for ((variant, shape), fields) in variants.iter().zip(self.shapes(variants)?).zip(fields) {
            self.check_unbound(variant.name, true, false)?;
            let added = self.workspace.add_variant(self.file, data, variant.name.text, shape, fields);
            added
                .map_err(|stuck| self.workspace.stuck_fault(stuck, self.file, "this constructor", variant.name.span))?;
        }
        self.workspace.datatypes[data].awaited = false;
        let sort = Sort::new(Head::Data(data), parameters.iter().map(Sort::variable));
        self.unchecked.push((sort.clone(), name.span));
        self.workspace.unit_mut(self.file).scope.add_type(name.text, parameters, sort);
        self.claim_quotients(*name)
    }

    fn shapes(&mut self, variants: &[Variant<'a>]) -> Reading<Vec<Tree>> {
        if variants.iter().all(|variant| variant.shape.is_none()) {
            let counts: Vec<usize> = variants.iter().map(|variant| variant.fields.len()).collect();
            return Ok(shapes::default_shapes(&mut self.workspace.forest, &counts));
        }
        let (mut taken, mut owners) = (Vec::new(), Vec::new());
        let (given, others): (Vec<_>, Vec<_>) =
            variants.iter().enumerate().partition(|(_, variant)| variant.shape.is_some());
        for (index, variant) in given.into_iter().chain(others) {
            let shape = match self.written_shape(variant)? {
                Some(shape) => shape,
                None => {
                    shapes::free_shape(&mut self.workspace.forest, variant.fields.len(), &taken).ok_or_else(|| {
                        variant
                            .name
                            .span
                            .fault("the other constructors leave no obvious shape for this one; give it one with `as`")
                    })?
                }
            };
            if let Some(other) = taken.iter().position(|&other| !shapes::clash(&self.workspace.forest, shape, other)) {
                let Variant { name: other, .. } = &variants[owners[other]];
                return variant.name.span.fail(format!("some tree has both this shape and that of `{}`", other.text));
            }
            taken.push(shape);
            owners.push(index);
        }
        let mut shapes: Vec<(usize, Tree)> = owners.into_iter().zip(taken).collect();
        shapes.sort_unstable();
        Ok(shapes.into_iter().map(|(_, shape)| shape).collect())
    }

    fn written_shape(&mut self, variant: &Variant<'a>) -> Reading<Option<Tree>> {
        let Some(written) = &variant.shape else { return Ok(None) };
        let names: Vec<Name> = variant.fields.iter().map(|(name, _)| *name).collect();
        let shape = self.binding(&names, |this| {
            let source = this.source(written)?;
            this.keeping_calls(&source, written.span, &mut Reach::default())
        })?;
        let forest = &self.workspace.forest;
        if forest.has_call(shape) || matches!(forest.node(shape), Node::Symbol(_)) {
            return written
                .span
                .fail("a shape is made of `t`, constants, constructors and the fields, and is more than one field");
        }
        if forest.size(shape) > limits::TYPE_SIZE as u64 {
            return written.span.fail(format!("a shape may have at most {} nodes", limits::TYPE_SIZE));
        }
        let mut counts = vec![0; names.len()];
        shapes::fit((forest, shape), (forest, shape), |field, _| counts[field] += 1);
        match counts.iter().position(|&count| count != 1) {
            Some(field) => {
                written.span.fail(format!("the field `{}` must occur exactly once in the shape", names[field].text))
            }
            None => Ok(Some(shape)),
        }
    }
}

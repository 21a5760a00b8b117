//! Guesses the type of some values. Trees carry no types, so the guess is the narrowest that fits.

use super::Tester;
use crate::types::Types;
use treecert_kernel::{Node, Tree, Type};

impl Tester<'_> {
    /// The values of an expression in the first block.
    pub fn values(&mut self, expr: Tree) -> Vec<Tree> {
        self.column(expr, 0).iter().flatten().copied().collect()
    }

    /// Whether no value is known to lie outside a type.
    pub fn fits(&mut self, ty: Type, values: &[Tree]) -> bool {
        values.iter().all(|&value| self.same(ty, value, value) != Some(false))
    }

    /// Whether the samples of one type are members of another.
    pub fn is_within(&mut self, narrow: Type, wide: Type) -> bool {
        let variable = self.variable(narrow, 0);
        let values = self.values(variable);
        self.fits(wide, &values)
    }

    /// A type for these values: the hint if it fits, and otherwise the narrowest that does.
    pub fn infer(&mut self, values: &[Tree], hint: Option<Type>) -> Type {
        let opaque = values.iter().find_map(|&value| self.opaque(value)).map(|(ty, _)| ty);
        match opaque.or(hint) {
            Some(ty) if self.fits(ty, values) => ty,
            _ => self.narrowest(values, 3),
        }
    }

    fn narrowest(&mut self, values: &[Tree], depth: u32) -> Type {
        if let Some((ty, _)) = values.iter().find_map(|&value| self.opaque(value)) {
            return ty;
        }
        let (mut best, boolean) = (None, self.forest.boolean());
        for ty in self.tests.candidates.clone() {
            if self.fits(ty, values) && best.is_none_or(|best| self.is_better(ty, best, boolean)) {
                best = Some(ty);
            }
        }
        let is_vague = |ty| self.forest.components(ty).contains(&Type::TREE);
        if best.is_none_or(is_vague)
            && let Some(built) = self.build(values, depth)
            && best.is_none_or(|best| self.is_better(built, best, boolean))
        {
            best = Some(built);
        }
        best.unwrap_or(Type::TREE)
    }

    /// A list that is never empty is also a pair, but is more useful as a list.
    fn is_better(&mut self, ty: Type, best: Type, boolean: Type) -> bool {
        let keeps_induction = ty == boolean || self.forest.is_recursive(ty) || !self.forest.is_recursive(best);
        keeps_induction && self.is_within(ty, best) && !self.is_within(best, ty)
    }

    /// A list, an option or a pair type that no one has named.
    fn build(&mut self, values: &[Tree], depth: u32) -> Option<Type> {
        let depth = depth.checked_sub(1)?;
        let children = |value: &Tree| self.forest.node(*value).children().collect::<Vec<_>>();
        let parts: Vec<Vec<Tree>> = values.iter().map(children).collect();
        let nth = |index: usize| parts.iter().filter_map(|parts| parts.get(index).copied()).collect::<Vec<_>>();
        if parts.iter().all(|parts| parts.len() == 2) {
            let (first, second) = (self.narrowest(&nth(0), depth), self.narrowest(&nth(1), depth));
            let pair = self.forest.pair_of(first, second);
            if self.forest.list_of(first) != second {
                return Some(pair);
            }
        } else if parts.iter().all(|parts| parts.len() < 2) {
            let item = self.narrowest(&nth(0), depth);
            return Some(self.forest.option_of(item));
        }
        let mut items = Vec::new();
        for mut rest in values.iter().copied() {
            while let Node::Fork(item, next) = self.forest.node(rest) {
                items.push(item);
                rest = next;
            }
            if rest != Tree::LEAF {
                return None;
            }
        }
        let item = self.narrowest(&items, depth);
        Some(self.forest.list_of(item))
    }
}

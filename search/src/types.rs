//! What the prover asks of type codes, and the few codes that it builds itself.

use treecert_kernel::{Constructor, Forest, Former, Tree, Type};

/// Questions about types, and the prelude's data types.
pub trait Types {
    /// The type without the refinements and quotients at its top.
    fn base(&self, ty: Type) -> Type;
    /// Whether this is a data type.
    fn is_data(&self, ty: Type) -> bool;
    /// Whether this is built from data types and `Tree` alone, so that shapes decide membership.
    fn is_plain(&self, ty: Type) -> bool;
    /// Whether a type is the other, or a refinement or a quotient of it.
    fn narrows(&self, ty: Type, other: Type) -> bool;
    /// Whether two types belong to one group of data types.
    fn same_group(&self, one: Type, other: Type) -> bool;
    /// Whether members of this type have pieces of a type of its own group.
    fn is_recursive(&self, ty: Type) -> bool;
    /// This type and all those that it is built from, each once, outermost first.
    fn components(&self, ty: Type) -> Vec<Type>;
    /// The domains of up to `count` arrows, and what is left.
    fn uncurry(&self, ty: Type, count: usize) -> (Vec<Type>, Type);
    /// `Bool`
    fn boolean(&mut self) -> Type;
    /// `Nat`
    fn natural(&mut self) -> Type;
    /// `List item`
    fn list_of(&mut self, item: Type) -> Type;
    /// `Option item`
    fn option_of(&mut self, item: Type) -> Type;
    /// `Pair first second`
    fn pair_of(&mut self, first: Type, second: Type) -> Type;
}

impl Types for Forest {
    fn base(&self, mut ty: Type) -> Type {
        while let Former::Refine(base, _) | Former::Quotient(base, _) = *self.former(ty) {
            ty = base;
        }
        ty
    }

    fn is_data(&self, ty: Type) -> bool {
        matches!(self.former(ty), Former::Data(..))
    }

    fn is_plain(&self, ty: Type) -> bool {
        self.is_discrete(ty) && self.components(ty).into_iter().all(|part| self.base(part) == part)
    }

    fn narrows(&self, ty: Type, other: Type) -> bool {
        ty == other
            || matches!(*self.former(ty), Former::Refine(base, _) | Former::Quotient(base, _) if self.narrows(base, other))
    }

    fn same_group(&self, one: Type, other: Type) -> bool {
        one == other || (self.is_data(one) && self.sibling(one, 0) == self.sibling(other, 0))
    }

    fn is_recursive(&self, ty: Type) -> bool {
        self.cases(ty).iter().flat_map(|case| &case.fields).any(|&field| self.same_group(ty, field))
    }

    fn components(&self, ty: Type) -> Vec<Type> {
        let mut found = vec![ty];
        let mut next = 0;
        while let Some(&ty) = found.get(next) {
            let parts = match self.former(ty) {
                Former::Data(..) => self.cases(ty).iter().flat_map(|case| case.fields.clone()).collect(),
                Former::Codata(..) => self.layer(ty).into_iter().collect(),
                former => former.parts(),
            };
            for part in parts {
                if !found.contains(&part) {
                    found.push(part);
                }
            }
            next += 1;
        }
        found
    }

    fn uncurry(&self, mut ty: Type, count: usize) -> (Vec<Type>, Type) {
        let mut domains = Vec::new();
        while domains.len() < count
            && let Former::Arrow(domain, codomain) = *self.former(ty)
        {
            domains.push(domain);
            ty = codomain;
        }
        (domains, ty)
    }

    fn boolean(&mut self) -> Type {
        let no = self.stem(Tree::LEAF);
        data(self, true, no, vec![])
    }

    fn natural(&mut self) -> Type {
        let (rest, own) = (self.symbol(0), own(self));
        let shape = self.fork(Tree::LEAF, rest);
        data(self, true, shape, vec![own])
    }

    fn list_of(&mut self, item: Type) -> Type {
        let (shape, own) = (self.cases(Type::TREE)[2].shape, own(self));
        data(self, true, shape, vec![item, own])
    }

    fn option_of(&mut self, item: Type) -> Type {
        let shape = self.cases(Type::TREE)[1].shape;
        data(self, true, shape, vec![item])
    }

    fn pair_of(&mut self, first: Type, second: Type) -> Type {
        let shape = self.cases(Type::TREE)[2].shape;
        data(self, false, shape, vec![first, second])
    }
}

fn own(forest: &mut Forest) -> Type {
    forest.add_type(Former::Own(0)).expect("a mention has no side condition")
}

/// The data type with this constructor, after a bare leaf if `leaf`.
fn data(forest: &mut Forest, leaf: bool, shape: Tree, fields: Vec<Type>) -> Type {
    let leaf = leaf.then_some(Constructor { shape: Tree::LEAF, fields: vec![] });
    let cases = leaf.into_iter().chain([Constructor { shape, fields }]).collect();
    forest.add_type(Former::Data([cases].into(), 0)).expect("the shapes are distinct")
}

//! Copies trees, types and claims from one forest to another.

use treecert_kernel::{Atom, Claim, Constructor, Forest, Former, Map, Tree, Type};

/// Copies out of one forest into one other, each shared part once.
#[derive(Debug)]
pub struct Transfer<'a> {
    from: &'a Forest,
    trees: Map<Tree, Tree>,
    types: Map<Type, Type>,
}

impl<'a> Transfer<'a> {
    /// Starts copying out of `from`. Every call must name the same target.
    pub fn new(from: &'a Forest) -> Self {
        Transfer { from, trees: Map::default(), types: Map::default() }
    }

    /// The same tree or expression in `to`.
    pub fn tree(&mut self, to: &mut Forest, root: Tree) -> Tree {
        let mut stack = vec![root];
        while let Some(&tree) = stack.last() {
            let node = self.from.node(tree);
            if let Some(child) = node.children().find(|child| !self.trees.contains_key(child)) {
                stack.push(child);
            } else {
                let copy = to.add(node.map(|child| self.trees[&child]));
                self.trees.insert(tree, copy);
                stack.pop();
            }
        }
        self.trees[&root]
    }

    /// The same type in `to`.
    pub fn ty(&mut self, to: &mut Forest, root: Type) -> Type {
        let mut stack = vec![root];
        while let Some(&ty) = stack.last() {
            let former = self.from.former(ty);
            if self.types.contains_key(&ty) {
                stack.pop();
            } else if let Some(part) = former.parts().into_iter().find(|part| !self.types.contains_key(part)) {
                stack.push(part);
            } else {
                let copy = self.former(to, former);
                self.types.insert(ty, to.add_type(copy).expect("a code that was checked once"));
            }
        }
        self.types[&root]
    }

    /// The same atom in `to`.
    pub fn atom(&mut self, to: &mut Forest, atom: Atom) -> Atom {
        Atom::new(self.ty(to, atom.ty), self.tree(to, atom.left), self.tree(to, atom.right))
    }

    /// The same claim in `to`.
    pub fn claim(&mut self, to: &mut Forest, claim: &Claim) -> Claim {
        let mut atoms = |atoms: &[Atom]| atoms.iter().map(|&atom| self.atom(to, atom)).collect();
        Claim { variables: claim.variables, premises: atoms(&claim.premises), conclusions: atoms(&claim.conclusions) }
    }

    fn former(&mut self, to: &mut Forest, former: &Former) -> Former {
        match *former {
            Former::Data(ref group, member) => {
                let mut case = |case: &Constructor| Constructor {
                    shape: self.tree(to, case.shape),
                    fields: case.fields.iter().map(|field| self.types[field]).collect(),
                };
                Former::Data(group.iter().map(|cases| cases.iter().map(&mut case).collect()).collect(), member)
            }
            Former::Arrow(domain, codomain) => Former::Arrow(self.types[&domain], self.types[&codomain]),
            Former::Refine(base, program) => Former::Refine(self.types[&base], self.tree(to, program)),
            Former::Quotient(base, program) => Former::Quotient(self.types[&base], self.tree(to, program)),
            Former::Codata(step, layer) => Former::Codata(self.tree(to, step), self.types[&layer]),
            Former::Tree | Former::Own(_) | Former::Itself => former.clone(),
        }
    }
}

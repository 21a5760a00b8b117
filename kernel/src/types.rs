//! Type codes. A code is checked once, when it is added, and equal handles mean equal codes.

use crate::{Forest, Node, Reject, Tree, limits};
use std::sync::Arc;

/// A handle to a type code in one [`Forest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);

impl Type {
    /// The type of all trees. It is the same handle in every forest.
    pub const TREE: Type = Type(0);
}

/// One way to build a member of a data type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constructor {
    /// A tree that holds symbol `i` once, in the place of field `i`.
    pub shape: Tree,
    /// The type of each field.
    pub fields: Vec<Type>,
}

/// The constructors of each of some mutually recursive data types.
pub type Group = Arc<[Vec<Constructor>]>;

/// The top of a type code: one of the six formers, or a mention of an enclosing type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Former {
    /// Identical trees are the same.
    Tree,
    /// The member with this index of a group of data types.
    Data(Group, u32),
    /// Functions from a domain to a codomain.
    Arrow(Type, Type),
    /// The members of a base type on which a predicate gives `true`.
    Refine(Type, Tree),
    /// The members of a base type, compared after a normalizer.
    Quotient(Type, Tree),
    /// A step function, and the data type of one step, whose fields may be [`Former::Itself`].
    Codata(Tree, Type),
    /// As a field only: the member with this index of the field's own group.
    Own(u32),
    /// As a field only: the `Codata` type whose steps the field's group describes.
    Itself,
}

impl Former {
    /// The codes that this one is built from, in the order of its encoding.
    pub fn parts(&self) -> Vec<Type> {
        match *self {
            Former::Data(ref group, _) => group.iter().flatten().flat_map(|case| case.fields.clone()).collect(),
            Former::Arrow(domain, codomain) => vec![domain, codomain],
            Former::Refine(part, _) | Former::Quotient(part, _) | Former::Codata(_, part) => vec![part],
            Former::Tree | Former::Own(_) | Former::Itself => vec![],
        }
    }
}

/// A checked code, with what follows from it.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    former: Former,
    /// It mentions a type that encloses it, so it is no type by itself.
    open: bool,
    discrete: bool,
    cases: Arc<[Constructor]>,
    layer: Option<Type>,
}

impl Forest {
    /// Checks a type code and gives its one handle.
    pub fn add_type(&mut self, former: Former) -> Result<Type, Reject> {
        let data = if let Former::Codata(_, layer) = former { self.former(layer) } else { &former };
        if let Former::Data(group, _) = data {
            let sizes = group.iter().flatten().map(|case| self.size(case.shape));
            let size = sizes.fold(group.len() as u64, u64::saturating_add);
            Reject::TooLarge.unless(size <= limits::SHAPES)?;
            // Shapes are compared in pairs and stay in memory, and `Codata` copies them, so each node is dear.
            self.spend(size as usize * 1024)?;
        }
        if let Former::Data(group, member) = &former {
            return self.add_group(group.clone()).and_then(|first| self.sibling(first, *member));
        }
        if let Some(&ty) = self.types.get(&former) {
            return Ok(ty);
        }
        let ty = match former {
            Former::Codata(step, layer) => self.add_codata(step, layer)?,
            Former::Refine(_, p) | Former::Quotient(_, p) if !self.is_closed(p) => return Err(Reject::NotClosed),
            _ => {
                former.parts().into_iter().try_for_each(|part| self.require_type(part))?;
                let discrete = matches!(former, Former::Refine(base, _) if self.is_discrete(base));
                self.push_code(former.clone(), matches!(former, Former::Own(_) | Former::Itself), discrete, vec![])
            }
        };
        self.types.insert(former, ty);
        Ok(ty)
    }

    /// The top of a type's code, as it was added.
    pub fn former(&self, ty: Type) -> &Former {
        &self.codes[ty.0 as usize].former
    }

    /// The member with this index of the group that a data type belongs to.
    pub fn sibling(&self, ty: Type, index: u32) -> Result<Type, Reject> {
        match self.former(ty) {
            Former::Data(group, own) if (index as usize) < group.len() => Ok(Type(ty.0 - own + index)),
            _ => Err(Reject::NoSuchMember),
        }
    }

    /// Whether the same means identical at this type.
    pub fn is_discrete(&self, ty: Type) -> bool {
        self.codes[ty.0 as usize].discrete
    }

    /// The constructors of a data type, with whole types for their fields, or the three of `Tree`.
    pub fn cases(&self, ty: Type) -> &Arc<[Constructor]> {
        &self.codes[ty.0 as usize].cases
    }

    /// The data type of one step of a `Codata` type, with the whole type in place of `Itself`.
    pub fn layer(&self, ty: Type) -> Option<Type> {
        self.codes[ty.0 as usize].layer
    }

    /// The fields of a tree that is known to have this constructor's shape.
    pub fn fields(&self, constructor: &Constructor, tree: Tree) -> Option<Vec<Tree>> {
        let mut fields = vec![Tree::LEAF; constructor.fields.len()];
        let fits = self.agree(constructor.shape, tree, |shape, part| {
            let Node::Symbol(field) = self.node(shape) else { return false };
            fields[field as usize] = part;
            true
        });
        fits.then_some(fields)
    }

    /// Whether two trees have the same nodes, down to the places where one has a symbol and `accept` agrees.
    fn agree(&self, one: Tree, other: Tree, mut accept: impl FnMut(Tree, Tree) -> bool) -> bool {
        let mut pairs = vec![(one, other)];
        while let Some((one, other)) = pairs.pop() {
            match (self.node(one), self.node(other)) {
                (Node::Symbol(_), _) | (_, Node::Symbol(_)) if accept(one, other) => {}
                (Node::Leaf, Node::Leaf) => {}
                (Node::Stem(a), Node::Stem(b)) => pairs.push((a, b)),
                (Node::Fork(a, b), Node::Fork(c, d)) => pairs.extend([(b, d), (a, c)]),
                _ => return false,
            }
        }
        true
    }

    pub(crate) fn require_type(&self, ty: Type) -> Result<(), Reject> {
        Reject::EnclosingType.unless(!self.codes[ty.0 as usize].open)
    }

    pub(crate) fn require_closed(&self, tree: Tree) -> Result<(), Reject> {
        Reject::NotClosed.unless(self.is_closed(tree))
    }

    pub(crate) fn add_tree_type(&mut self) {
        let (left, right) = (self.symbol(0), self.symbol(1));
        let shapes = [Tree::LEAF, self.stem(left), self.fork(left, right)];
        let case = |(arity, shape)| Constructor { shape, fields: vec![Type::TREE; arity] };
        self.push_code(Former::Tree, false, true, shapes.into_iter().enumerate().map(case).collect());
        self.types.insert(Former::Tree, Type::TREE);
    }

    fn push_code(&mut self, former: Former, open: bool, discrete: bool, cases: Vec<Constructor>) -> Type {
        self.codes.push(Code { former, open, discrete, cases: cases.into(), layer: None });
        Type(u32::try_from(self.codes.len() - 1).expect("fewer than 2^32 types"))
    }

    fn add_codata(&mut self, step: Tree, layer: Type) -> Result<Type, Reject> {
        self.require_closed(step)?;
        let Former::Data(group, member) = self.former(layer).clone() else { return Err(Reject::WrongFormer) };
        let ty = self.push_code(Former::Codata(step, layer), false, false, vec![]);
        let mut whole = group.to_vec();
        let fields = whole.iter_mut().flatten().flat_map(|case| &mut case.fields);
        fields.filter(|field| *self.former(**field) == Former::Itself).for_each(|field| *field = ty);
        let first = self.add_group(whole.into())?;
        self.codes[ty.0 as usize].layer = Some(self.sibling(first, member)?);
        Ok(ty)
    }

    /// Adds the members of a group side by side, and gives the first.
    fn add_group(&mut self, group: Group) -> Result<Type, Reject> {
        let key = Former::Data(group.clone(), 0);
        if let Some(&first) = self.types.get(&key) {
            return Ok(first);
        }
        Reject::NoSuchMember.unless(!group.is_empty())?;
        group.iter().try_for_each(|cases| self.check_shapes(cases))?;
        let (first, mut members) = (Type(self.codes.len() as u32), group.to_vec());
        let (mut open, mut discrete) = (false, true);
        for field in members.iter_mut().flatten().flat_map(|case| &mut case.fields) {
            match *self.former(*field) {
                Former::Own(index) => {
                    Reject::NoSuchMember.unless((index as usize) < group.len())?;
                    *field = Type(first.0 + index);
                }
                Former::Itself => (open, discrete) = (true, false),
                _ => discrete &= self.require_type(*field).map(|()| self.is_discrete(*field))?,
            }
        }
        for (index, cases) in (0..).zip(members) {
            self.push_code(Former::Data(group.clone(), index), open, discrete, cases);
        }
        self.types.insert(key, first);
        Ok(first)
    }

    /// Each field occurs once in its shape, a shape is more than a field, and no two overlap.
    fn check_shapes(&self, cases: &[Constructor]) -> Result<(), Reject> {
        for (index, case) in cases.iter().enumerate() {
            Reject::BareField.unless(!matches!(self.node(case.shape), Node::Symbol(_)))?;
            let (mut found, mut parts) = (Vec::new(), vec![case.shape]);
            while let Some(part) = parts.pop() {
                match self.node(part) {
                    Node::Symbol(field) => found.push(field as usize),
                    Node::Call(..) => return Err(Reject::NotClosed),
                    node => parts.extend(node.children()),
                }
            }
            found.sort_unstable();
            Reject::FieldNotOnce.unless(found.into_iter().eq(0..case.fields.len()))?;
            let overlaps = |earlier: &Constructor| self.agree(earlier.shape, case.shape, |_, _| true);
            Reject::ShapesOverlap.unless(!cases[..index].iter().any(overlaps))?;
        }
        Ok(())
    }
}

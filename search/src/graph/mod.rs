//! The prover's picture of a kernel state: an e-graph in which every call is known to finish.
//!
//! The kernel's facts are closed under congruence and under the injectivity of constructors, and so
//! is the graph. Each node, edge and fact remembers why it holds, so that a finished proof keeps
//! only the steps that it needs.

mod matching;
mod merge;
mod query;
mod size;
mod slice;

pub use matching::Binding;
pub use slice::{Action, Case, Closed, End, Line, Script};

use crate::program::MAX_ARITY;
use smallvec::SmallVec;
use std::rc::Rc;
use treecert_kernel::{Forest, Map, Node, Set, Tree, Type};

/// A node of a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u16);

impl Term {
    /// The position of the node in its graph.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A few nodes: the children of a shape, or a head and its arguments.
pub type Terms = SmallVec<[Term; 8]>;

/// What a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The variable with this number.
    Variable(u32),
    /// A closed tree.
    Literal(Tree),
    /// A stem or a fork.
    Shape,
    /// A head called on its arguments.
    Call,
}

/// How far a call has been unfolded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Not tried yet.
    Fresh,
    /// It waits for the shape of this node, after this many shapes that it did find.
    Blocked(Term, u8),
    /// It is equal to its body.
    Unfolded,
    /// An inner call is not known to finish.
    Failed,
    /// It has too few arguments to unfold.
    Partial,
    /// An older node has become the same call.
    Duplicate,
}

/// Something that must be in the kernel's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The event with this index.
    Event(u32),
    /// Both nodes have values, and these are identical.
    Equal(Term, Term),
}

impl Need {
    /// The node has a value.
    pub fn exists(term: Term) -> Need {
        Need::Equal(term, term)
    }
}

/// A list of needs, kept by the graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Why(u32, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key {
    op: Op,
    length: u8,
    parts: [Term; MAX_ARITY + 1],
}

impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let word = |parts: &[Term]| parts.iter().fold(0, |word, part| word << 16 | u64::from(part.0));
        match self.op {
            Op::Variable(number) => state.write_u32(number),
            Op::Literal(tree) => tree.hash(state),
            _ => state.write_u64(word(&self.parts[..4]) ^ word(&self.parts[4..]).rotate_left(7)),
        }
    }
}

/// A node, and its class's record if it leads one.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    key: Key,
    origin: Why,
    next: Term,
    link: Option<(Term, Why)>,
    shape: Option<Term>,
    literal: Option<Term>,
    /// How many lemma instances lie between the goal and this node.
    pub generation: u8,
    /// For a call, how far it is unfolded.
    pub status: Status,
}

impl Vertex {
    /// What the node is.
    pub fn op(&self) -> Op {
        self.key.op
    }

    /// Its children, or its head and arguments.
    pub fn parts(&self) -> &[Term] {
        &self.key.parts[..self.key.length.into()]
    }

    /// Whether it is a call that stands for no simpler term.
    pub fn is_stuck(&self) -> bool {
        self.op() == Op::Call && !matches!(self.status, Status::Unfolded | Status::Duplicate)
    }
}

/// The fact `left ~ty right`.
#[derive(Clone, Copy, Debug)]
pub struct Same {
    /// Any type but `Tree`.
    pub ty: Type,
    /// One side.
    pub left: Term,
    /// The other side.
    pub right: Term,
    /// Why it holds.
    pub why: Why,
    /// Whether its definition has been added, or never should be.
    pub opened: bool,
}

/// A variable of the claim, or one that a split or an `intro` made.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Its node.
    pub term: Term,
    /// How many splits lie between it and the claim.
    pub depth: u8,
    /// The variable of the claim that it is a piece of.
    pub origin: Option<u32>,
}

/// One branch of a proof in progress. It is cloned at a split.
#[derive(Clone, Default)]
pub struct Graph {
    vertices: Vec<Vertex>,
    classes: Vec<Term>,
    table: Map<Key, Term>,
    needs: Vec<Need>,
    events: Vec<Rc<(Action, Why)>>,
    /// The variables, by number.
    pub variables: Vec<Variable>,
    /// The facts of sameness.
    pub same: Vec<Same>,
    /// Why the facts clash, if they do.
    pub absurd: Option<Why>,
    /// The generation of the nodes being added.
    pub generation: u8,
    /// Instances that were already added or given up on, by rule and arguments.
    pub tried: Set<(u32, Terms)>,
    /// Conditions that stand between the proof and a rule, and whether that is an induction hypothesis.
    pub pending: Vec<(Term, bool)>,
    /// How many nodes the goal itself had when this branch began, which no limit counts.
    pub base: usize,
    /// Whether this branch lies under a split.
    pub was_split: bool,

    /// Counts each change, so that a caller can tell whether anything happened.
    pub changes: u32,
    /// Work done and not yet charged to the budget.
    pub work: u64,
}

impl std::ops::Index<Term> for Graph {
    type Output = Vertex;
    fn index(&self, term: Term) -> &Vertex {
        &self.vertices[term.index()]
    }
}

impl std::ops::IndexMut<Term> for Graph {
    fn index_mut(&mut self, term: Term) -> &mut Vertex {
        &mut self.vertices[term.index()]
    }
}

impl Graph {
    /// The size past which a graph takes no more calls. Well below what a [`Term`] can name.
    pub const MAX_NODES: usize = 6_000;

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    /// The nodes that there are now, oldest first.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = Term> + use<> {
        (0..self.vertices.len() as u16).map(Term)
    }

    /// The node at this position, if there is one yet.
    pub fn term(&self, index: usize) -> Option<Term> {
        (index < self.len()).then_some(Term(index as u16))
    }

    /// The node that leads the class of this one.
    pub fn class(&self, term: Term) -> Term {
        self.classes[term.index()]
    }

    /// Whether two nodes are known to be identical.
    pub fn equal(&self, one: Term, other: Term) -> bool {
        self.class(one) == self.class(other)
    }

    /// The nodes of a class, starting with this one.
    pub fn members(&self, term: Term) -> impl Iterator<Item = Term> {
        std::iter::successors(Some(term), move |&member| Some(self[member].next).filter(|&next| next != term))
    }

    /// The oldest variable in a node's class.
    pub fn variable_in(&self, term: Term) -> Option<u32> {
        self.members(term)
            .filter_map(|member| if let Op::Variable(n) = self[member].op() { Some(n) } else { None })
            .min()
    }

    /// Whether a node is known to be a leaf, a stem or a fork.
    pub fn has_shape(&self, term: Term) -> bool {
        let class = &self[self.class(term)];
        class.shape.is_some() || class.literal.is_some()
    }

    /// The closed tree that a node is known to be.
    pub fn value(&self, term: Term) -> Option<Tree> {
        let Op::Literal(tree) = self[self[self.class(term)].literal?].op() else { return None };
        Some(tree)
    }

    /// [`Graph::value`], noting why.
    pub fn literal(&self, term: Term, needs: &mut Vec<Need>) -> Option<Tree> {
        needs.push(Need::Equal(term, self[self.class(term)].literal?));
        self.value(term)
    }

    /// The children of a node whose shape is known, noting why.
    pub fn children(&mut self, forest: &Forest, term: Term, needs: &mut Vec<Need>) -> Option<Terms> {
        if let Some(shape) = self[self.class(term)].shape {
            needs.push(Need::Equal(term, shape));
            return Some(self[shape].parts().into());
        }
        let tree = self.literal(term, needs)?;
        Some(forest.node(tree).children().map(|child| self.add_literal(child)).collect())
    }

    /// The children of a node's stem or fork, unless it is known to be a closed tree.
    pub fn open_children(&self, term: Term) -> Option<&[Term]> {
        let class = &self[self.class(term)];
        class.shape.filter(|_| class.literal.is_none()).map(|shape| self[shape].parts())
    }

    /// The node of a closed tree.
    pub fn add_literal(&mut self, tree: Tree) -> Term {
        let key = Self::key(Op::Literal(tree), &[]);
        self.table.get(&key).copied().unwrap_or_else(|| {
            let term = self.push(key, Why::default());
            self[term].literal = Some(term);
            term
        })
    }

    /// A new variable, which these needs bring into scope.
    pub fn add_variable(&mut self, depth: u8, origin: Option<u32>, needs: &[Need]) -> Term {
        let why = self.keep(needs);
        let term = self.push(Self::key(Op::Variable(self.variables.len() as u32), &[]), why);
        self.variables.push(Variable { term, depth, origin });
        term
    }

    /// A node for the stem or the fork of these children, noting why it is that.
    pub fn add_shape(&mut self, forest: &mut Forest, children: &[Term], needs: &mut Vec<Need>) -> Term {
        if let Some(tree) = self.fold(forest, children, needs) {
            return self.add_literal(tree);
        }
        self.find(Op::Shape, children, needs).unwrap_or_else(|| {
            let term = self.push(Self::key(Op::Shape, children), Why::default());
            self[term].shape = Some(term);
            term
        })
    }

    /// Adds a call that is not in the graph, and that finishes for these reasons.
    pub fn add_call(&mut self, parts: &[Term], needs: &[Need]) -> Term {
        let why = self.keep(needs);
        self.push(Self::key(Op::Call, parts), why)
    }

    /// The node that is congruent to this one, noting why.
    pub fn find(&mut self, op: Op, parts: &[Term], needs: &mut Vec<Need>) -> Option<Term> {
        self.work += 4;
        let found = *self.table.get(&self.canonical(Self::key(op, parts)))?;
        needs.extend(parts.iter().zip(self[found].parts()).map(|(&one, &other)| Need::Equal(one, other)));
        needs.push(Need::Equal(found, found));
        self[found].generation = self[found].generation.min(self.generation);
        Some(found)
    }

    /// Lets the calls that could not be unfolded be tried again.
    pub fn retry_failed(&mut self) {
        self.vertices
            .iter_mut()
            .filter(|vertex| vertex.status == Status::Failed)
            .for_each(|vertex| vertex.status = Status::Fresh);
    }

    /// Keeps a list of needs.
    pub fn keep(&mut self, needs: &[Need]) -> Why {
        let start = self.needs.len() as u32;
        self.needs.extend(needs);
        Why(start, self.needs.len() as u32)
    }

    /// A list of needs that was kept.
    pub fn reasons(&self, why: Why) -> &[Need] {
        &self.needs[why.0 as usize..why.1 as usize]
    }

    /// The expression of a node, over the graph's variables.
    pub fn expr(&self, forest: &mut Forest, term: Term) -> Tree {
        let mut parts = self[term].parts().iter().map(|&part| self.expr(forest, part)).collect::<Vec<_>>().into_iter();
        let head = match self[term].op() {
            Op::Variable(number) => return forest.add(Node::Symbol(number)),
            Op::Literal(tree) => return tree,
            Op::Shape => Tree::LEAF,
            Op::Call => parts.next().unwrap_or(Tree::LEAF),
        };
        parts.fold(head, |f, x| forest.call(f, x))
    }

    /// The closed tree with these children, if they are all closed.
    fn fold(&self, forest: &mut Forest, children: &[Term], needs: &mut Vec<Need>) -> Option<Tree> {
        if children.iter().any(|&child| self.value(child).is_none()) {
            return None;
        }
        children.iter().try_fold(Tree::LEAF, |tree, &child| Some(forest.call(tree, self.literal(child, needs)?)))
    }

    fn key(op: Op, given: &[Term]) -> Key {
        let mut parts = [Term(0); MAX_ARITY + 1];
        parts[..given.len()].copy_from_slice(given);
        Key { op, length: given.len() as u8, parts }
    }

    fn canonical(&self, mut key: Key) -> Key {
        key.parts[..key.length.into()].iter_mut().for_each(|part| *part = self.class(*part));
        key
    }

    fn push(&mut self, key: Key, origin: Why) -> Term {
        let term = Term(u16::try_from(self.vertices.len()).expect("callers stop at MAX_NODES"));
        let (generation, status) = (self.generation, Status::Fresh);
        let (link, shape, literal) = (None, None, None);
        self.vertices.push(Vertex { key, origin, next: term, link, shape, literal, generation, status });
        self.classes.push(term);
        self.table.insert(self.canonical(key), term);
        self.work += 12;
        term
    }
}

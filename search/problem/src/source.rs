//! Programs as they were before bracket abstraction, which are much cheaper to interpret.

use treecert_kernel::Tree;

/// An expression. Locals are de Bruijn levels: the outermost binder of a definition is 0.
#[derive(Clone, Debug)]
pub enum Source {
    /// A closed tree.
    Tree(Tree),
    /// A bound variable.
    Local(u32),
    /// The entry with this index of [`Problem::definitions`](crate::Problem). Recursive calls are
    /// written so too.
    Global(u32),
    /// A function and its arguments.
    Apply(Box<Source>, Vec<Source>),
    /// Binds this many locals.
    Lambda(u32, Box<Source>),
    /// Binds one local, to the first expression, in the second.
    Let(Box<Source>, Box<Source>),
    /// The second expression if the first is a leaf, and otherwise the third.
    If(Box<Source>, Box<Source>, Box<Source>),
    /// The first arm whose shape fits.
    Match(Box<Source>, Vec<Arm>),
}

/// One arm of a `match`.
#[derive(Clone, Debug)]
pub struct Arm {
    /// A constructor's shape, with symbol `i` for field `i`; `None` fits anything.
    pub shape: Option<Tree>,
    /// How many fields there are. Each binds one local, in order.
    pub fields: u32,
    /// The result.
    pub body: Source,
}

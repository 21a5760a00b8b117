//! The programs that narrowing runs, and the nodes that they work on.

/// The place of a [`Code`] in its [`Program`].
pub(super) type CodeId = u32;
/// The place of a [`Node`] in a graph.
pub(super) type NodeId = u32;
/// The set of choices that a value rests on. Zero is the empty set.
pub(super) type Reason = u32;

/// `t`, which is `true`, in every graph.
pub(super) const TRUE: NodeId = 0;
/// `t t`, which is `false`, in every graph.
pub(super) const FALSE: NodeId = 1;

/// A lazy expression over the locals of one frame. Each local is set once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Code {
    Constant(NodeId),
    Local(u32),
    Stem(CodeId),
    Fork(CodeId, CodeId),
    /// A function with all its arguments, which start at this place of [`Program::arguments`].
    Call {
        function: u32,
        arguments: u32,
    },
    /// A function of one argument. Its frame starts with a copy of the locals that it inherits.
    Lambda {
        function: u32,
        inherited: u32,
    },
    Apply(CodeId, CodeId),
    Let {
        local: u32,
        value: CodeId,
        body: CodeId,
    },
    /// An arm for a leaf, a stem and a fork. The children go to `local` and the one after it.
    Case {
        subject: CodeId,
        local: u32,
        arms: [CodeId; 3],
    },
    /// An `if` with `true` or `false` for one arm, as in `&&` and `||`. If the other arm gives that
    /// too, the condition does not matter.
    Gate {
        subject: CodeId,
        shut_on_leaf: bool,
        constant: NodeId,
        open: CodeId,
    },
    /// Never finishes.
    Loop,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Function {
    pub arity: u32,
    pub locals: u32,
    pub body: CodeId,
    /// The compiled tree of a closed lambda, for programs that inspect it.
    pub tree: Option<NodeId>,
}

/// A tree that is worked out as far as something has needed it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Node {
    Leaf,
    Stem(NodeId),
    Fork(NodeId, NodeId),
    /// A [`Code::Lambda`] and the frame in which it was met.
    Closure(CodeId, u32),
    /// The unknown with this number, which has no constructor yet.
    Hole(u32),
    /// Code and its frame, not yet run.
    Thunk(CodeId, u32),
    /// The run with this number, which waits for a hole.
    Waiting(u32),
    /// The same as another node, for a reason.
    Link(NodeId, Reason),
}

/// A claim's programs in the form that narrowing runs.
#[derive(Debug, Default)]
pub(super) struct Program {
    pub codes: Vec<Code>,
    pub arguments: Vec<CodeId>,
    pub functions: Vec<Function>,
    /// The closed trees, with which every graph starts.
    pub constants: Vec<Node>,
    /// The function of `a`, `b` and `x` that gives `t a b x`.
    pub rules: u32,
}

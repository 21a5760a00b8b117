//! Reads the defining equations of a program out of its compiled tree.
//!
//! A function is run on symbols. Where the run needs a shape it branches, and where it calls a
//! recursive function it notes the call and goes on. That gives a decision tree, grown only as far
//! as it is walked, whose leaves are equations. No source and no type is needed.

mod machine;

use crate::expr::Exprs;
use machine::{Halt, Machine};
use std::rc::Rc;
use treecert_kernel::{Forest, Former, Map, Node, Set, Tree, Type};
use treecert_problem::{Problem, Source};

/// The most arguments that one call takes; more are a call of its result.
pub const MAX_ARITY: usize = 7;

/// A function that branches is inlined into its callers up to this size.
const INLINED_SIZE: u64 = 150;

/// The left child of every `fix f`.
const KNOT: &str = "121201121220002200010";

/// A node of some function's decision tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decision(usize);

/// What to do at a node of a decision tree.
#[derive(Clone, Debug)]
pub enum Question {
    /// Find the shape of this expression. Its children become the next variables.
    Shape(Tree),
    /// The call has been decided.
    Answer(Rc<Answer>),
    /// The run goes on for too long.
    Unknown,
}

/// The right side of an equation.
#[derive(Debug)]
pub struct Answer {
    /// The value of the call.
    pub result: Tree,
    /// The inner calls, which must finish whether or not their results are used.
    pub calls: Vec<Tree>,
    /// The calls that the kernel must run to check the equation, in order.
    pub runs: Vec<Tree>,
}

/// A call on variables, and the shapes assumed on the way to a node.
#[derive(Clone, Debug)]
pub struct Path {
    /// The call being decided.
    pub call: Tree,
    /// How many variables there are.
    pub variables: u32,
    /// Each variable or inner call that was asked about, with its shape.
    pub shapes: Vec<(Tree, Tree)>,
}

struct Branching {
    path: Path,
    question: Question,
    next: [Option<Decision>; 3],
}

/// What is known of the programs of one problem.
pub struct Programs {
    arities: Map<Tree, usize>,
    recursive: Set<Tree>,
    /// The functions whose calls stay in an equation, and are not inlined.
    kept: Set<Tree>,
    /// The step functions of `Codata` types, which types speak of and so are never inlined.
    steps: Set<Tree>,
    /// Each closure that the compiler made from a recursive function, with the call that made it.
    folded: Map<Tree, Tree>,
    knot: Tree,
    roots: Map<(Tree, usize), Decision>,
    nodes: Vec<Branching>,
    /// Rule firings so far, for the budget.
    pub firings: u64,
}

impl Programs {
    /// Takes the hints of a problem, all of whose types are among `types`.
    pub fn new(problem: &mut Problem, types: &[Type]) -> Programs {
        let (forest, definitions) = (&mut problem.forest, &problem.definitions);
        let mut arities: Map<Tree, usize> = Map::default();
        for known in definitions.iter().filter(|known| known.arity > 0) {
            arities.entry(known.tree).and_modify(|arity| *arity = known.arity.min(*arity)).or_insert(known.arity);
        }
        let recursive = definitions.iter().filter(|known| known.recursive);
        arities.extend(recursive.clone().filter(|known| known.arity > 0).map(|known| (known.tree, known.arity)));
        let step = |&ty: &Type| if let Former::Codata(step, _) = *forest.former(ty) { Some(step) } else { None };
        let steps: Set<Tree> = types.iter().filter_map(step).collect();
        arities.extend(steps.iter().map(|&step| (step, 1)));
        let mut folded = Map::default();
        for fold in &problem.folded {
            // A closure that no longer holds its function may be any common combinator.
            if fold.result != fold.function && forest.mentions(fold.result, fold.function) {
                let call = forest.calls(fold.function, &fold.arguments);
                folded.entry(fold.result).or_insert(call);
            }
        }
        let recursive: Set<Tree> = recursive.map(|known| known.tree).filter(|&tree| forest.size(tree) > 32).collect();
        let branching =
            definitions.iter().filter(|known| known.arity > 0 && known.source.as_ref().is_some_and(branches));
        let large = branching.map(|known| known.tree).filter(|&tree| forest.size(tree) > INLINED_SIZE);
        let kept = large.chain(recursive.iter().copied()).chain(steps.iter().copied()).collect();
        let (knot, roots, nodes) = (forest.ternary(KNOT), Map::default(), Vec::new());
        Programs { arities, recursive, kept, steps, folded, knot, roots, nodes, firings: 0 }
    }

    /// Adds a recursive function that the problem does not have.
    pub fn add(&mut self, function: Tree, arity: usize) {
        self.arities.insert(function, arity);
        self.recursive.insert(function);
        self.kept.insert(function);
    }

    /// The named functions of one argument that make a choice, in a fixed order.
    pub fn unary(&self) -> Vec<Tree> {
        let is_unary = |function: &Tree| self.arity(*function) == Some(1) && !self.is_step(*function);
        let mut found: Vec<Tree> = self.kept.iter().copied().filter(is_unary).collect();
        found.sort_unstable();
        found
    }

    /// The arity of a named function whose calls are not inlined.
    pub fn kept_arity(&self, function: Tree) -> Option<usize> {
        self.arity(function).filter(|_| self.kept.contains(&function))
    }

    /// The expression with each call replaced by its result, where no shape is needed for that.
    pub fn simplify(&mut self, forest: &mut Forest, expr: Tree) -> Tree {
        if !forest.has_call(expr) {
            return expr;
        }
        let (head, arguments) = forest.spine(expr);
        let head = forest.node(head).map(|child| self.simplify(forest, child));
        let head = forest.add(head);
        let arguments: Vec<Tree> = arguments.into_iter().map(|argument| self.simplify(forest, argument)).collect();
        let saturated = (self.arity(head).unwrap_or(1)..=MAX_ARITY).contains(&arguments.len());
        if saturated && forest.is_closed(head) && !self.is_recursive(forest, head) {
            let root = self.root(forest, head, 0, arguments.len());
            if let Question::Answer(answer) = self.question(root) {
                return forest.fill(answer.result, &arguments);
            }
        }
        forest.calls(head, &arguments)
    }

    /// How many arguments a closed function takes, if the source said.
    pub fn arity(&self, function: Tree) -> Option<usize> {
        self.arities.get(&function).map(|&arity| arity.min(MAX_ARITY))
    }

    /// Whether calls of this tree may come back to it.
    pub fn is_recursive(&self, forest: &Forest, function: Tree) -> bool {
        self.is_fix(forest, function) || self.recursive.contains(&function)
    }

    /// Whether this is the step function of a `Codata` type.
    pub fn is_step(&self, function: Tree) -> bool {
        self.steps.contains(&function)
    }

    /// Whether a fork with this left child is `fix` of something.
    pub fn is_knot(&self, left: Tree) -> bool {
        left == self.knot
    }

    fn is_fix(&self, forest: &Forest, function: Tree) -> bool {
        matches!(forest.node(function), Node::Fork(left, _) if left == self.knot)
    }

    /// The root for a head over the variables `0..parameters`, called on `count` further ones.
    pub fn root(&mut self, forest: &mut Forest, head: Tree, parameters: usize, count: usize) -> Decision {
        if let Some(&root) = self.roots.get(&(head, count)) {
            return root;
        }
        let variables = (parameters + count) as u32;
        let call = (parameters as u32..variables).fold(head, |f, number| {
            let x = forest.symbol(number);
            forest.call(f, x)
        });
        let root = self.grow(forest, Path { call, variables, shapes: Vec::new() });
        self.roots.insert((head, count), root);
        root
    }

    /// The equation of a call on closed trees, whose value was computed elsewhere.
    pub fn computed(&mut self, forest: &Forest, call: Tree, result: Tree) -> Decision {
        let answer = Answer { result, calls: vec![], runs: prefixes(forest, call) };
        self.push(Path { call, variables: 0, shapes: vec![] }, Question::Answer(Rc::new(answer)))
    }

    /// What a node asks, or answers.
    pub fn question(&self, at: Decision) -> &Question {
        &self.nodes[at.0].question
    }

    /// What is assumed at a node.
    pub fn path(&self, at: Decision) -> &Path {
        &self.nodes[at.0].path
    }

    /// The node that follows when the expression asked about has this many children.
    pub fn next(&mut self, forest: &mut Forest, at: Decision, children: usize) -> Decision {
        let node = &self.nodes[at.0];
        if let Some(next) = node.next[children] {
            return next;
        }
        let Question::Shape(subject) = node.question else { return at };
        let mut path = node.path.clone();
        let fields: Vec<Tree> = (path.variables..).take(children).map(|number| forest.symbol(number)).collect();
        path.variables += children as u32;
        path.shapes.push((subject, forest.calls(Tree::LEAF, &fields)));
        let next = self.grow(forest, path);
        self.nodes[at.0].next[children] = Some(next);
        next
    }

    fn grow(&mut self, forest: &mut Forest, path: Path) -> Decision {
        let mut machine = Machine::new(forest, self, &path.shapes);
        let question = match machine.answer(path.call) {
            Ok(answer) => Question::Answer(Rc::new(answer)),
            Err(Halt::Needs(subject)) => Question::Shape(subject),
            Err(Halt::TooLong) => Question::Unknown,
        };
        self.firings += machine.firings;
        self.push(path, question)
    }

    fn push(&mut self, path: Path, question: Question) -> Decision {
        self.nodes.push(Branching { path, question, next: [None; 3] });
        Decision(self.nodes.len() - 1)
    }
}

/// Whether a body makes a choice.
fn branches(source: &Source) -> bool {
    match source {
        Source::If(..) | Source::Match(..) => true,
        Source::Apply(head, arguments) => branches(head) || arguments.iter().any(branches),
        Source::Lambda(_, body) => branches(body),
        Source::Let(value, body) => branches(value) || branches(body),
        Source::Tree(_) | Source::Local(_) | Source::Global(_) => false,
    }
}

/// The calls along a spine, innermost first.
fn prefixes(forest: &Forest, mut call: Tree) -> Vec<Tree> {
    let mut found = Vec::new();
    while let Node::Call(f, _) = forest.node(call) {
        found.push(call);
        call = f;
    }
    found.reverse();
    found
}

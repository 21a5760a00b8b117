//! From sources and trees to [`Code`]. Lambdas and small trees are applied here, where their
//! arguments are in sight, so that `is_zero n` becomes one case analysis.

use super::code::{Code, CodeId, FALSE, Function, Node, NodeId, Program, TRUE};
use std::rc::Rc;
use treecert_kernel::{Map, Node as Shape, Tree};
use treecert_problem::{Arm, Problem, Source};

/// A tree or a definition up to this size is unfolded where it is applied.
const SMALL: u64 = 120;
/// How many rules and definitions may be unfolded for one function.
const UNFOLDINGS: u32 = 2000;

/// An expression whose code is not yet written.
#[derive(Clone)]
enum Term<'a> {
    Code(Code),
    Tree(Tree),
    Global(u32),
    Source(&'a Source, Scope<'a>),
    Apply(Rc<[Term<'a>; 2]>),
}

type Scope<'a> = Rc<Vec<Term<'a>>>;

/// A head with its arguments, the first of them last.
type Spine<'a> = (Term<'a>, Vec<Term<'a>>);

/// An arm of a `match`, with the parts of its shape still to be tested and the local of each.
type Row = (usize, Vec<(Tree, u32)>);

pub(super) struct Compiler<'a> {
    problem: &'a Problem,
    /// Sources that are numbered after the definitions, each a lambda.
    extra: &'a [Source],
    pub program: Program,
    /// What a tree is, if it is a definition or a partial call of one.
    named: Map<Tree, Term<'a>>,
    constants: Map<Tree, NodeId>,
    functions: Map<u32, u32>,
    unwritten: Vec<(u32, u32)>,
    /// The locals in use in the function being written.
    locals: u32,
    /// The arguments that were given locals for the expression being written.
    shared: Vec<(u32, CodeId)>,
    unfoldings: u32,
}

impl<'a> Compiler<'a> {
    /// `models` gives extra sources for some trees that have none.
    pub fn new(problem: &'a Problem, extra: &'a [Source], models: &[(Tree, u32)]) -> Self {
        let mut named: Map<Tree, Term> = models.iter().map(|&(tree, global)| (tree, Term::Global(global))).collect();
        for (index, definition) in (0..).zip(&problem.definitions) {
            if matches!(definition.source, Some(Source::Lambda(..))) && problem.forest.size(definition.tree) > 24 {
                named.insert(definition.tree, Term::Global(index));
            }
        }
        for folded in &problem.folded {
            let call = folded.arguments.iter().fold(Term::Tree(folded.function), |f, &x| apply(f, Term::Tree(x)));
            if named.contains_key(&folded.function) && problem.forest.size(folded.result) > SMALL {
                named.entry(folded.result).or_insert(call);
            }
        }
        let program = Program { constants: vec![Node::Leaf, Node::Stem(TRUE)], ..Program::default() };
        let (constants, functions, unwritten, shared) = Default::default();
        let mut compiler = Compiler {
            problem,
            extra,
            program,
            named,
            constants,
            functions,
            unwritten,
            locals: 0,
            shared,
            unfoldings: 0,
        };
        compiler.write_rules();
        compiler
    }

    /// The five rules, for calls whose function is known only when it is run.
    fn write_rules(&mut self) {
        let [a, b, x, p, q, u, v] = [0, 1, 2, 3, 4, 5, 6].map(|local| self.add(Code::Local(local)));
        let [px, bx, qu, bu] = [(p, x), (b, x), (q, u), (b, u)].map(|(f, x)| self.add(Code::Apply(f, x)));
        let [share, buv] = [(px, bx), (bu, v)].map(|(f, x)| self.add(Code::Apply(f, x)));
        let triage = self.add(Code::Case { subject: x, local: 5, arms: [p, qu, buv] });
        let body = self.add(Code::Case { subject: a, local: 3, arms: [b, share, triage] });
        self.program.rules = self.add_function(Function { arity: 3, locals: 7, body, tree: None });
    }

    /// The number of the function for a definition or an extra source.
    pub fn function(&mut self, global: u32) -> u32 {
        if let Some(&known) = self.functions.get(&global) {
            return known;
        }
        let function = self.add_function(Function { arity: self.arity(global), ..Function::default() });
        self.functions.insert(global, function);
        self.unwritten.push((global, function));
        function
    }

    /// Writes the functions that were named so far, and those that they name.
    pub fn finish(mut self) -> Program {
        while let Some((global, function)) = self.unwritten.pop() {
            let Some(Source::Lambda(arity, body)) = self.source(global) else { continue };
            (self.locals, self.unfoldings) = (*arity, UNFOLDINGS);
            let scope = Rc::new((0..*arity).map(|local| Term::Code(Code::Local(local))).collect());
            let mut body = self.write(Term::Source(body, scope), Vec::new());
            if matches!(self.program.codes[body as usize], Code::Call { function: callee, .. } if callee == function) {
                body = self.add(Code::Loop);
            }
            let function = &mut self.program.functions[function as usize];
            (function.locals, function.body) = (self.locals, body);
        }
        self.program
    }

    /// The node of a closed tree. One that is a definition runs as its source.
    pub fn constant(&mut self, tree: Tree) -> NodeId {
        if let Some(&known) = self.constants.get(&tree) {
            return known;
        }
        let node = match self.problem.forest.node(tree) {
            Shape::Stem(Tree::LEAF) => return FALSE,
            Shape::Stem(a) => Node::Stem(deeper(|| self.constant(a))),
            Shape::Fork(a, b) => deeper(|| Node::Fork(self.constant(a), self.constant(b))),
            _ => return TRUE,
        };
        let mut id = self.add_constant(node);
        self.constants.insert(tree, id);
        if let Some(named) = self.named.get(&tree).cloned() {
            let outer = std::mem::take(&mut self.locals);
            let lambda = self.lambda(named, Vec::new());
            self.locals = outer;
            if let Code::Lambda { function, .. } = self.program.codes[lambda as usize] {
                self.program.functions[function as usize].tree = Some(id);
            }
            id = self.add_constant(Node::Closure(lambda, 0));
            self.constants.insert(tree, id);
        }
        id
    }

    fn add_constant(&mut self, node: Node) -> NodeId {
        self.program.constants.push(node);
        self.program.constants.len() as NodeId - 1
    }

    fn add(&mut self, code: Code) -> CodeId {
        self.program.codes.push(code);
        self.program.codes.len() as CodeId - 1
    }

    fn add_function(&mut self, function: Function) -> u32 {
        self.program.functions.push(function);
        self.program.functions.len() as u32 - 1
    }

    fn fresh(&mut self, count: u32) -> u32 {
        self.locals += count;
        self.locals - count
    }

    fn source(&self, global: u32) -> Option<&'a Source> {
        match self.problem.definitions.get(global as usize) {
            Some(definition) => definition.source.as_ref(),
            None => Some(&self.extra[global as usize - self.problem.definitions.len()]),
        }
    }

    fn arity(&self, global: u32) -> u32 {
        if let Some(Source::Lambda(count, _)) = self.source(global) { *count } else { 0 }
    }

    /// A term that may be copied without its work being done twice.
    fn share(&mut self, term: Term<'a>) -> Term<'a> {
        match term {
            Term::Source(Source::Local(level), scope) => scope[*level as usize].clone(),
            Term::Code(_) | Term::Tree(_) | Term::Global(_) => term,
            Term::Source(Source::Tree(_) | Source::Global(_) | Source::Lambda(..), _) => term,
            _ => Term::Code(Code::Local(self.local_for(term))),
        }
    }

    fn local_for(&mut self, term: Term<'a>) -> u32 {
        let value = self.write(term, Vec::new());
        if let Code::Local(local) = self.program.codes[value as usize] {
            return local;
        }
        let local = self.fresh(1);
        self.shared.push((local, value));
        local
    }

    fn unfold(&mut self) -> bool {
        self.unfoldings = self.unfoldings.saturating_sub(1);
        self.unfoldings > 0
    }

    /// Applies what can be applied without knowing the value of any local.
    fn reduce(&mut self, mut head: Term<'a>, mut arguments: Vec<Term<'a>>) -> Spine<'a> {
        let forest = &self.problem.forest;
        loop {
            head = match head {
                Term::Apply(parts) => {
                    arguments.push(parts[1].clone());
                    parts[0].clone()
                }
                Term::Source(&Source::Tree(tree), _) => Term::Tree(tree),
                Term::Source(&Source::Global(global), _) => Term::Global(global),
                Term::Source(&Source::Local(level), scope) => scope[level as usize].clone(),
                Term::Source(Source::Apply(function, given), scope) => {
                    arguments.extend(given.iter().rev().map(|argument| Term::Source(argument, scope.clone())));
                    Term::Source(function, scope)
                }
                Term::Source(Source::Let(value, body), scope) => {
                    let value = self.share(Term::Source(value, scope.clone()));
                    Term::Source(body, extended(&scope, [value]))
                }
                Term::Source(Source::Lambda(count, body), scope) if arguments.len() >= *count as usize => {
                    let given = arguments.split_off(arguments.len() - *count as usize);
                    let mut given: Vec<Term> = given.into_iter().rev().map(|argument| self.share(argument)).collect();
                    if !self.unfold() {
                        // A lambda that is applied to itself would be copied for ever.
                        given = given.into_iter().map(|term| Term::Code(Code::Local(self.local_for(term)))).collect();
                    }
                    Term::Source(body, extended(&scope, given))
                }
                Term::Global(global) if (global as usize) < self.problem.definitions.len() => {
                    let definition = &self.problem.definitions[global as usize];
                    let (small, plain) = (forest.size(definition.tree) <= SMALL, !definition.recursive);
                    match &definition.source {
                        _ if arguments.is_empty() => Term::Tree(definition.tree),
                        Some(Source::Lambda(count, _)) if arguments.len() < *count as usize || !(small && plain) => {
                            break;
                        }
                        Some(source) if plain && self.unfold() => Term::Source(source, Scope::default()),
                        Some(Source::Lambda(..)) => break,
                        _ => Term::Tree(definition.tree),
                    }
                }
                Term::Tree(Tree::LEAF) if arguments.len() >= 3 && self.unfold() => {
                    let (a, b) = (arguments.pop().expect("three"), arguments.pop().expect("three"));
                    let (inner, mut parts) = deeper(|| self.shape(a));
                    if !matches!(inner, Term::Tree(Tree::LEAF)) || parts.len() >= 2 {
                        arguments.extend([b, parts.into_iter().rev().fold(inner, apply)]);
                        return (Term::Tree(Tree::LEAF), arguments);
                    }
                    let x = arguments.pop().expect("three");
                    let Some(p) = parts.pop() else {
                        head = b;
                        continue;
                    };
                    let x = self.share(x);
                    arguments.extend([apply(b, x.clone()), x]);
                    p
                }
                Term::Tree(tree) if tree != Tree::LEAF && !arguments.is_empty() => match self.named.get(&tree) {
                    Some(named) => named.clone(),
                    None if forest.size(tree) <= SMALL && self.unfoldings > 0 => {
                        arguments.extend(forest.node(tree).children().rev().map(Term::Tree));
                        Term::Tree(Tree::LEAF)
                    }
                    None => break,
                },
                _ => break,
            };
        }
        (head, arguments)
    }

    /// As `reduce`, and a closed tree comes as `t` with its children for arguments.
    fn shape(&mut self, term: Term<'a>) -> Spine<'a> {
        match self.reduce(term, Vec::new()) {
            (Term::Tree(tree), none) if none.is_empty() => {
                (Term::Tree(Tree::LEAF), self.problem.forest.node(tree).children().rev().map(Term::Tree).collect())
            }
            spine => spine,
        }
    }

    /// The code of a head applied to arguments, the first of them last.
    fn write(&mut self, head: Term<'a>, arguments: Vec<Term<'a>>) -> CodeId {
        deeper(|| {
            let outer = std::mem::take(&mut self.shared);
            let (head, mut arguments) = self.reduce(head, arguments);
            let mut code = self.write_head(head, &mut arguments);
            while let Some(argument) = arguments.pop() {
                let argument = self.write(argument, Vec::new());
                code = self.add(Code::Apply(code, argument));
            }
            let shared = std::mem::replace(&mut self.shared, outer);
            shared.into_iter().rev().fold(code, |body, (local, value)| self.add(Code::Let { local, value, body }))
        })
    }

    /// The code of a head that does not reduce, with as many of the arguments as it takes.
    fn write_head(&mut self, head: Term<'a>, arguments: &mut Vec<Term<'a>>) -> CodeId {
        let code = match head {
            Term::Code(code) => code,
            Term::Tree(Tree::LEAF) if !arguments.is_empty() => return self.write_node(arguments),
            Term::Tree(tree) => Code::Constant(self.constant(tree)),
            Term::Global(global) if arguments.len() >= self.arity(global) as usize => {
                let given = arguments.split_off(arguments.len() - self.arity(global) as usize);
                let given: Vec<CodeId> = given.into_iter().rev().map(|term| self.write(term, Vec::new())).collect();
                let arguments = self.program.arguments.len() as u32;
                self.program.arguments.extend(given);
                Code::Call { function: self.function(global), arguments }
            }
            Term::Source(Source::If(subject, yes, no), scope) => {
                let subject = self.write(Term::Source(subject, scope.clone()), Vec::new());
                let [yes, no] = self.alternatives([yes, no].map(|arm| Term::Source(arm, scope.clone())));
                let local = self.fresh(2);
                return self.case(subject, local, [yes, no, no]);
            }
            Term::Source(Source::Match(subject, arms), scope) => return self.write_match(subject, arms, &scope),
            _ => {
                let given = std::mem::take(arguments).into_iter().map(|term| self.share(term)).collect();
                return self.lambda(head, given);
            }
        };
        self.add(code)
    }

    /// `t a`, `t a b`, or `t (t p q) b x`, which is a case analysis.
    fn write_node(&mut self, arguments: &mut Vec<Term<'a>>) -> CodeId {
        let mut a = arguments.pop().expect("an argument");
        if arguments.len() >= 2 && self.unfold() {
            let (inner, parts) = self.shape(a);
            if let (Term::Tree(Tree::LEAF), [q, p]) = (&inner, &parts[..]) {
                let (b, x) = (arguments.pop().expect("two"), arguments.pop().expect("two"));
                let (subject, local) = (self.write(x, Vec::new()), self.fresh(2));
                let [u, v] = [local, local + 1].map(|local| Term::Code(Code::Local(local)));
                let arms = self.alternatives([p.clone(), apply(q.clone(), u.clone()), apply(apply(b, u), v)]);
                return self.case(subject, local, arms);
            }
            a = parts.into_iter().rev().fold(inner, apply);
        }
        let a = self.write(a, Vec::new());
        let b = arguments.pop().map(|b| self.write(b, Vec::new()));
        let code = match (self.program.codes[a as usize], b) {
            (Code::Constant(TRUE), None) => Code::Constant(FALSE),
            (_, None) => Code::Stem(a),
            (_, Some(b)) => Code::Fork(a, b),
        };
        self.add(code)
    }

    /// The code of arms of which one is run, so that they may use the same locals.
    fn alternatives<const N: usize>(&mut self, arms: [Term<'a>; N]) -> [CodeId; N] {
        let start = self.locals;
        arms.map(|arm| self.alternative(start, arm))
    }

    fn alternative(&mut self, start: u32, arm: Term<'a>) -> CodeId {
        let most = std::mem::replace(&mut self.locals, start);
        let code = self.write(arm, Vec::new());
        self.locals = self.locals.max(most);
        code
    }

    fn case(&mut self, subject: CodeId, local: u32, arms: [CodeId; 3]) -> CodeId {
        let [leaf, stem, fork] = arms.map(|arm| self.program.codes[arm as usize]);
        let binds = matches!(stem, Code::Local(used) if used == local);
        let two_way = arms[1] == arms[2] || (stem == fork && !binds);
        self.add(match (leaf, stem) {
            (_, Code::Constant(constant @ (TRUE | FALSE))) if two_way => {
                Code::Gate { subject, shut_on_leaf: false, constant, open: arms[0] }
            }
            (Code::Constant(constant @ (TRUE | FALSE)), _) if two_way => {
                Code::Gate { subject, shut_on_leaf: true, constant, open: arms[1] }
            }
            _ => Code::Case { subject, local, arms },
        })
    }

    /// The function that gives one more argument to a head.
    fn lambda(&mut self, head: Term<'a>, mut arguments: Vec<Term<'a>>) -> CodeId {
        let inherited = self.fresh(1);
        arguments.insert(0, Term::Code(Code::Local(inherited)));
        let body = self.write(head, arguments);
        let locals = std::mem::replace(&mut self.locals, inherited);
        let function = self.add_function(Function { arity: 1, locals, body, tree: None });
        self.add(Code::Lambda { function, inherited })
    }

    fn write_match(&mut self, subject: &'a Source, arms: &'a [Arm], scope: &Scope<'a>) -> CodeId {
        let subject = self.local_for(Term::Source(subject, scope.clone()));
        // The children of each place in the shapes get the same two locals in every arm.
        let mut children: Map<u32, u32> = Map::default();
        let mut scopes = Vec::new();
        for arm in arms {
            let mut fields = vec![Term::Tree(Tree::LEAF); arm.fields as usize];
            let mut places = Vec::from_iter(arm.shape.map(|shape| (shape, subject)));
            while let Some((shape, local)) = places.pop() {
                match self.problem.forest.node(shape) {
                    Shape::Symbol(field) => fields[field as usize] = Term::Code(Code::Local(local)),
                    node => {
                        places.extend(node.children().zip(*children.entry(local).or_insert_with(|| self.fresh(2))..))
                    }
                }
            }
            scopes.push(extended(scope, fields));
        }
        let start = self.locals;
        let body = |(arm, scope): (&'a Arm, _)| self.alternative(start, Term::Source(&arm.body, scope));
        let mut bodies: Vec<CodeId> = arms.iter().zip(scopes).map(body).collect();
        bodies.push(self.add(Code::Constant(TRUE)));
        let shapes = arms.iter().map(|arm| arm.shape).chain([None]);
        let rows = shapes.map(|shape| Vec::from_iter(shape.map(|shape| (shape, subject)))).enumerate().collect();
        self.decide(rows, &bodies, &children)
    }

    /// Tests places until the first row that is left has no test to pass.
    fn decide(&mut self, mut rows: Vec<Row>, bodies: &[CodeId], children: &Map<u32, u32>) -> CodeId {
        let forest = &self.problem.forest;
        for (_, tests) in &mut rows {
            tests.retain(|&(shape, _)| !matches!(forest.node(shape), Shape::Symbol(_)));
        }
        let Some(&(_, place)) = rows[0].1.first() else { return bodies[rows[0].0] };
        let local = children[&place];
        let arms = [0, 1, 2].map(|arity| {
            let narrowed = |(arm, tests): &Row| {
                let mut rest = Vec::new();
                for &(shape, at) in tests {
                    let parts = forest.node(shape).children();
                    match at == place {
                        true if forest.node(shape).children().count() != arity => return None,
                        true => rest.extend(parts.zip(local..)),
                        false => rest.push((shape, at)),
                    }
                }
                Some((*arm, rest))
            };
            deeper(|| self.decide(rows.iter().filter_map(narrowed).collect(), bodies, children))
        });
        let subject = self.add(Code::Local(place));
        self.add(Code::Case { subject, local, arms })
    }
}

fn apply<'a>(function: Term<'a>, argument: Term<'a>) -> Term<'a> {
    Term::Apply(Rc::new([function, argument]))
}

fn extended<'a>(scope: &Scope<'a>, terms: impl IntoIterator<Item = Term<'a>>) -> Scope<'a> {
    Rc::new(scope.iter().cloned().chain(terms).collect())
}

fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}

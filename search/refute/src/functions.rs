//! Candidates for function arguments: constants, the file's own programs, small tables, and
//! respellings, which are the same as a function without being identical to it.

use crate::judge::Effort;
use crate::lab::{Lab, Pair, Slot};
use treecert_kernel::{Atom, Constructor, Forest, Former, Node, Set, Tree, Type};

/// The size at which the file's own programs are listed.
pub(crate) const OWN_SIZE: usize = 3;
/// How many functions of each kind are listed for one size.
const KIND: usize = 96;

impl Lab<'_> {
    pub fn identity(&mut self) -> Tree {
        identity(self.forest())
    }

    /// `{x} => function (id x)`
    pub fn respelled(&mut self, function: Tree) -> Tree {
        let identity = self.identity();
        composed(self.forest(), function, identity)
    }

    /// The functions of one size.
    pub fn functions(&mut self, slot: Slot, size: usize) -> Vec<Pair> {
        let Former::Arrow(domain, codomain) = *self.forest().former(slot.ty) else { return Vec::new() };
        let mut level = Vec::new();
        if size == 1 {
            let identity = self.identity();
            let fits = domain == codomain || self.is_plausible(slot.ty, [identity; 2], Effort::default());
            level.extend(fits.then_some([identity; 2]));
        }
        let results = Slot::new(self.forest(), codomain, slot.paired);
        for pair in self.level(results, size).iter().take(KIND) {
            level.push(pair.map(|result| self.forest().fork(Tree::LEAF, result)));
        }
        level.extend(self.own_programs(slot, size));
        level.extend(self.observers(slot, domain, codomain, size - 1));
        if slot.paired {
            let single = Slot { paired: false, ..slot };
            for &[function, _] in self.level(single, size - 1).iter().take(KIND) {
                level.push([function, self.respelled(function)]);
            }
            for &[function, _] in self.level(single, size.saturating_sub(2)).iter().take(KIND) {
                level.extend(self.fenced(function, domain).into_iter().map(|fenced| [function, fenced]));
            }
        }
        self.spend(30 * level.len());
        level
    }

    /// The file's own programs that pass for members and, further on, those that pass for each other.
    pub fn own_programs(&mut self, slot: Slot, size: usize) -> Vec<Pair> {
        if size != OWN_SIZE && !(slot.paired && size == OWN_SIZE + 2) {
            return Vec::new();
        }
        let (successor, mut seen) = (self.forest().stem(Tree::LEAF), Set::default());
        let used = self.problem.definitions.iter().rev().take(KIND).map(|definition| definition.tree);
        let mut members: Vec<Tree> = used.chain(self.problem.spares.iter().copied()).chain([successor]).collect();
        members.retain(|&tree| seen.insert(tree));
        members.retain(|&tree| {
            let fits = self.is_plausible(slot.ty, [tree; 2], Effort::default());
            // One that was cut off is not tried again.
            self.notes.admitted.entry(Atom::new(slot.ty, tree, tree)).or_insert(fits.then(Vec::new));
            fits
        });
        if size == OWN_SIZE {
            return members.into_iter().map(|tree| [tree; 2]).collect();
        }
        let later = |(index, &one): (usize, &Tree)| members[index + 1..].iter().map(move |&other| [one, other]);
        let pairs = members.iter().enumerate().flat_map(later).take(KIND);
        pairs.filter(|&pair| self.is_plausible(slot.ty, pair, Effort::default())).collect()
    }

    /// Functions that look at their argument in one way that its type allows, and go on from there.
    fn observers(&mut self, slot: Slot, domain: Type, codomain: Type, size: usize) -> Vec<Pair> {
        let onward = |lab: &mut Self, from: &[Type]| {
            let ty = curried(lab.forest(), from, codomain);
            Slot::new(lab.forest(), ty, slot.paired)
        };
        let after = |lab: &mut Self, program: Tree, seen: Type| -> Vec<Pair> {
            let slot = onward(lab, &[seen]);
            let level = lab.level(slot, size);
            level.iter().take(KIND).map(|pair| pair.map(|rest| composed(lab.forest(), rest, program))).collect()
        };
        match *self.forest().former(domain) {
            _ if size == 0 => Vec::new(),
            Former::Refine(base, _) => self.observers(slot, base, codomain, size),
            Former::Quotient(base, normalizer) => after(self, normalizer, base),
            Former::Codata(step, _) => {
                let layer = self.forest().layer(domain).expect("a stream type");
                after(self, step, layer)
            }
            Former::Arrow(argument, result) => {
                let slots = [Slot { ty: argument, paired: false }, onward(self, &[result])];
                let choices = self.tuples(&slots, size);
                let forest = self.forest();
                let mut probe = |argument: Tree, rest: Tree| {
                    let function = forest.symbol(0);
                    let result = forest.call(function, argument);
                    let body = forest.call(rest, result);
                    lambda(forest, function, body)
                };
                choices.chunks(2).take(KIND).map(|two| two[1].map(|rest| probe(two[0][0], rest))).collect()
            }
            _ => {
                let (cases, mut level) = (self.forest().cases(domain).clone(), Vec::new());
                for case in cases.iter() {
                    let slots = [onward(self, &case.fields), slot];
                    for two in self.tuples(&slots, size).chunks(2).take(KIND / cases.len() + 1) {
                        let mut side =
                            |side: usize| table(self.forest(), case, Row::Fields(two[0][side]), two[1][side]);
                        level.push([side(0), side(1)]);
                        self.spend(500);
                    }
                }
                level
            }
        }
    }

    /// Functions that agree with this one on each constructor of the domain, and on nothing else.
    fn fenced(&mut self, function: Tree, domain: Type) -> Vec<Tree> {
        let forest = self.forest();
        let domain = crate::members::carrier(forest, domain);
        let cases = forest.cases(domain).clone();
        if domain == Type::TREE || cases.is_empty() || cases.len() > 8 {
            return Vec::new();
        }
        let junk = [Tree::LEAF, forest.stem(Tree::LEAF)];
        let fence = |junk: Tree| {
            let outside = forest.fork(Tree::LEAF, junk);
            cases.iter().fold(outside, |otherwise, case| table(forest, case, Row::Whole(function), otherwise))
        };
        let fenced = junk.map(fence).into();
        self.spend(500 * cases.len());
        fenced
    }
}

/// The type of functions from these domains, one after another.
pub(crate) fn curried(forest: &mut Forest, domains: &[Type], codomain: Type) -> Type {
    domains.iter().rev().fold(codomain, |to, &from| forest.add_type(Former::Arrow(from, to)).expect("whole types"))
}

/// A table as a shape: symbol 0 is applied to the fields of this constructor, and symbol 1 to any other tree.
pub(crate) fn open_table(forest: &mut Forest, case: &Constructor) -> Tree {
    // These two lie past the symbols that the table binds.
    let past = 2 * forest.size(case.shape) as u32 + 2;
    let [row, otherwise] = [past, past + 1].map(|number| forest.symbol(number));
    let table = table(forest, case, Row::Fields(row), otherwise);
    let mut values = vec![Tree::LEAF; past as usize];
    values.extend([0, 1].map(|number| forest.symbol(number)));
    forest.substitute(table, &values).expect("a value for each symbol")
}

fn identity(forest: &mut Forest) -> Tree {
    let arms = forest.fork(Tree::LEAF, Tree::LEAF);
    forest.fork(arms, Tree::LEAF)
}

/// `{x} => (one x) (other x)`
fn shared(forest: &mut Forest, one: Tree, other: Tree) -> Tree {
    let head = forest.stem(one);
    forest.fork(head, other)
}

/// `{x} => outer (inner x)`
fn composed(forest: &mut Forest, outer: Tree, inner: Tree) -> Tree {
    let constant = forest.fork(Tree::LEAF, outer);
    shared(forest, constant, inner)
}

/// The function of a symbol that gives this expression.
fn lambda(forest: &mut Forest, symbol: Tree, body: Tree) -> Tree {
    fn remove(forest: &mut Forest, symbol: Tree, body: Tree) -> Option<Tree> {
        let (function, argument) = match forest.node(body) {
            _ if body == symbol => return Some(identity(forest)),
            _ if forest.is_closed(body) => return None,
            Node::Stem(a) => (Tree::LEAF, a),
            Node::Fork(a, b) => (forest.stem(a), b),
            Node::Call(f, x) => (f, x),
            _ => return None,
        };
        match [function, argument].map(|part| remove(forest, symbol, part)) {
            [None, None] => None,
            [None, _] if argument == symbol => Some(function),
            [one, other] => {
                let one = one.unwrap_or_else(|| forest.fork(Tree::LEAF, function));
                let other = other.unwrap_or_else(|| forest.fork(Tree::LEAF, argument));
                Some(shared(forest, one, other))
            }
        }
    }
    remove(forest, symbol, body).unwrap_or_else(|| forest.fork(Tree::LEAF, body))
}

/// What a table does with an argument that has its constructor.
enum Row {
    /// Applies this to the fields.
    Fields(Tree),
    /// Applies this to the argument.
    Whole(Tree),
}

/// The function that follows the row on one constructor, and is `otherwise` on any other tree.
fn table(forest: &mut Forest, case: &Constructor, row: Row, otherwise: Tree) -> Tree {
    // Each test picks a function, which is applied last, so that no arm runs before it is chosen.
    fn choose(forest: &mut Forest, mut tests: Vec<(Tree, Tree)>, names: &mut u32, hit: Tree, miss: Tree) -> Tree {
        let Some((shape, subject)) = tests.pop() else { return hit };
        let node = forest.node(shape);
        let mut bound = Vec::new();
        for part in node.children() {
            let field = matches!(forest.node(part), Node::Symbol(_));
            *names += 1;
            bound.push(if field { part } else { forest.symbol(*names) });
            tests.extend((!field).then_some((part, bound[bound.len() - 1])));
        }
        let onward = choose(forest, tests, names, hit, miss);
        let ignoring = forest.fork(Tree::LEAF, miss);
        let mut arms = [miss, ignoring, forest.fork(Tree::LEAF, ignoring)];
        arms[bound.len()] = bound.iter().rev().fold(onward, |body, &name| lambda(forest, name, body));
        let head = forest.fork(arms[0], arms[1]);
        let triage = forest.fork(head, arms[2]);
        forest.call(triage, subject)
    }
    let mut names = case.fields.len() as u32;
    let hit = match row {
        Row::Whole(function) => function,
        Row::Fields(function) => {
            let fields: Vec<Tree> = (0..names).map(|field| forest.symbol(field)).collect();
            let result = fields.into_iter().fold(function, |call, field| forest.call(call, field));
            forest.fork(Tree::LEAF, result)
        }
    };
    let argument = forest.symbol(names);
    let chosen = choose(forest, vec![(case.shape, argument)], &mut names, hit, otherwise);
    let body = forest.call(chosen, argument);
    lambda(forest, argument, body)
}

//! A claim as a search problem: unknowns, and tests that must all come out true.

use super::code::{NodeId, Program};
use super::compile::Compiler;
use crate::functions::{OWN_SIZE, curried, open_table};
use crate::judge::Effort;
use crate::lab::{Lab, Slot, slots};
use crate::members::{EMPTY, carrier, family};
use treecert_kernel::{Atom, Former, Map, Node, Tree, Type};
use treecert_problem::{Arm, Source, typings};

/// How many functions or streams an unknown of such a type ranges over.
const POOL: usize = 24;
/// How many arguments a row of a table may take. A table over trees would take ever more.
const TABLE_ARROWS: usize = 5;

/// One way to fill a hole.
#[derive(Debug)]
pub(super) struct Choice {
    /// Its type, and its shape or its whole tree.
    pub constructor: (Type, Tree),
    /// The node of a shape with no fields.
    pub constant: NodeId,
    /// The kind of each field.
    pub fields: Vec<usize>,
    /// How much larger its smallest value is than the smallest of its kind.
    pub excess: usize,
    /// Whether a field is of its own family.
    pub recurs: bool,
}

/// A type, as a hole needs it.
#[derive(Debug, Default)]
pub(super) struct Kind {
    /// Smallest first.
    pub choices: Vec<Choice>,
    /// The functions that must give `true` for a member.
    pub predicates: Vec<u32>,
    /// The number of its group of mutually recursive types.
    pub family: usize,
}

#[derive(Debug, Default)]
pub(super) struct Goal {
    pub program: Program,
    pub kinds: Vec<Kind>,
    pub families: usize,
    /// The kind of each unknown.
    pub unknowns: Vec<usize>,
    /// Functions of the unknowns: the premises, and last that some conclusion fails.
    pub tests: Vec<u32>,
    /// For each conclusion that can fail, the unknowns for the two sides of each slot.
    pub instances: Vec<(usize, Vec<[usize; 2]>)>,
}

struct Writer<'a, 'l> {
    lab: &'a mut Lab<'l>,
    /// The functions written so far, which are numbered after the definitions.
    sources: Vec<Source>,
    /// The function that compares at a type, or with `false` that tests for a member.
    comparers: Map<(Type, bool), u32>,
    kinds: Vec<Kind>,
    kind_numbers: Map<Type, usize>,
    families: Map<Type, usize>,
    arities: Map<Tree, usize>,
    /// How many rows of tables the kind in hand lies within.
    rows: usize,
}

const TRUE: Source = Source::Tree(Tree::LEAF);

fn call(function: Source, arguments: impl IntoIterator<Item = Source>) -> Source {
    Source::Apply(Box::new(function), arguments.into_iter().collect())
}

fn falsity() -> Source {
    call(TRUE, [TRUE])
}

fn all(tests: impl IntoIterator<Item = Source, IntoIter: DoubleEndedIterator>) -> Source {
    let both = |rest, test| Source::If(Box::new(test), Box::new(rest), Box::new(falsity()));
    tests.into_iter().rev().reduce(both).unwrap_or(TRUE)
}

impl Goal {
    pub fn new(lab: &mut Lab) -> Goal {
        let arities = lab.problem.definitions.iter().map(|definition| (definition.tree, definition.arity)).collect();
        let (sources, comparers, kinds, kind_numbers, families) = Default::default();
        let mut writer = Writer { lab, sources, comparers, kinds, kind_numbers, families, arities, rows: 0 };
        let mut goal = Goal::default();
        let tests = writer.tests(&mut goal);
        let tests: Vec<u32> = tests.into_iter().map(|test| writer.define(goal.unknowns.len(), test)).collect();
        let models = writer.models();
        let Writer { lab, sources, mut kinds, families, .. } = writer;
        let mut compiler = Compiler::new(lab.problem, &sources, &models);
        goal.tests = tests.into_iter().map(|test| compiler.function(test)).collect();
        for kind in &mut kinds {
            kind.predicates.iter_mut().for_each(|predicate| *predicate = compiler.function(*predicate));
            for choice in kind.choices.iter_mut().filter(|choice| choice.fields.is_empty()) {
                choice.constant = compiler.constant(choice.constructor.1);
            }
        }
        (goal.program, goal.kinds, goal.families) = (compiler.finish(), kinds, families.len());
        lab.spend(12 * goal.program.codes.len() + 4 * goal.program.constants.len());
        goal
    }
}

impl Writer<'_, '_> {
    fn tests(&mut self, goal: &mut Goal) -> Vec<Source> {
        let claim = self.lab.problem.claim.clone();
        let typings = typings(self.lab.forest(), &claim);
        for typing in &typings {
            goal.unknowns.push(self.kind(typing.map_or(Type::TREE, |premise| claim.premises[premise].ty)));
        }
        let premises = claim.premises.iter().enumerate().filter(|(index, _)| !typings.contains(&Some(*index)));
        let mut tests: Vec<Source> = premises.map(|(_, &premise)| self.holds(premise, &[])).collect();
        let mut conclusions = Vec::new();
        for (index, &conclusion) in claim.conclusions.iter().enumerate() {
            let (slots, ty) = slots(self.lab.forest(), &claim, index);
            if slots.iter().any(|slot| self.lab.least(slot.ty) >= EMPTY) {
                continue;
            }
            let mut places: Vec<[usize; 2]> = (0..typings.len()).map(|variable| [variable; 2]).collect();
            for slot in &slots[typings.len()..] {
                let first = goal.unknowns.len();
                let twins = slot.paired && self.is_first_order(slot.ty, &mut Vec::new());
                goal.unknowns.extend(vec![self.kind(slot.ty); 1 + usize::from(twins)]);
                places.push([first, goal.unknowns.len() - 1]);
                if twins {
                    let sides = [first, first + 1].map(|unknown| Source::Local(unknown as u32));
                    tests.push(call(self.comparer(slot.ty, true), sides));
                }
            }
            conclusions.push(self.holds(Atom { ty, ..conclusion }, &places[typings.len()..]));
            goal.instances.push((index, places));
        }
        tests.push(Source::If(Box::new(all(conclusions)), Box::new(falsity()), Box::new(TRUE)));
        tests
    }

    /// The recursive primitives that behave as equality does, each with the source that stands for it.
    fn models(&mut self) -> Vec<(Tree, u32)> {
        let definitions = self.lab.problem.definitions.iter();
        let primitives = definitions.filter(|definition| definition.recursive && definition.source.is_none());
        let mut primitives: Vec<Tree> = primitives.map(|definition| definition.tree).collect();
        let samples = self.lab.smallest(Slot { ty: Type::TREE, paired: false }, 4);
        let no = self.lab.forest().stem(Tree::LEAF);
        for (&[x, _], &[y, _]) in samples.iter().flat_map(|x| samples.iter().map(move |y| (x, y))) {
            primitives.retain(|&primitive| {
                let comparison = [x, y].into_iter().fold(primitive, |f, x| self.lab.forest().call(f, x));
                self.lab.run(comparison, Effort(0).firings()) == Some(if x == y { Tree::LEAF } else { no })
            });
        }
        let Source::Global(equality) = self.comparer(Type::TREE, true) else { unreachable!("a comparer is a global") };
        primitives.into_iter().map(|primitive| (primitive, equality)).collect()
    }

    fn is_first_order(&mut self, ty: Type, seen: &mut Vec<Type>) -> bool {
        if seen.contains(&ty) {
            return true;
        }
        seen.push(ty);
        let former = self.lab.forest().former(ty).clone();
        !matches!(former, Former::Arrow(..) | Former::Codata(..))
            && former.parts().into_iter().all(|part| self.is_first_order(part, seen))
    }

    /// The test of an atom whose sides are applied to these unknowns.
    fn holds(&mut self, atom: Atom, arguments: &[[usize; 2]]) -> Source {
        let mut side = |side: usize, expression| {
            call(self.expression(expression), arguments.iter().map(|places| Source::Local(places[side] as u32)))
        };
        let left = side(0, atom.left);
        if atom.left == atom.right && arguments.iter().all(|[one, other]| one == other) {
            return call(self.comparer(atom.ty, false), [left]);
        }
        if atom.ty == Type::TREE && atom.right == Tree::LEAF && arguments.is_empty() {
            return left;
        }
        let right = side(1, atom.right);
        call(self.comparer(atom.ty, true), [left, right])
    }

    fn expression(&mut self, expression: Tree) -> Source {
        let (mut head, mut arguments) = (expression, Vec::new());
        while let Node::Call(function, argument) = self.lab.forest().node(head) {
            arguments.push(argument);
            head = function;
        }
        // A whole call with no variable is made once, and not in every branch.
        if !arguments.is_empty()
            && self.arities.get(&head).is_none_or(|&arity| arity <= arguments.len())
            && self.lab.forest().substitute(expression, &[]).is_ok()
            && let Some(value) = self.lab.run(expression, Effort(4).firings())
        {
            return Source::Tree(value);
        }
        let head = match self.lab.forest().node(head) {
            Node::Symbol(variable) => Source::Local(variable),
            _ if self.lab.forest().is_closed(head) => Source::Tree(head),
            node => call(TRUE, node.children().map(|child| self.expression(child))),
        };
        call(head, arguments.into_iter().rev().map(|argument| self.expression(argument)))
    }

    fn define(&mut self, arity: usize, body: Source) -> u32 {
        self.sources.push(Source::Lambda(arity as u32, Box::new(body)));
        (self.lab.problem.definitions.len() + self.sources.len() - 1) as u32
    }

    /// The function that tells whether two values are the same at a type, or whether one is a member.
    /// It takes functions and streams on trust, and leaves those to the judge.
    fn comparer(&mut self, ty: Type, two: bool) -> Source {
        if let Some(&known) = self.comparers.get(&(ty, two)) {
            return Source::Global(known);
        }
        let (place, width) = (self.sources.len(), 1 + u32::from(two));
        let global = self.define(0, TRUE);
        self.comparers.insert((ty, two), global);
        let sides = || (0..width).map(Source::Local);
        let through = |program| sides().map(move |side| call(Source::Tree(program), [side]));
        let body = match *self.lab.forest().former(ty) {
            Former::Tree if !two => TRUE,
            Former::Tree | Former::Data(..) => self.compare_cases(ty, width),
            Former::Refine(base, predicate) => {
                all([call(self.comparer(base, two), sides())].into_iter().chain(through(predicate)))
            }
            Former::Quotient(base, normalizer) => {
                let normal = call(self.comparer(base, two), through(normalizer));
                let member = self.comparer(base, false);
                all([normal].into_iter().chain(sides().map(|side| call(member.clone(), [side]))))
            }
            _ => TRUE,
        };
        self.sources[place] = Source::Lambda(width, Box::new(body));
        Source::Global(global)
    }

    fn compare_cases(&mut self, ty: Type, width: u32) -> Source {
        let among = |side, mut arms: Vec<Arm>| {
            arms.push(Arm { shape: None, fields: 0, body: falsity() });
            Source::Match(Box::new(Source::Local(side)), arms)
        };
        let mut arms = Vec::new();
        for case in self.lab.forest().cases(ty).clone().iter() {
            let (shape, fields) = (Some(case.shape), case.fields.len() as u32);
            let compare = |(field, &ty): (usize, &Type)| {
                let sides = (0..width).map(|side| Source::Local(width + side * fields + field as u32));
                call(self.comparer(ty, width == 2), sides)
            };
            let body = all(case.fields.iter().enumerate().map(compare));
            let body = if width == 2 { among(1, vec![Arm { shape, fields, body }]) } else { body };
            arms.push(Arm { shape, fields, body });
        }
        among(0, arms)
    }

    /// The ways to begin a function that is worked out as it is applied: a constant, or a table.
    fn tables(&mut self, ty: Type, domain: Type, codomain: Type) -> Vec<Choice> {
        let forest = self.lab.forest();
        let result = forest.symbol(0);
        let (constant, cases) = (forest.fork(Tree::LEAF, result), forest.cases(domain).clone());
        let onward = |&ty: &Type| if let Former::Arrow(_, rest) = *forest.former(ty) { Some(rest) } else { None };
        let arrows = std::iter::successors(Some(codomain), onward).count();
        let fields = vec![self.kind(codomain)];
        let mut choices = vec![Choice { constructor: (ty, constant), constant: 0, fields, excess: 0, recurs: false }];
        for case in cases.iter().filter(|case| arrows + case.fields.len() <= TABLE_ARROWS).take(POOL) {
            let forest = self.lab.forest();
            let (constructor, row) = ((ty, open_table(forest, case)), curried(forest, &case.fields, codomain));
            self.rows += 1;
            let fields = vec![self.kind(row), self.kind(ty)];
            self.rows -= 1;
            choices.push(Choice { constructor, constant: 0, fields, excess: 1, recurs: true });
            self.lab.spend(500);
        }
        choices
    }

    fn kind(&mut self, ty: Type) -> usize {
        if let Some(&known) = self.kind_numbers.get(&ty) {
            return known;
        }
        let (number, own, next) = (self.kinds.len(), family(self.lab.forest(), ty), self.families.len());
        self.kind_numbers.insert(ty, number);
        self.kinds.push(Kind::default());
        let mut kind = Kind { family: *self.families.entry(own).or_insert(next), ..Kind::default() };
        let mut layer = ty;
        while let former @ (Former::Refine(base, program) | Former::Quotient(base, program)) =
            self.lab.forest().former(layer).clone()
        {
            if matches!(former, Former::Refine(..)) {
                kind.predicates.push(self.define(1, call(Source::Tree(program), [Source::Local(0)])));
            }
            layer = base;
        }
        let ty = carrier(self.lab.forest(), ty);
        if matches!(self.lab.forest().former(ty), Former::Arrow(..) | Former::Codata(..)) {
            let (slot, stream) = (Slot { ty, paired: false }, self.lab.forest().layer(ty).is_some());
            // The file's own programs are tried at the types of the claim, and not at those of rows.
            let mut pool = if self.rows == 0 { self.lab.own_programs(slot, OWN_SIZE) } else { Vec::new() };
            pool.splice(0..0, self.lab.smallest(slot, if stream { POOL } else { 2 }));
            for (rank, pair) in pool.into_iter().enumerate() {
                let excess = (rank + 1).ilog2() as usize + usize::from(!stream);
                kind.choices.push(Choice {
                    constructor: (ty, pair[0]),
                    constant: 0,
                    fields: Vec::new(),
                    excess,
                    recurs: false,
                });
            }
        }
        if let Former::Arrow(domain, codomain) = *self.lab.forest().former(ty)
            && self.lab.least(codomain) < EMPTY
        {
            kind.choices.splice(0..0, self.tables(ty, domain, codomain));
        }
        for case in self.lab.forest().cases(ty).clone().iter() {
            if self.lab.least_of(case) < EMPTY {
                let fields = case.fields.iter().map(|&field| self.kind(field)).collect();
                let recurs = case.fields.iter().any(|&field| family(&self.lab.problem.forest, field) == own);
                let excess = self.lab.least_of(case) - self.lab.least(ty);
                kind.choices.push(Choice { constructor: (ty, case.shape), constant: 0, fields, excess, recurs });
            }
        }
        kind.choices.sort_by_key(|choice| choice.excess);
        self.kinds[number] = kind;
        number
    }
}

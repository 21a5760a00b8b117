//! Tests atoms and claims on concrete trees, by the definitions of the six type formers.

use treecert_kernel::{Atom, Claim, Forest, Former, Map, Move, Node, Refutation, Set, Tree, Type};

/// Gives the value of an expression with no symbols, or `None` if it needs more than these steps.
pub type Evaluate = Box<dyn FnMut(&mut Forest, Tree, u64) -> Option<Tree>>;

/// What testing shows of a statement. That of a conjunction is the least of its parts'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    /// It is false.
    False,
    /// It needs a call that did not finish within the steps allowed.
    Unfinished,
    /// No test failed, but not everything could be tested.
    Unknown,
    /// It is true.
    True,
}

impl Truth {
    pub(super) fn of(condition: bool) -> Truth {
        if condition { Truth::True } else { Truth::False }
    }

    /// Whether a test failed or did not finish.
    pub fn fails(self) -> bool {
        self < Truth::Unknown
    }
}

/// A pair of trees that is sampled or compared at a type.
pub(super) type Pair = (Tree, Tree);

/// Comparisons for one question, after which the answer is unknown.
const EFFORT: u32 = 4_000;
/// How deep a comparison or a substitution may go.
pub(super) const DEPTH: u32 = 400;
/// How many steps of a stream are compared.
const OBSERVATIONS: usize = 8;

/// The honest checker: it enumerates small members and really makes the calls.
pub struct Judge {
    /// The home of every tree and type that it is asked about.
    pub forest: Forest,
    /// The steps that one expression may take.
    pub steps: u64,
    /// Trees that are worth trying as members of any type.
    pub(super) candidates: Vec<Tree>,
    pub(super) sampled: Map<Type, (Vec<Pair>, bool)>,
    /// Functions that are the same by the way in which they were built.
    pub(super) certain: Set<(Type, Pair)>,
    evaluate: Evaluate,
    effort: u32,
    observed: Vec<(Type, Pair)>,
}

impl Judge {
    /// A judge that allows each expression this many steps of this evaluator.
    pub fn new(forest: Forest, evaluate: Evaluate, steps: u64) -> Judge {
        let (candidates, sampled, certain, effort, observed) = Default::default();
        Judge { forest, steps, candidates, sampled, certain, evaluate, effort, observed }
    }

    /// Offers a closed tree as a member of whatever types it turns out to have.
    pub fn suggest(&mut self, tree: Tree) {
        if self.forest.is_closed(tree) && !self.candidates.contains(&tree) {
            self.candidates.push(tree);
            self.sampled.clear();
        }
    }

    /// The value of an expression with no symbols, if it finishes in time.
    pub fn value(&mut self, expression: Tree) -> Option<Tree> {
        if !self.forest.has_call(expression) {
            return Some(expression);
        }
        (self.evaluate)(&mut self.forest, expression, self.steps)
    }

    /// Tests an atom with `values[i]` put for each symbol `i`.
    pub fn atom(&mut self, atom: Atom, values: &[Option<Tree>]) -> Truth {
        match (self.ground(atom.left, values), self.ground(atom.right, values)) {
            (Some(left), Some(right)) => self.same(atom.ty, left, right),
            _ => Truth::Unknown,
        }
    }

    /// Tests that two expressions with no symbols finish, and are the same at a type.
    pub fn same(&mut self, ty: Type, left: Tree, right: Tree) -> Truth {
        // Sampling a domain asks questions of its own in the middle of this one.
        let outer = (std::mem::replace(&mut self.effort, EFFORT), std::mem::take(&mut self.observed));
        let truth = self.compare(ty, None, (left, right), DEPTH);
        (self.effort, self.observed) = outer;
        truth
    }

    /// Tests a claim on up to this many instances. Gives the worst outcome, with its instance.
    pub fn claim(&mut self, claim: &Claim, instances: usize) -> (Truth, Vec<Option<Tree>>) {
        let mut worst =
            (if claim.variables == 0 && claim.premises.is_empty() { Truth::True } else { Truth::Unknown }, vec![]);
        for values in self.instances(claim, instances) {
            let truth = self.all(&claim.conclusions, &values);
            if truth < worst.0 {
                worst = (truth, values);
            }
            if truth.fails() {
                break;
            }
        }
        worst
    }

    /// Whether a refutation's witness meets the premises as far as tests show, and its path ends in a false atom.
    pub fn confirms(&mut self, refutation: &Refutation) -> bool {
        let values: Vec<_> = refutation.witness.iter().copied().map(Some).collect();
        let closed = refutation.witness.iter().all(|&tree| self.forest.is_closed(tree));
        closed
            && !self.all(&refutation.claim.premises, &values).fails()
            && self.follow(refutation, &values) == Some(Truth::False)
    }

    /// Tests each atom until one fails.
    pub(super) fn all(&mut self, atoms: &[Atom], values: &[Option<Tree>]) -> Truth {
        self.each(atoms, |judge, &atom| judge.atom(atom, values))
    }

    /// The expression with `values[i]` put for each symbol `i`, unless one has no value.
    pub fn ground(&mut self, expression: Tree, values: &[Option<Tree>]) -> Option<Tree> {
        self.ground_within(expression, values, &mut Map::default(), DEPTH)
    }

    /// Whether a closed tree is an instance of a pattern. Symbols with no value get one.
    pub(super) fn fits(&self, pattern: Tree, tree: Tree, values: &mut [Option<Tree>]) -> bool {
        let (mut pairs, mut seen) = (vec![(pattern, tree)], Set::default());
        while let Some((pattern, tree)) = pairs.pop() {
            match (self.forest.node(pattern), self.forest.node(tree)) {
                (Node::Symbol(n), _) => match values.get_mut(n as usize).map(|value| *value.get_or_insert(tree)) {
                    Some(value) if value == tree => {}
                    _ => return false,
                },
                _ if pattern == tree || !seen.insert((pattern, tree)) => {}
                (Node::Stem(a), Node::Stem(b)) => pairs.push((a, b)),
                (Node::Fork(a, b), Node::Fork(c, d)) => pairs.extend([(a, c), (b, d)]),
                _ => return false,
            }
        }
        true
    }

    /// The type that a field of this data type stands for.
    pub(super) fn field_type(&self, data: Type, field: Type, itself: Option<Type>) -> Option<(Type, Option<Type>)> {
        match *self.forest.former(field) {
            Former::Own(member) => Some((self.forest.sibling(data, member).ok()?, itself)),
            Former::Itself => Some((itself?, None)),
            _ => Some((field, None)),
        }
    }

    fn ground_within(
        &mut self,
        tree: Tree,
        values: &[Option<Tree>],
        done: &mut Map<Tree, Tree>,
        depth: u32,
    ) -> Option<Tree> {
        match self.forest.node(tree) {
            Node::Symbol(n) => *values.get(n as usize)?,
            _ if self.forest.is_closed(tree) => Some(tree),
            _ if done.contains_key(&tree) => Some(done[&tree]),
            node => {
                for child in node.children() {
                    let grounded = self.ground_within(child, values, done, depth.checked_sub(1)?)?;
                    done.insert(child, grounded);
                }
                Some(self.forest.add(node.map(|child| done[&child])))
            }
        }
    }

    fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut test: impl FnMut(&mut Self, T) -> Truth) -> Truth {
        let mut truth = Truth::True;
        for item in items {
            truth = truth.min(test(self, item));
            if truth.fails() {
                break;
            }
        }
        truth
    }

    /// Compares two expressions. `itself` is the `Codata` type whose step `ty` describes, if any.
    fn compare(&mut self, ty: Type, itself: Option<Type>, (left, right): Pair, depth: u32) -> Truth {
        let (Some(effort), Some(depth)) = (self.effort.checked_sub(1), depth.checked_sub(1)) else {
            return Truth::Unknown;
        };
        self.effort = effort;
        let Some(x) = self.value(left) else { return Truth::Unfinished };
        let Some(y) = (if left == right { Some(x) } else { self.value(right) }) else { return Truth::Unfinished };
        match *self.forest.former(ty) {
            Former::Tree => Truth::of(x == y),
            Former::Arrow(..) if self.certain.contains(&(ty, (x, y))) => Truth::True,
            Former::Arrow(domain, codomain) => {
                let (arguments, all) = self.sample(domain);
                let tested = self.each(arguments, |judge, (a, b)| {
                    let calls = (judge.forest.call(x, a), judge.forest.call(y, b));
                    judge.compare(codomain, None, calls, depth)
                });
                if all { tested } else { tested.min(Truth::Unknown) }
            }
            Former::Codata(..) if self.observed.contains(&(ty, (x, y))) => Truth::True,
            Former::Codata(..) if self.observed.len() == OBSERVATIONS => Truth::Unknown,
            Former::Codata(..) => {
                self.observed.push((ty, (x, y)));
                let truth = self.compare_parts(ty, itself, (x, y), depth);
                self.observed.pop();
                truth
            }
            _ => self.compare_parts(ty, itself, (x, y), depth),
        }
    }

    fn compare_parts(&mut self, ty: Type, itself: Option<Type>, values: Pair, depth: u32) -> Truth {
        let Some(parts) = self.definition(ty, itself, values) else { return Truth::False };
        self.each(parts, |judge, (ty, itself, sides)| judge.compare(ty, itself, sides, depth))
    }

    /// What it takes for two values to be the same, at any former but `Tree` and `Arrow`.
    fn definition(&mut self, ty: Type, itself: Option<Type>, (x, y): Pair) -> Option<Vec<(Type, Option<Type>, Pair)>> {
        let former = self.forest.former(ty).clone();
        let mut both = |f| (self.forest.call(f, x), self.forest.call(f, y));
        match former {
            Former::Refine(base, p) => {
                let (px, py) = both(p);
                Some(vec![
                    (base, None, (x, y)),
                    (Type::TREE, None, (px, Tree::LEAF)),
                    (Type::TREE, None, (py, Tree::LEAF)),
                ])
            }
            Former::Quotient(base, nf) => {
                Some(vec![(base, None, (x, x)), (base, None, (y, y)), (base, None, both(nf))])
            }
            Former::Codata(step, layer) => Some(vec![(layer, Some(ty), both(step))]),
            Former::Data(group, member) => group[member as usize].iter().find_map(|case| {
                let [mut lefts, mut rights] = [(); 2].map(|()| vec![None; case.fields.len()]);
                (self.fits(case.shape, x, &mut lefts) && self.fits(case.shape, y, &mut rights)).then_some(())?;
                let field = |(index, &field): (usize, &Type)| {
                    let (field, itself) = self.field_type(ty, field, itself)?;
                    Some((field, itself, (lefts[index]?, rights[index]?)))
                };
                case.fields.iter().enumerate().map(field).collect()
            }),
            Former::Tree | Former::Arrow(..) | Former::Own(_) | Former::Itself => None,
        }
    }

    /// Tests the atom at the end of a refutation's path, unless the path leads nowhere.
    fn follow(&mut self, refutation: &Refutation, values: &[Option<Tree>]) -> Option<Truth> {
        let atom = *refutation.claim.conclusions.get(refutation.conclusion as usize)?;
        let (mut ty, mut itself, mut sides) =
            (atom.ty, None, (self.ground(atom.left, values)?, self.ground(atom.right, values)?));
        for &next in &refutation.path {
            let (x, y) = (self.value(sides.0)?, self.value(sides.1)?);
            (ty, itself, sides) = match (next, self.forest.former(ty)) {
                (Move::Apply(a, b), &Former::Arrow(domain, codomain)) => {
                    (self.forest.is_closed(a) && self.forest.is_closed(b) && !self.same(domain, a, b).fails())
                        .then_some(())?;
                    (codomain, None, (self.forest.call(x, a), self.forest.call(y, b)))
                }
                (Move::Part(index), _) => *self.definition(ty, itself, (x, y))?.get(index as usize)?,
                _ => return None,
            };
        }
        self.effort = EFFORT;
        Some(self.compare(ty, itself, sides, DEPTH))
    }
}

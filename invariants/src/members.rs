//! Small pairs of trees that are certainly the same at a type, and instances of claims made of them.

use super::judge::{Judge, Pair, Truth};
use treecert_kernel::{Claim, Former, Map, Node, Tree, Type};

/// The most pairs that are sampled of one type.
const PAIRS: usize = 24;
/// How many constructors deep a sampled member of a data type may be.
const LAYERS: u32 = 6;
/// How many formers deep a type is sampled.
const NESTING: u32 = 24;

/// Some pairs, and whether they are all that there are.
type Sample = (Vec<Pair>, bool);

impl Judge {
    /// Small pairs that are the same at a type, and whether they are all that there are.
    pub fn sample(&mut self, ty: Type) -> (Vec<(Tree, Tree)>, bool) {
        self.sample_within(ty, NESTING)
    }

    /// Up to this many values for a claim's variables, on which its premises certainly hold.
    pub fn instances(&mut self, claim: &Claim, most: usize) -> Vec<Vec<Option<Tree>>> {
        let variables = claim.variables as usize;
        let (mut typed, mut slots) = (vec![false; variables], Vec::new());
        for premise in &claim.premises {
            if let (Node::Symbol(m), Node::Symbol(n)) =
                (self.forest.node(premise.left), self.forest.node(premise.right))
                && let (m, n) = (m as usize, n as usize)
                && [m, n].iter().all(|&variable| typed.get(variable) == Some(&false))
            {
                (typed[m], typed[n]) = (true, true);
                slots.push((m, n, self.sample(premise.ty).0));
            }
        }
        slots.extend((0..variables).filter(|&n| !typed[n]).map(|n| (n, n, self.sample(Type::TREE).0)));
        let mut instances = Vec::new();
        for choice in choices(&slots.iter().map(|slot| slot.2.len()).collect::<Vec<_>>(), 4 * most).0 {
            let mut values = vec![None; variables];
            for ((m, n, pairs), index) in slots.iter().zip(choice) {
                (values[*m], values[*n]) = (Some(pairs[index].0), Some(pairs[index].1));
            }
            if instances.len() < most && self.all(&claim.premises, &values) == Truth::True {
                instances.push(values);
            }
        }
        instances
    }

    /// Every tree of at most this many nodes, smaller ones first.
    pub fn trees(&mut self, nodes: usize) -> Vec<Tree> {
        let mut by_size = vec![vec![], vec![Tree::LEAF]];
        for size in 2..=nodes {
            let mut trees: Vec<Tree> = by_size[size - 1].iter().map(|&child| self.forest.stem(child)).collect();
            for left_size in 1..size - 1 {
                for &left in &by_size[left_size] {
                    trees.extend(by_size[size - 1 - left_size].iter().map(|&right| self.forest.fork(left, right)));
                }
            }
            by_size.push(trees);
        }
        by_size.concat()
    }

    fn sample_within(&mut self, ty: Type, nesting: u32) -> Sample {
        if let Some(known) = self.sampled.get(&ty) {
            return known.clone();
        }
        let Some(nesting) = nesting.checked_sub(1) else { return (vec![], false) };
        let (mut pairs, all) = match *self.forest.former(ty) {
            Former::Tree => (self.guesses(5).into_iter().map(|tree| (tree, tree)).collect(), false),
            Former::Data(..) => self.sample_data(ty, LAYERS, nesting, &mut Map::default()),
            Former::Refine(base, _) => {
                let (pairs, all) = self.sample_within(base, nesting);
                self.keep_same(ty, pairs, all)
            }
            Former::Quotient(base, _) => {
                let (pairs, all) = self.sample_within(base, nesting);
                let members: Vec<Tree> = pairs.into_iter().map(|pair| pair.0).collect();
                self.same_among(ty, &members, all && self.forest.is_discrete(base))
            }
            Former::Arrow(domain, codomain) => (self.sample_functions(ty, domain, codomain, nesting), false),
            Former::Codata(..) => {
                let mut members = self.guesses(7);
                members.retain(|&tree| self.same(ty, tree, tree) == Truth::True);
                self.same_among(ty, &members, false)
            }
            Former::Own(_) | Former::Itself => (vec![], false),
        };
        let all = all && pairs.len() <= PAIRS;
        pairs.truncate(PAIRS);
        self.sampled.insert(ty, (pairs.clone(), all));
        (pairs, all)
    }

    /// The suggested trees, then the small ones.
    fn guesses(&mut self, nodes: usize) -> Vec<Tree> {
        let small = self.trees(nodes);
        self.candidates.iter().filter(|tree| !small.contains(tree)).chain(&small).copied().collect()
    }

    fn keep_same(&mut self, ty: Type, mut pairs: Vec<Pair>, mut all: bool) -> Sample {
        pairs.retain(|&(x, y)| {
            let truth = self.same(ty, x, y);
            all &= matches!(truth, Truth::True | Truth::False);
            truth == Truth::True
        });
        (pairs, all)
    }

    fn same_among(&mut self, ty: Type, members: &[Tree], all: bool) -> Sample {
        let (choices, every) = choices(&[members.len(); 2], 4 * PAIRS);
        self.keep_same(ty, choices.iter().map(|pick| (members[pick[0]], members[pick[1]])).collect(), all && every)
    }

    fn sample_data(&mut self, ty: Type, layers: u32, nesting: u32, done: &mut Map<(Type, u32), Sample>) -> Sample {
        if let Some(known) = done.get(&(ty, layers)) {
            return known.clone();
        }
        let (Former::Data(group, member), 1..) = (self.forest.former(ty).clone(), layers) else {
            return (vec![], false);
        };
        let (mut ranked, mut all) = (Vec::new(), true);
        for case in &group[member as usize] {
            let mut fields = Vec::new();
            for &field in &case.fields {
                let (pairs, whole) = match self.field_type(ty, field, None) {
                    Some((own, _)) if own != field => self.sample_data(own, layers - 1, nesting, done),
                    _ => self.sample_within(field, nesting),
                };
                all &= whole;
                fields.push(pairs);
            }
            let (choices, every) = choices(&fields.iter().map(Vec::len).collect::<Vec<_>>(), PAIRS);
            all &= every;
            for (rank, choice) in choices.into_iter().enumerate() {
                let chosen =
                    fields.iter().zip(choice).map(|(pairs, index)| (Some(pairs[index].0), Some(pairs[index].1)));
                let (lefts, rights): (Vec<_>, Vec<_>) = chosen.unzip();
                let pair = self.ground(case.shape, &lefts).zip(self.ground(case.shape, &rights));
                all &= pair.is_some();
                ranked.extend(pair.map(|pair| (rank, pair)));
            }
        }
        // The constructors take turns, so that a rich one cannot crowd out the rest.
        ranked.sort_by_key(|&(rank, _)| rank);
        let sample = (ranked.iter().take(PAIRS).map(|&(_, pair)| pair).collect(), all && ranked.len() <= PAIRS);
        done.entry((ty, layers)).or_insert(sample).clone()
    }

    /// Two spellings of the identity, constants, and functions that tell a leaf from the rest.
    fn sample_functions(&mut self, ty: Type, domain: Type, codomain: Type, nesting: u32) -> Vec<Pair> {
        let (results, _) = self.sample_within(codomain, nesting);
        let (forest, mut built) = (&mut self.forest, Vec::new());
        if domain == codomain {
            let (constant, one) = (forest.stem(Tree::LEAF), forest.fork(Tree::LEAF, Tree::LEAF));
            let sharing = forest.stem(constant);
            built.push((forest.fork(one, Tree::LEAF), forest.fork(sharing, constant)));
        }
        for (index, &(x, y)) in results.iter().enumerate().take(PAIRS / 3) {
            let (constant, other) = (forest.fork(Tree::LEAF, x), forest.fork(Tree::LEAF, y));
            let mut by_shape = |at_leaf| {
                let (arms, at_fork) = (forest.fork(at_leaf, other), forest.fork(Tree::LEAF, other));
                forest.fork(arms, at_fork)
            };
            let (alike, unlike) = (by_shape(y), by_shape(results[(index + 1) % results.len()].0));
            built.push((constant, alike));
            built.extend(forest.is_discrete(domain).then_some((unlike, unlike)));
        }
        for &(f, g) in &built {
            self.certain.extend([(f, f), (f, g), (g, f), (g, g)].map(|pair| (ty, pair)));
        }
        let suggested = self.candidates.iter().map(|&f| (f, f)).collect();
        built.extend(self.keep_same(ty, suggested, false).0);
        built
    }
}

/// At most this many ways to choose an index below each size, small ones first, and whether that is all.
fn choices(sizes: &[usize], most: usize) -> (Vec<Vec<usize>>, bool) {
    let count = |bound: usize| sizes.iter().fold(1, |count: usize, &size| count.saturating_mul(size.min(bound)));
    let every = count(usize::MAX) <= most;
    let bound =
        if every { usize::MAX } else { (1..).take_while(|&bound| count(bound) <= most / 2).last().unwrap_or(1) };
    let digits = |mut number: usize| {
        let digit = |&size: &usize| {
            let digit = number % size.min(bound);
            number /= size.min(bound);
            digit
        };
        sizes.iter().map(digit).collect::<Vec<_>>()
    };
    let mut choices: Vec<_> = (0..count(bound)).map(digits).collect();
    choices.sort_by_key(|choice| choice.iter().sum::<usize>());
    let mut random = fastrand::Rng::with_seed(0);
    for _ in choices.len()..if every { 0 } else { most } {
        let choice = sizes.iter().map(|&size| random.u32(..size as u32) as usize).collect();
        if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    (choices, every)
}

//! Runs a claim on one instance as the kernel would, and finds the path to a clash.

use crate::lab::{Instance, Lab, Pair, Slot};
use crate::members::{EMPTY, GAP};
use treecert_kernel::{Atom, Forest, Former, Move, Refutation, Set, Tree, Type};

/// How hard to look at one instance. Each level allows four times the work of the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Effort(pub u32);

impl Effort {
    /// At this level a run may take half the firings that the kernel allows a certificate.
    pub const HIGHEST: Effort = Effort(6);

    /// The rule firings of one run.
    pub fn firings(self) -> u64 {
        8192 << (2 * self.0)
    }

    /// The least effort that allows so many firings.
    pub fn allowing(firings: u64) -> Effort {
        (0..Effort::HIGHEST.0).map(Effort).find(|effort| effort.firings() >= firings).unwrap_or(Effort::HIGHEST)
    }

    pub fn next(self) -> Effort {
        Effort(self.0 + 1).min(Effort::HIGHEST)
    }

    /// The steps of a stream that are compared.
    fn horizon(self) -> u32 {
        6 << (2 * self.0).min(12)
    }

    /// The arguments that are tried on a function.
    fn probes(self) -> usize {
        4 << (2 * self.0).min(10)
    }
}

/// A refutation, but for the lemmas that it needs.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub instance: Instance,
    pub refutation: Refutation,
    /// Atoms at arrows and streams that passed testing, and that the kernel will want as lemmas.
    pub owed: Vec<Atom>,
    pub effort: Effort,
    /// The steps that it took to judge.
    pub cost: u64,
}

/// What became of one instance.
#[derive(Debug)]
pub(crate) enum Finding {
    Fails(Box<Failure>),
    /// A premise is false, or the conclusion holds.
    Passes,
    /// More effort may tell. If a run of the conclusion was cut off, this is its expression.
    Unsure(Option<Tree>),
}

enum Walk {
    /// The path to a clash, and the lemmas that its arguments need.
    Clash(Vec<Move>, Vec<Atom>),
    /// No clash: the atom holds if these do.
    Holds(Vec<Atom>),
    Unsure(Option<Tree>),
}

/// An atom on the way down from the one being walked.
struct Visit {
    atom: Atom,
    /// The visit before, and the move from there.
    from: Option<(usize, Move)>,
    /// How many steps of a stream lie above it.
    depth: u32,
    /// The outermost arrow or stream above it.
    outermost: Option<Atom>,
}

/// A premise is false.
struct Excluded;

impl Lab<'_> {
    pub fn judge(&mut self, instance: &Instance, effort: Effort) -> Finding {
        self.try_judge(instance, effort).unwrap_or(Finding::Passes)
    }

    fn try_judge(&mut self, instance: &Instance, effort: Effort) -> Result<Finding, Excluded> {
        let start = self.notes.spent;
        let (variables, arguments) = instance.values.split_at(self.problem.claim.variables as usize);
        let witness: Vec<Tree> = variables.iter().map(|pair| pair[0]).collect();
        let mut owed = Vec::new();
        for index in 0..self.problem.claim.premises.len() {
            let premise = self.instantiate(self.problem.claim.premises[index], &witness);
            let Some(needs) = self.admit(premise, effort)? else { return Ok(Finding::Unsure(None)) };
            owed.extend(needs);
        }
        let mut atom = self.instantiate(self.problem.claim.conclusions[instance.conclusion], &witness);
        for &[x, y] in arguments {
            let Former::Arrow(domain, codomain) = *self.forest().former(atom.ty) else { return Err(Excluded) };
            let Some(needs) = self.admit(Atom::new(domain, x, y), effort)? else { return Ok(Finding::Unsure(None)) };
            owed.extend(needs);
            atom = Atom::new(codomain, self.forest().call(atom.left, x), self.forest().call(atom.right, y));
        }
        Ok(match self.walk(atom, effort) {
            Walk::Clash(rest, needs) => {
                owed.extend(needs);
                let path = arguments.iter().map(|&[x, y]| Move::Apply(x, y)).chain(rest).collect();
                let (claim, conclusion) = (self.problem.claim.clone(), instance.conclusion as u32);
                let refutation = Refutation { claim, witness, conclusion, path };
                let (instance, cost) = (instance.clone(), self.notes.spent - start);
                Finding::Fails(Box::new(Failure { instance, refutation, owed, effort, cost }))
            }
            Walk::Holds(untested) if untested.is_empty() => Finding::Passes,
            Walk::Holds(_) => Finding::Unsure(None),
            Walk::Unsure(run) => Finding::Unsure(run),
        })
    }

    /// Whether two trees are the same at a type, as far as testing can tell.
    pub fn is_plausible(&mut self, ty: Type, [left, right]: Pair, effort: Effort) -> bool {
        matches!(self.admit(Atom::new(ty, left, right), effort), Ok(Some(_)))
    }

    fn instantiate(&mut self, atom: Atom, witness: &[Tree]) -> Atom {
        let left = self.fill(atom.left, witness);
        Atom::new(atom.ty, left, if atom.left == atom.right { left } else { self.fill(atom.right, witness) })
    }

    /// The lemmas with which the kernel would accept a premise, or `None` if a run was cut off.
    fn admit(&mut self, atom: Atom, effort: Effort) -> Result<Option<Vec<Atom>>, Excluded> {
        self.spend(3);
        if self.notes.holding.contains(&atom) {
            return Ok(Some(Vec::new()));
        }
        let owed = if let Some(known) = self.notes.admitted.get(&atom) {
            known.clone()
        } else {
            let owed = match self.walk(atom, effort) {
                Walk::Holds(owed) => Some(owed),
                Walk::Clash(..) => None,
                Walk::Unsure(_) => return Ok(None),
            };
            if !self.forest().is_discrete(atom.ty) {
                self.notes.admitted.insert(atom, owed.clone());
            }
            owed
        };
        owed.filter(|owed| !owed.iter().any(|atom| self.notes.refused.contains(atom))).map(Some).ok_or(Excluded)
    }

    /// Unfolds the definition of an atom breadth first, so that the shortest path to a clash is found.
    fn walk(&mut self, root: Atom, effort: Effort) -> Walk {
        let mut visits = vec![Visit { atom: root, from: None, depth: 0, outermost: None }];
        let (mut seen, mut owed, mut unsure) = (Set::default(), Vec::new(), None);
        let (mut end, mut next) = (self.notes.spent + effort.firings(), 0);
        while let Some(&Visit { atom, depth, outermost, .. }) = visits.get(next) {
            let here = next;
            next += 1;
            if self.notes.spent > end {
                match outermost {
                    Some(outermost) => owe(&mut owed, outermost),
                    None => unsure = unsure.or(Some(None)),
                }
                continue;
            }
            self.spend(12);
            let atom = match self.sides(atom, effort) {
                Ok(values) => values,
                Err(run) => {
                    unsure = unsure.filter(Option::is_some).or(Some(Some(run)));
                    continue;
                }
            };
            if self.notes.holding.contains(&atom) || (here > 0 && !seen.insert(atom)) {
                continue;
            }
            let mut descend = |step, atom, depth, outermost| {
                visits.push(Visit { atom, from: Some((here, step)), depth, outermost });
            };
            let coarse = outermost.unwrap_or(atom);
            match *self.problem.forest.former(atom.ty) {
                Former::Arrow(domain, codomain) => {
                    owe(&mut owed, coarse);
                    let before = self.notes.spent;
                    let probes = self.probes(domain, effort);
                    end += if here == 0 { self.notes.spent - before } else { 0 };
                    for [x, y] in probes {
                        let forest = self.forest();
                        let results = Atom::new(codomain, forest.call(atom.left, x), forest.call(atom.right, y));
                        descend(Move::Apply(x, y), results, depth, Some(coarse));
                    }
                }
                Former::Codata(..) if depth >= self.horizon(atom, effort) => owe(&mut owed, coarse),
                ref former => {
                    let stream = matches!(former, Former::Codata(..));
                    let (depth, outermost) = if stream { (depth + 1, Some(coarse)) } else { (depth, outermost) };
                    let Some(parts) = parts(self.forest(), atom) else { return self.clash(&visits, here, effort) };
                    for (index, part) in (0..).zip(parts) {
                        descend(Move::Part(index), part, depth, outermost);
                    }
                }
            }
        }
        if let Some(run) = unsure {
            return Walk::Unsure(run);
        }
        if owed.is_empty() && root.ty != Type::TREE {
            self.notes.holding.extend(seen.into_iter().chain([root]));
        }
        Walk::Holds(owed)
    }

    /// A stream that was built from its steps is followed to its end, which saves a lemma.
    fn horizon(&self, atom: Atom, effort: Effort) -> u32 {
        if self.is_spelled_out(atom.left) { effort.next().horizon() } else { effort.horizon() }
    }

    /// The atom over the values of its sides, or else the side whose run was cut off.
    fn sides(&mut self, atom: Atom, effort: Effort) -> Result<Atom, Tree> {
        let left = self.run(atom.left, effort.firings()).ok_or(atom.left)?;
        if atom.left == atom.right {
            return Ok(Atom::new(atom.ty, left, left));
        }
        Ok(Atom::new(atom.ty, left, self.run(atom.right, effort.firings()).ok_or(atom.right)?))
    }

    /// The first few pairs of arguments that are the same at a domain.
    fn probes(&mut self, domain: Type, effort: Effort) -> Vec<Pair> {
        let slot = Slot::new(self.forest(), domain, true);
        let mut candidates = self.notes.catalog.remembered(domain);
        let (wanted, end) = (candidates.len() + effort.probes(), self.notes.spent + effort.next().firings());
        // Testing a function takes probes of its own, and it gets a proof before it is used.
        let effort = if slot.paired { Effort::default() } else { effort };
        let (mut probes, mut size, mut gap) = (Vec::new(), self.least(domain), 0);
        while gap < GAP && size < EMPTY {
            let level = self.level(slot, size);
            for pair in candidates.drain(..).chain(level.iter().copied()) {
                probes.extend(self.is_plausible(domain, pair, effort).then_some(pair));
                if probes.len() == wanted || self.notes.spent > end {
                    return probes;
                }
            }
            (size, gap) = (size + 1, if level.is_empty() { gap + 1 } else { 0 });
        }
        probes
    }

    fn clash(&mut self, visits: &[Visit], mut here: usize, effort: Effort) -> Walk {
        let (mut path, mut owed) = (Vec::new(), Vec::new());
        while let Some((before, step)) = visits[here].from {
            if let (Move::Apply(x, y), &Former::Arrow(domain, _)) = (step, self.forest().former(visits[before].atom.ty))
            {
                let Ok(Some(needs)) = self.admit(Atom::new(domain, x, y), effort) else { return Walk::Unsure(None) };
                owed.extend(needs);
            }
            path.push(step);
            here = before;
        }
        path.reverse();
        Walk::Clash(path, owed)
    }
}

fn owe(owed: &mut Vec<Atom>, atom: Atom) {
    if !owed.contains(&atom) {
        owed.push(atom);
    }
}

/// The parts of an atom of values, numbered as [`Move::Part`] does, or `None` at a clash.
fn parts(forest: &mut Forest, Atom { ty, left, right }: Atom) -> Option<Vec<Atom>> {
    let through = |forest: &mut Forest, program| [left, right].map(|side| forest.call(program, side));
    let same = |ty, [x, y]: Pair| Atom::new(ty, x, y);
    match *forest.former(ty) {
        Former::Data(..) => forest.cases(ty).iter().find_map(|case| {
            let lefts = forest.fields(case, left)?;
            let rights = if left == right { lefts.clone() } else { forest.fields(case, right)? };
            Some((0..lefts.len()).map(|field| same(case.fields[field], [lefts[field], rights[field]])).collect())
        }),
        Former::Refine(base, predicate) => {
            let [x, y] = through(forest, predicate).map(|verdict| same(Type::TREE, [verdict, Tree::LEAF]));
            Some(vec![same(base, [left, right]), x, y])
        }
        Former::Quotient(base, normalizer) => {
            Some([[left; 2], [right; 2], through(forest, normalizer)].map(|sides| same(base, sides)).into())
        }
        Former::Codata(step, _) => Some(vec![same(forest.layer(ty)?, through(forest, step))]),
        _ => (left == right).then(Vec::new),
    }
}

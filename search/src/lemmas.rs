//! The lemmas of one search. A script becomes one only after the kernel has accepted its steps.

use crate::expr::{Exprs, close_over, equation, sides};
use crate::graph::{End, Line, Script};
use crate::program::{Decision, Programs, Question};
use std::collections::BTreeMap;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Map, Member, Node, Proof, Reject, Step, Tree};
use treecert_replay::{Encoder, Id, Object};

/// A lemma of this search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LemmaId(u32);

/// What is stated of a leaf of a decision tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Equation {
    /// The leaf.
    pub at: Decision,
    /// Whether to say only that the call finishes, because its result is a closure.
    pub opaque: bool,
}

struct Entry {
    claim: Claim,
    /// Empty for a lemma that was given.
    members: Vec<Member>,
    cites: Vec<LemmaId>,
    certificate: Option<Id>,
}

/// A claim, its measure and its proof.
pub struct Draft {
    /// What is proved.
    pub claim: Claim,
    /// What falls at each recursion.
    pub measure: Vec<Tree>,
    /// The proof.
    pub script: Script,
}

/// The lemmas that were given or proved.
#[derive(Default)]
pub struct Lemmas {
    entries: Vec<Entry>,
    /// The lemma of each equation, and the variables of its path that it keeps.
    equations: Map<Equation, (LemmaId, Vec<u32>)>,
    encoder: Encoder,
    /// The count of the forest's work past which a proof is too dear to check.
    pub allowed_until: u64,
}

/// A step, and the branches that lead to the goal that it is for.
type Placed = (Vec<usize>, Step);

impl Lemmas {
    /// Adds a lemma that has a certificate already.
    pub fn given(&mut self, claim: Claim, certificate: Id) -> LemmaId {
        self.push(Entry { claim, members: vec![], cites: vec![], certificate: Some(certificate) })
    }

    /// What a lemma states.
    pub fn claim(&self, lemma: LemmaId) -> &Claim {
        &self.entries[lemma.0 as usize].claim
    }

    /// Adds a lemma for each of some claims that are proved together.
    pub fn add(&mut self, forest: &mut Forest, programs: &Programs, drafts: &[Draft]) -> Result<Vec<LemmaId>, Reject> {
        let mut proofs = Vec::new();
        for draft in drafts {
            let mut layout = Layout { forest, programs, lemmas: self, steps: Vec::new() };
            layout.script(&draft.script, Vec::new(), (0..draft.claim.variables).collect())?;
            proofs.push(layout.steps);
        }
        let member =
            |draft: &Draft| Member { claim: draft.claim.clone(), measure: draft.measure.clone(), steps: vec![] };
        let (members, cites) = self.check(forest, drafts.iter().map(member).collect(), proofs)?;
        let rotation = |first| Entry {
            claim: members[first as usize].claim.clone(),
            members: rotated(&members, first),
            cites: cites.clone(),
            certificate: None,
        };
        let entries: Vec<Entry> = (0..members.len() as u32).map(rotation).collect();
        Ok(entries.into_iter().map(|entry| self.push(entry)).collect())
    }

    /// Whether a lemma was proved here, by induction.
    pub fn is_inductive(&self, lemma: LemmaId) -> bool {
        let mut steps = self.entries[lemma.0 as usize].members.iter().flat_map(|member| &member.steps);
        steps.any(|step| matches!(step, Step::Recurse(..)))
    }

    /// The lemmas that this one rests on, however deep, in the order in which they were proved.
    pub fn support(&self, lemma: LemmaId) -> Vec<LemmaId> {
        let mut needed = vec![false; lemma.0 as usize + 1];
        needed[lemma.0 as usize] = true;
        for index in (0..needed.len()).rev() {
            if needed[index] {
                self.entries[index].cites.iter().for_each(|cited| needed[cited.0 as usize] = true);
            }
        }
        (0..lemma.0).filter(|&index| needed[index as usize]).map(LemmaId).collect()
    }

    /// The id of a lemma's certificate.
    pub fn certificate(&mut self, forest: &Forest, lemma: LemmaId) -> Id {
        if let Some(id) = self.entries[lemma.0 as usize].certificate {
            return id;
        }
        let cites = self.entries[lemma.0 as usize].cites.clone();
        let cited: Vec<Id> = cites.into_iter().map(|cited| self.certificate(forest, cited)).collect();
        let entry = &mut self.entries[lemma.0 as usize];
        let id = self.encoder.certificate(forest, &Evidence::Proof(entry.members.clone()), &cited);
        entry.certificate = Some(id);
        id
    }

    /// The id of a certificate that is no lemma.
    pub fn encode(&mut self, forest: &Forest, evidence: &Evidence, cited: &[Id]) -> Id {
        self.encoder.certificate(forest, evidence, cited)
    }

    /// Takes out the objects of this search that a certificate needs.
    pub fn take_objects(&mut self, certificate: Id) -> BTreeMap<Id, Vec<u8>> {
        let (mut objects, mut pending) = (BTreeMap::new(), vec![certificate]);
        while let Some(id) = pending.pop() {
            let Some(bytes) = self.encoder.objects.remove(&id) else { continue };
            pending.extend(
                Object::read(id, &bytes).into_iter().flat_map(|object| [object.programs, object.lemmas]).flatten(),
            );
            objects.insert(id, bytes);
        }
        objects
    }

    fn push(&mut self, entry: Entry) -> LemmaId {
        self.entries.push(entry);
        LemmaId(self.entries.len() as u32 - 1)
    }

    /// Has the kernel take each step whose goal is still open: it may see a clash sooner than the
    /// graph did. A `Use` comes with a [`LemmaId`], and leaves with an index into the citations.
    fn check(
        &self,
        forest: &mut Forest,
        mut members: Vec<Member>,
        proofs: Vec<Vec<Placed>>,
    ) -> Result<(Vec<Member>, Vec<LemmaId>), Reject> {
        let (claims, mut cites): (Vec<&Claim>, _) =
            (self.entries.iter().map(|entry| &entry.claim).collect(), Vec::new());
        for (index, steps) in proofs.into_iter().enumerate() {
            let (mut proof, mut taken) = (Proof::new(forest, &members, index, &claims, None)?, Vec::new());
            for (place, mut step) in steps {
                if proof.is_finished() || proof.place() != place {
                    continue;
                }
                proof.step(&step)?;
                if proof.state().forest().work() > self.allowed_until {
                    return Err(Reject::TooMuchWork);
                }
                if let Step::Use(lemma, _) = &mut step {
                    if !cites.contains(&LemmaId(*lemma)) {
                        cites.push(LemmaId(*lemma));
                    }
                    *lemma = cites.iter().take_while(|cited| cited.0 != *lemma).count() as u32;
                }
                taken.push(step);
            }
            if !proof.is_finished() {
                return Err(Reject::Unfinished);
            }
            members[index].steps = taken;
        }
        if !members.iter().flat_map(|member| &member.steps).any(|step| matches!(step, Step::Recurse(..))) {
            members.iter_mut().for_each(|member| member.measure.clear());
        }
        Ok((members, cites))
    }

    /// The lemma that says what a leaf of a decision tree does. Only runs prove it.
    fn equation(
        &mut self,
        forest: &mut Forest,
        programs: &Programs,
        which: Equation,
    ) -> Result<(LemmaId, Vec<u32>), Reject> {
        if let Some(found) = self.equations.get(&which) {
            return Ok(found.clone());
        }
        let (path, Question::Answer(answer)) = (programs.path(which.at), programs.question(which.at)) else {
            return Err(Reject::NeedsShape);
        };
        let mut shapes = Map::default();
        for &(subject, shape) in path.shapes.iter().rev() {
            if forest.number(subject).is_some() {
                let shape = forest.replace(shape, &shapes);
                shapes.insert(subject, shape);
            }
        }
        let conditions: Vec<_> =
            path.shapes.iter().copied().filter(|(subject, _)| !shapes.contains_key(subject)).collect();
        let is_free = |call: &&Tree| !conditions.iter().any(|&(subject, _)| forest.mentions(subject, **call));
        let outermost =
            |call: &&Tree| !answer.calls.iter().any(|other| other != *call && forest.mentions(*other, **call));
        let finishing: Vec<_> =
            answer.calls.iter().filter(is_free).filter(outermost).map(|&call| (call, call)).collect();
        let mut atom = |(left, right)| equation(forest.replace(left, &shapes), forest.replace(right, &shapes));
        let premises: Vec<Atom> = conditions.into_iter().chain(finishing).map(&mut atom).collect();
        let conclusion = atom((path.call, if which.opaque { path.call } else { answer.result }));
        let runs: Vec<Atom> = answer.runs.iter().map(|&call| atom((call, call))).collect();
        let kept = forest.symbols(sides([&conclusion]).chain(sides(&premises)));
        let claim = close_over(forest, &kept, &premises, &[conclusion]);
        let runs = close_over(&mut *forest, &kept, &runs, &[]).premises;
        let steps = runs.into_iter().filter_map(|atom| match forest.node(atom.left) {
            Node::Call(f, x) => Some(Step::Run(f, x)),
            _ => None,
        });
        let steps = steps.chain([Step::Close]).map(|step| (vec![], step)).collect();
        let (members, cites) =
            self.check(forest, vec![Member { claim: claim.clone(), measure: vec![], steps: vec![] }], vec![steps])?;
        let found = (self.push(Entry { claim, members, cites, certificate: None }), kept);
        self.equations.insert(which, found.clone());
        Ok(found)
    }
}

/// The same members, starting from the one with this index.
fn rotated(members: &[Member], first: u32) -> Vec<Member> {
    let (mut members, count) = (members.to_vec(), members.len() as u32);
    members.rotate_left(first as usize);
    for step in members.iter_mut().flat_map(|member| &mut member.steps) {
        if let Step::Recurse(member, _) | Step::Again(member, _) = step {
            *member = (*member + count - first) % count;
        }
    }
    members
}

/// Lays a script out in preorder, with the kernel's names for the graph's variables.
struct Layout<'a> {
    forest: &'a mut Forest,
    programs: &'a Programs,
    lemmas: &'a mut Lemmas,
    steps: Vec<Placed>,
}

impl Layout<'_> {
    fn script(&mut self, script: &Script, place: Vec<usize>, mut scope: Vec<u32>) -> Result<(), Reject> {
        let mut names = self.names(&scope);
        for line in &script.lines {
            let step = match line {
                Line::Use(lemma, arguments) => Step::Use(lemma.0, self.rename_all(arguments, &names)?),
                Line::Unfold(at, arguments) => {
                    let (lemma, kept) = self.lemmas.equation(self.forest, self.programs, *at)?;
                    let arguments: Vec<Tree> = kept.iter().map(|&number| arguments[number as usize]).collect();
                    Step::Use(lemma.0, self.rename_all(&arguments, &names)?)
                }
                Line::Recurse(member, arguments) => Step::Recurse(*member, self.rename_all(arguments, &names)?),
                Line::Apply(atom, x, y) => {
                    let arguments = self.rename_all(&[*x, *y], &names)?;
                    Step::Apply(self.rename(*atom, &names)?, arguments[0], arguments[1])
                }
                Line::Open(atom) => Step::Open(self.rename(*atom, &names)?),
                Line::Intro(first) => {
                    scope.extend([*first, first + 1]);
                    names = self.names(&scope);
                    Step::Intro
                }
                Line::Observe => Step::Observe,
            };
            self.steps.push((place.clone(), step));
        }
        let (step, branches): (Step, Vec<(&[u32], &Script)>) = match &script.end {
            End::Close => (Step::Close, vec![]),
            End::Again(member, arguments) => (Step::Again(*member, self.rename_all(arguments, &names)?), vec![]),
            End::Each(parts) => (Step::Each, parts.iter().map(|part| (&[][..], part)).collect()),
            End::Split(atom, cases) => (
                Step::Split(self.rename(*atom, &names)?),
                cases.iter().map(|case| (&case.names[..], &case.script)).collect(),
            ),
        };
        self.steps.push((place.clone(), step));
        for (index, (added, branch)) in branches.into_iter().enumerate() {
            self.script(branch, [&place[..], &[index]].concat(), [&scope[..], added].concat())?;
        }
        Ok(())
    }

    /// The kernel's name for each variable of the graph.
    fn names(&mut self, scope: &[u32]) -> Vec<Tree> {
        let mut names = vec![Tree::LEAF; scope.iter().max().map_or(0, |&last| last as usize + 1)];
        for (name, &variable) in scope.iter().enumerate().rev() {
            names[variable as usize] = self.forest.symbol(name as u32);
        }
        names
    }

    fn rename(&mut self, atom: Atom, names: &[Tree]) -> Result<Atom, Reject> {
        Ok(Atom::new(atom.ty, self.forest.substitute(atom.left, names)?, self.forest.substitute(atom.right, names)?))
    }

    fn rename_all(&mut self, exprs: &[Tree], names: &[Tree]) -> Result<Vec<Tree>, Reject> {
        exprs.iter().map(|&expr| self.forest.substitute(expr, names)).collect()
    }
}

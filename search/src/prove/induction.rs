//! Tries one measure after another: first with the lemmas at hand, then guessing new ones.

use super::Role;
use crate::branch::{Goal, Room, Standing};
use crate::expr::Exprs;
use crate::graph::Graph;
use crate::lemmas::{Draft, LemmaId};
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::{Claim, Tree, Type};

/// How many combinations of measures are tried for claims that are proved together.
const MAX_COMBINATIONS: usize = 16;

/// The most signatures that are proved together.
const MAX_MEMBERS: usize = 12;

/// The start of one member's proof, before any measure is chosen.
struct Root {
    graph: Graph,
    goal: Goal,
    /// The variables worth recursing on, the likeliest first.
    variables: Vec<Tree>,
    /// All the variables that have pieces.
    recursive: Vec<Tree>,
}

impl Prover {
    /// Proves the claim of the task in hand, by induction if it needs that.
    pub(super) fn induct(&mut self, claim: &Claim, depth: u8) -> Option<LemmaId> {
        let mut claims = vec![claim.clone()];
        if claim.conclusions.is_empty() {
            return self.conclude_by(claim, vec![]);
        }
        loop {
            self.set_members(&claims);
            let found = self.induct_together(&claims, depth);
            if self.unwinding != Some(self.tasks.len() - 1) {
                return found;
            }
            self.unwinding = None;
            claims.append(&mut self.task().joined);
            if found.is_some() || claims.len() > MAX_MEMBERS {
                return found;
            }
        }
    }

    fn induct_together(&mut self, claims: &[Claim], depth: u8) -> Option<LemmaId> {
        self.task().measures.clear();
        let roots: Vec<Root> = (0..claims.len()).map(|index| self.root(index)).collect();
        let mut measures = self.measures(&roots);
        // A pass without guessing is not repeated while nothing that it draws on has changed.
        let means = (self.rules.laws, self.level.max(1));
        let is_repeat = depth > 0 && claims.len() == 1 && self.plain_failures.get(&claims[0]) == Some(&means);
        if !is_repeat {
            if let Some(lemma) = self.try_measures(&roots, &mut measures, 0) {
                return Some(lemma);
            }
            if !self.must_stop() && !self.task().no_descent {
                self.plain_failures.insert(claims[0].clone(), means);
            }
        }
        if depth > 0 {
            if self.must_stop() || self.tester().contradicts(&claims[0]) {
                return None;
            }
            if let [claim] = claims
                && let Some(lemma) = self.by_detour(claim, &roots, &measures[0], depth)
            {
                return Some(lemma);
            }
            if self.task().role == Role::Goal {
                self.learn_about_comparisons();
            }
            if let Some(lemma) = self.try_measures(&roots, &mut measures, depth) {
                return Some(lemma);
            }
        }
        self.task().measures.clear();
        if depth < 3 || claims.len() > 1 || self.must_stop() {
            return None;
        }
        self.find_wider_lemma(&claims[0], depth)
            .then(|| measures.into_iter().find_map(|measure| self.try_measure(&roots, measure, 0)))?
    }

    /// Proves a claim within a bound, or from a lemma that spares it its cases.
    fn by_detour(&mut self, claim: &Claim, roots: &[Root], measure: &[Vec<Tree>], depth: u8) -> Option<LemmaId> {
        let is_measured = !self.hints.1.is_empty() && self.task().role == Role::Goal;
        if (is_measured || self.task().no_descent)
            && let Some(lemma) = self.prove_bounded(claim, &roots[0].variables, depth)
        {
            return Some(lemma);
        }
        self.find_shortcut(claim, depth).then(|| self.try_measure(roots, measure.to_vec(), 0))?
    }

    /// Tries each measure. The sum of the variables joins them once it falls where another did not.
    fn try_measures(&mut self, roots: &[Root], measures: &mut Vec<Vec<Vec<Tree>>>, depth: u8) -> Option<LemmaId> {
        let mut index = 0;
        while let Some(measure) = measures.get(index).cloned() {
            if let Some(lemma) = self.try_measure(roots, measure, depth) {
                return Some(lemma);
            }
            if let Some((sum, true)) = self.task().sum.take_if(|&mut (_, fell)| fell) {
                measures.push(vec![vec![sum]]);
            }
            index += 1;
        }
        None
    }

    /// Proves each member with its measure.
    fn try_measure(&mut self, roots: &[Root], measures: Vec<Vec<Tree>>, depth: u8) -> Option<LemmaId> {
        trace!(self, "measure {}, depth {depth}", self.show_all(&measures.concat()));
        self.task().measures = measures;
        let mut drafts = Vec::new();
        for (index, root) in roots.iter().enumerate() {
            self.task().member = index;
            let mut graph = root.graph.clone();
            graph.retry_failed();
            let script = self.solve(&mut graph, root.goal.clone(), 0, self.room(depth))?.script;
            drafts.push(Draft {
                claim: self.task().claims[index].clone(),
                measure: self.task().measures[index].clone(),
                script,
            });
        }
        self.conclude(&drafts)
    }

    /// What the root of a proof may spend at the present level.
    pub(super) fn room(&self, depth: u8) -> Room {
        let is_goal = self.tasks.last().is_some_and(|task| matches!(task.role, Role::Goal | Role::Signature));
        let more = if is_goal { self.level.saturating_sub(1) } else { self.level / 3 };
        Room { depth, splits: 14 + 6 * more, eager: 2 + more, free: 1 + more, calls: 1 + more.min(1) }
    }

    fn root(&mut self, index: usize) -> Root {
        self.task().member = index;
        let rule = self.task().rules[index].clone();
        let (mut graph, mut goal) = self.start(&rule.claim);
        let standing = self.settle(&mut graph, &mut goal);
        self.charge(&mut graph);
        let counts = self.blocked_counts(&graph, &standing);
        let base = |number: usize| self.forest.base(rule.types[number]);
        let mut numbers: Vec<usize> = (0..rule.types.len()).collect();
        numbers.retain(|&number| {
            self.forest.is_recursive(base(number))
                || (self.forest.is_data(base(number)) && self.has_pieces(base(number)))
        });
        // A variable of type Tree is more often an item to compare than something to take apart.
        numbers.sort_by_key(|&number| base(number) == Type::TREE);
        let recursive = numbers.iter().map(|&number| self.forest.symbol(number as u32)).collect();
        let is_tree = |number: usize| self.forest.base(rule.types[number]) == Type::TREE;
        let takes_data_apart = numbers.iter().any(|&number| counts[number] > 0 && !is_tree(number));
        let is_unsettled = matches!(standing, Standing::Undefined(_) | Standing::Parts(..));
        numbers.retain(|&number| {
            (counts[number] > 0 && !(takes_data_apart && is_tree(number)))
                || is_unsettled
                || (self.level > 1 && !is_tree(number))
        });
        numbers.retain(|&number| rule.partners[number].is_none_or(|other| other > number));
        let changes = self.changing_counts(&graph);
        numbers.sort_by_key(|&number| (counts[number] == 0, changes[number], std::cmp::Reverse(counts[number])));
        let variables = numbers.iter().map(|&number| self.forest.symbol(number as u32)).collect();
        Root { graph, goal, variables, recursive }
    }

    /// Whether a data type holds values of a recursive one, as a pair of lists does.
    fn has_pieces(&self, ty: Type) -> bool {
        self.forest.components(ty).into_iter().any(|part| self.forest.is_recursive(part))
    }

    /// For each variable, how many blocked calls have it as an argument without waiting for it.
    /// Splitting it leaves a constructor there that no definition moves.
    fn changing_counts(&self, g: &Graph) -> Vec<usize> {
        let count = |term| g.terms().filter(|&call| g[call].generation == 0 && g.passes_over(call, term)).count();
        g.variables.iter().map(|variable| count(variable.term)).collect()
    }

    /// The measures to try, each with a list for every member.
    fn measures(&mut self, roots: &[Root]) -> Vec<Vec<Vec<Tree>>> {
        let sums: Vec<Tree> = roots.iter().map(|root| self.sum(&root.recursive)).collect();
        if let [root] = roots {
            self.task().sum = (root.recursive.len() > 1).then_some((sums[0], false));
            let (named, measure) = if self.task().role == Role::Goal { self.hints.clone() } else { (None, vec![]) };
            let first = |variable: Tree| {
                [variable]
                    .into_iter()
                    .chain(root.recursive.iter().copied().filter(|&other| other != variable))
                    .collect()
            };
            let mut found: Vec<Vec<Tree>> = match named {
                Some(number) => vec![first(self.forest.symbol(number))],
                None => root.variables.iter().map(|&variable| first(variable)).collect(),
            };
            if !measure.is_empty() && !measure.iter().any(|&part| self.forest.has_call(part)) {
                found = vec![measure];
            } else if found.is_empty() {
                found.push(root.recursive.clone());
                found[0].extend(root.recursive.is_empty().then_some(Tree::LEAF));
            }
            return found.into_iter().map(|measure| vec![measure]).collect();
        }
        let mut choices: Vec<Vec<Tree>> = vec![vec![]];
        for root in roots {
            let own = if root.variables.is_empty() { &[Tree::LEAF][..] } else { &root.variables };
            choices = choices
                .iter()
                .flat_map(|chosen| own.iter().map(|&next| [&chosen[..], &[next]].concat()))
                .take(MAX_COMBINATIONS)
                .collect();
        }
        choices.push(sums);
        // Where a member passes its argument on whole, the callee needs the lower rank.
        let mut ranks = vec![Tree::LEAF];
        (1..roots.len()).for_each(|index| ranks.push(self.forest.stem(ranks[index - 1])));
        let orders: [Vec<Tree>; 3] = [ranks.iter().rev().copied().collect(), ranks.clone(), {
            let mut first_lowest: Vec<Tree> = ranks.iter().rev().copied().collect();
            first_lowest.rotate_right(1);
            first_lowest
        }];
        let ranked = |chosen: &Vec<Tree>, ranks: &Vec<Tree>| {
            chosen.iter().zip(ranks).map(|(&size, &rank)| vec![size, rank]).collect()
        };
        let mut found: Vec<Vec<Vec<Tree>>> =
            choices.iter().flat_map(|chosen| orders.iter().map(|ranks| ranked(chosen, ranks))).collect();
        found.dedup();
        found
    }

    fn sum(&mut self, variables: &[Tree]) -> Tree {
        variables.iter().copied().reduce(|sum, next| self.forest.calls(Tree::LEAF, &[sum, next])).unwrap_or(Tree::LEAF)
    }

    /// Proves a claim whose measure is given, as a lemma of its own.
    pub(super) fn induct_by(&mut self, claim: &Claim, measure: Vec<Tree>, depth: u8) -> Option<LemmaId> {
        let outer = (self.task().claims.clone(), self.task().rules.clone());
        self.task().measures.clear();
        self.set_members(std::slice::from_ref(claim));
        let root = self.root(0);
        let found = self.try_measure(&[root], vec![measure], depth);
        self.task().measures.clear();
        (self.task().claims, self.task().rules) = outer;
        found
    }
}

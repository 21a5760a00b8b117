//! Lemmas and induction hypotheses, each with the terms whose presence makes it worth using.

use crate::expr::{Exprs, equation, sides, variable_types};
use crate::lemmas::LemmaId;
use crate::order::is_above;
use crate::program::Programs;
use crate::types::Types;
use std::rc::Rc;
use treecert_kernel::{Atom, Claim, Forest, Former, Map, Node, Tree, Type};
use treecert_problem::is_typing;

/// Why a rule may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// It is proved.
    Lemma(LemmaId),
    /// It is the member with this index of the proof in hand.
    Member(u32),
}

/// A claim, prepared for matching.
#[derive(Debug)]
pub struct Rule {
    /// No other rule of the search has this number.
    pub id: u32,
    pub source: Source,
    pub claim: Claim,
    /// The type of each variable.
    pub types: Vec<Type>,
    /// For each variable, the one that a premise makes it the same as.
    pub partners: Vec<Option<usize>>,
    /// The sides of the first conclusion, in the form that they take in a graph.
    pub sides: [Tree; 2],
    /// Whether it only gives the type of a call on values.
    pub is_signature: bool,
    /// Lists of calls. The rule is used wherever all those of one list are present.
    pub triggers: Vec<Vec<Tree>>,
    /// The side of an equation that is the less simple, if one is.
    pub reducible: Option<Tree>,
    /// Every call that it mentions, the largest first.
    pub calls: Vec<Tree>,
    /// Those that have all the variables of the side that they are in.
    pub telling: Vec<Tree>,
}

/// The rules of the lemmas that were given or proved.
#[derive(Default)]
pub struct Rules {
    made: u32,
    are_aside: bool,
    of_lemma: Map<LemmaId, Rc<Rule>>,
    signatures: Map<Tree, Vec<Rc<Rule>>>,
    triggered: Map<Tree, Vec<(Rc<Rule>, usize)>>,
    giving: Map<Type, Vec<Rc<Rule>>>,
    /// How many of them have a trigger. A failed proof is worth trying again when this has grown.
    pub laws: usize,
}

impl Rules {
    /// Prepares a claim with at least one conclusion.
    pub fn prepare(&mut self, forest: &mut Forest, programs: &mut Programs, source: Source, claim: &Claim) -> Rc<Rule> {
        let mut partners = vec![None; claim.variables as usize];
        for atom in claim.premises.iter().filter(|atom| atom.left != atom.right && is_typing(forest, atom)) {
            let [x, y] = [atom.left, atom.right].map(|side| forest.number(side).map(|number| number as usize));
            x.zip(y).into_iter().for_each(|(x, y)| (partners[x], partners[y]) = (Some(y), Some(x)));
        }
        let conditions: Vec<Atom> = claim.premises.iter().filter(|atom| !is_typing(forest, atom)).copied().collect();
        // A refinement or a quotient says something of a call on each side.
        let implied: Vec<Atom> = claim
            .conclusions
            .iter()
            .filter_map(|atom| match *forest.former(atom.ty) {
                Former::Refine(_, program) | Former::Quotient(_, program) => {
                    Some(equation(forest.call(program, atom.left), forest.call(program, atom.right)))
                }
                _ => None,
            })
            .collect();
        let mut simplified =
            |atoms: &[Atom]| -> Vec<Tree> { sides(atoms).map(|side| programs.simplify(forest, side)).collect() };
        let (conditions, conclusions, implied) =
            (simplified(&conditions), simplified(&claim.conclusions), simplified(&implied));
        let mut calls: Vec<Tree> = conclusions
            .iter()
            .chain(&conditions)
            .chain(&implied)
            .flat_map(|&side| forest.call_subterms(side))
            .collect();
        calls.sort_by_key(|&call| (std::cmp::Reverse(forest.weight(call)), call));
        calls.dedup();
        let is_telling = |call: &Tree| {
            let count = forest.symbols([*call]).len();
            conclusions
                .iter()
                .chain(&conditions)
                .chain(&implied)
                .any(|&side| forest.mentions(side, *call) && forest.symbols([side]).len() == count)
        };
        let telling = calls.iter().copied().filter(is_telling).collect();
        self.made += 1;
        let mut rule = Rule {
            id: self.made,
            source,
            claim: claim.clone(),
            types: variable_types(forest, claim),
            sides: [conclusions[0], conclusions[1]],
            is_signature: is_signature(forest, claim, &partners),
            partners,
            triggers: Vec::new(),
            reducible: [0, 1]
                .into_iter()
                .find(|&side| is_above(forest, conclusions[side], conclusions[1 - side]))
                .map(|side| conclusions[side]),
            calls,
            telling,
        };
        rule.triggers = triggers(forest, &rule, &conditions, &conclusions);
        Rc::new(rule)
    }

    /// Makes a lemma's rule available to every later proof.
    pub fn add(&mut self, forest: &Forest, lemma: LemmaId, rule: Rc<Rule>) {
        let conclusion = rule.claim.conclusions[0];
        if rule.is_signature {
            self.signatures.entry(key(forest, conclusion.left)).or_default().push(rule.clone());
        }
        for (index, trigger) in rule.triggers.iter().enumerate() {
            self.triggered.entry(key(forest, trigger[0])).or_default().push((rule.clone(), index));
        }
        self.laws += usize::from(!rule.triggers.is_empty());
        // The type of a constructor on variables is plain from the type's definition.
        let is_built =
            matches!(forest.node(rule.sides[0]), Node::Stem(_) | Node::Fork(..)) && forest.is_data(conclusion.ty);
        for ty in forest.components(conclusion.ty) {
            if ty != Type::TREE && !is_built && forest.narrows(conclusion.ty, ty) {
                self.giving.entry(ty).or_default().push(rule.clone());
            }
        }
        self.of_lemma.insert(lemma, rule);
    }

    /// Takes out every rule, and gives their lemmas in the order in which they were proved.
    pub fn clear(&mut self) -> Vec<LemmaId> {
        let mut lemmas: Vec<LemmaId> = self.of_lemma.keys().copied().collect();
        lemmas.sort_unstable();
        *self = Rules { made: self.made, ..Rules::default() };
        lemmas
    }

    /// Stops every trigger, and gives the setting to go back to.
    pub fn set_laws_aside(&mut self) -> bool {
        std::mem::replace(&mut self.are_aside, true)
    }

    /// Goes back to the setting before [`Rules::set_laws_aside`].
    pub fn restore_laws(&mut self, were_aside: bool) {
        self.are_aside = were_aside;
    }

    /// The rule of a lemma that was added.
    pub fn of(&self, lemma: LemmaId) -> Option<Rc<Rule>> {
        self.of_lemma.get(&lemma).cloned()
    }

    /// The signatures of a closed function, or those of all the others under the leaf.
    pub fn signatures(&self, function: Tree) -> Vec<Rc<Rule>> {
        self.signatures.get(&function).cloned().unwrap_or_default()
    }

    /// The rules, and the index of each trigger, that a call of this function may set off.
    pub fn triggered(&self, function: Tree) -> &[(Rc<Rule>, usize)] {
        self.triggered.get(&function).filter(|_| !self.are_aside).map_or(&[], Vec::as_slice)
    }

    /// The rules that conclude an atom at this type.
    pub fn giving(&self, ty: Type) -> Vec<Rc<Rule>> {
        self.giving.get(&ty).cloned().unwrap_or_default()
    }
}

/// What a call is filed under: its head if that is closed, and otherwise the leaf.
pub fn key(forest: &Forest, mut call: Tree) -> Tree {
    while let Node::Call(f, _) = forest.node(call) {
        call = f;
    }
    if forest.is_closed(call) { call } else { Tree::LEAF }
}

/// Whether the conclusion is a call on values, and the same call on their partners.
fn is_signature(forest: &mut Forest, claim: &Claim, partners: &[Option<usize>]) -> bool {
    let [atom] = claim.conclusions[..] else { return false };
    let swapped: Vec<Tree> =
        partners.iter().enumerate().map(|(own, other)| forest.symbol(other.unwrap_or(own) as u32)).collect();
    matches!(forest.node(atom.left), Node::Call(..))
        && (atom.right == atom.left || atom.right == forest.fill(atom.left, &swapped))
}

fn triggers(forest: &Forest, rule: &Rule, conditions: &[Tree], conclusions: &[Tree]) -> Vec<Vec<Tree>> {
    let is_call = |expr: &Tree| matches!(forest.node(*expr), Node::Call(..));
    let [left, right] = rule.sides;
    if rule.is_signature {
        let ty = rule.claim.conclusions[0].ty;
        return match (is_call(&left), left == right) {
            (true, false) => vec![vec![left], vec![left, right]],
            (true, true) if forest.base(ty) != ty => vec![vec![left]],
            _ => vec![],
        };
    }
    let needed = forest.symbols(conclusions.iter().chain(conditions).copied());
    let missing = |patterns: &[Tree]| {
        let bound = forest.symbols(patterns.iter().copied());
        let is_bound = |number: u32| {
            bound.contains(&number)
                || rule.partners[number as usize].is_some_and(|other| bound.contains(&(other as u32)))
        };
        needed.iter().filter(|&&number| !is_bound(number)).count()
    };
    let conditions: Vec<Tree> = conditions.iter().flat_map(|&side| outer_calls(forest, side)).collect();
    let completed = |mut patterns: Vec<Tree>, others: &[Tree]| {
        for &other in others {
            if missing(&[&patterns[..], &[other]].concat()) < missing(&patterns) {
                patterns.push(other);
            }
        }
        (!patterns.is_empty() && missing(&patterns) == 0).then_some(patterns)
    };
    let mut found = Vec::new();
    for (index, side) in conclusions.iter().enumerate().filter(|(_, side)| is_call(side)) {
        let other = conclusions[index ^ 1];
        // A side that reappears inside a larger one would set itself off for ever.
        let recurs = |&call: &Tree| {
            forest.weight(other) > forest.weight(*side) && forest.instance_of(*side, call, &mut Vec::new())
        };
        let mut patterns = vec![*side];
        if forest.call_subterms(other).iter().any(recurs) {
            patterns.extend(
                forest.call_subterms(other).into_iter().rfind(|&call| call != other && !forest.mentions(*side, call)),
            );
            if patterns.len() == 1 {
                continue;
            }
        }
        found.extend(completed(patterns, &conditions).filter(|new| !found.contains(new)));
    }
    // A function that undoes another shows the other to be one-to-one, wherever that is called.
    for (outer, variable) in [(left, right), (right, left)] {
        let inner = forest.call_subterms(outer);
        if let ([_, inner], Some(_), true) =
            (&inner[..], forest.number(variable), conditions.is_empty() && needed.len() == 1)
        {
            found.push(vec![*inner]);
        }
    }
    let weight =
        |exprs: &[Tree]| exprs.iter().filter(|&&expr| forest.has_call(expr)).map(|&expr| forest.weight(expr)).max();
    if !conditions.is_empty() && weight(conclusions) <= weight(&conditions) && missing(&conditions) == 0 {
        found.push(conditions.clone());
    }
    if found.is_empty() {
        let inner: Vec<Tree> =
            conclusions.iter().flat_map(|&side| outer_calls(forest, side)).chain(conditions).collect();
        found.extend(completed(vec![], &inner));
    }
    found
}

/// The calls of an expression that lie inside no other.
fn outer_calls(forest: &Forest, expr: Tree) -> Vec<Tree> {
    match forest.node(expr) {
        Node::Call(..) => vec![expr],
        _ if !forest.has_call(expr) => vec![],
        node => node.children().flat_map(|child| outer_calls(forest, child)).collect(),
    }
}

//! Finds and proves the signature that shows a call to finish: one that the source gives, or one
//! that fits what the function does on sample values.

use super::Role;
use super::lift::Lifter;
use crate::branch::Effort;
use crate::discover::Picture;
use crate::expr::Exprs;
use crate::graph::{Graph, Term};
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::{Atom, Claim, Tree, Type};

/// The key under which the calls that have been looked into are remembered.
const SOUGHT: u32 = u32::MAX - 2;

/// A call over the variables `0..types.len()`.
#[derive(Clone)]
struct Pattern {
    call: Tree,
    types: Vec<Type>,
}

impl Prover {
    /// Adds a call with a type, the wanted one if there is one, by a signature not yet used on it.
    pub fn find_signature(&mut self, g: &mut Graph, parts: &[Term], wanted: Option<Type>) -> bool {
        if self.is_under_way(g, parts, wanted) || (wanted.is_none() && !g.tried.insert((SOUGHT, parts.into()))) {
            return false;
        }
        let declared = self.declared_patterns(g, parts);
        let weakened: Vec<(Pattern, Type)> =
            declared.iter().map(|(pattern, result)| self.weakened(pattern, *result)).collect();
        let is_wanted = |(_, result): &&(Pattern, Type)| wanted.is_none_or(|ty| ty == *result);
        for (pattern, result) in weakened.iter().filter(is_wanted) {
            let mut typed = pattern.types.iter().zip(&parts[1..]);
            if typed.all(|(&ty, &x)| self.check(g, (ty, x, x), Effort::Quick, &mut Vec::new()).is_ok())
                && self.try_signature(g, parts, pattern, *result)
            {
                return true;
            }
        }
        let pattern = self.inferred_pattern(g, parts, wanted.is_some());
        let result = self.inferred_result(&pattern, wanted);
        if wanted.is_none_or(|ty| ty == result) && self.try_signature(g, parts, &pattern, result) {
            return true;
        }
        let mut others = weakened.iter().chain(&declared).filter(is_wanted);
        others.any(|(pattern, result)| {
            self.could_take(g, pattern, parts) && self.try_signature(g, parts, pattern, *result)
        }) || (wanted.is_none()
            && result != Type::TREE
            && self.level > 0
            && self.try_signature(g, parts, &pattern, Type::TREE))
    }

    /// Whether a call belongs to a signature that is being proved. If others lie between that one
    /// and the task in hand, they all call each other, and start again as one proof.
    fn is_under_way(&mut self, g: &mut Graph, parts: &[Term], wanted: Option<Type>) -> bool {
        let covers = |index: &usize| {
            let mut rules = self.tasks[*index].rules.iter().filter(|rule| rule.is_signature);
            rules.any(|rule| {
                wanted.is_none_or(|ty| rule.claim.conclusions[0].ty == ty)
                    && !self.signature_matches(g, rule, parts).is_empty()
            })
        };
        let Some(index) = (0..self.tasks.len()).rev().find(covers) else { return false };
        let above = &self.tasks[index + 1..];
        if above.is_empty() {
            // The user's own signature may say more than is needed here, and be the harder to prove.
            let claim = &self.tasks[index].claims[0];
            let mut types = claim.premises.iter().chain(&claim.conclusions).map(|atom| atom.ty);
            return self.tasks[index].role == Role::Signature || types.all(|ty| self.forest.base(ty) == ty);
        }
        if above.iter().all(|task| task.role == Role::Signature) && self.unwinding.is_none() {
            self.tasks[index].joined = above.iter().flat_map(|task| task.claims.clone()).collect();
            self.unwinding = Some(index);
        }
        self.unwinding.is_some() || self.tasks[index].role == Role::Signature
    }

    fn try_signature(&mut self, g: &mut Graph, parts: &[Term], pattern: &Pattern, result: Type) -> bool {
        let (mut claim, mut sides) = (Claim { variables: 0, premises: vec![], conclusions: vec![] }, [vec![], vec![]]);
        for &ty in &pattern.types {
            let x = self.forest.symbol(claim.variables);
            // A function that builds its result from a function's code finishes, but respects nothing.
            claim.variables += if self.forest.is_discrete(ty) || result == Type::TREE { 1 } else { 2 };
            let y = self.forest.symbol(claim.variables - 1);
            claim.premises.push(Atom::new(ty, x, y));
            sides.iter_mut().zip([x, y]).for_each(|(side, variable)| side.push(variable));
        }
        let [left, right] = sides.map(|side| self.forest.fill(pattern.call, &side));
        claim.conclusions.push(Atom::new(result, left, right));
        let Some(lemma) = self.attempt(&claim, Role::Signature, self.full_depth()) else { return false };
        self.rules.of(lemma).is_some_and(|rule| self.by_signature(g, &rule, parts, Effort::Full).is_ok())
    }

    fn declared_patterns(&mut self, g: &Graph, parts: &[Term]) -> Vec<(Pattern, Type)> {
        let Some(function) = g.value(parts[0]) else { return vec![] };
        let variables = self.forest.variables(parts.len() as u32 - 1);
        let call = self.forest.calls(function, &variables);
        let signatures =
            self.declared.get(&function).into_iter().flatten().map(|&ty| self.forest.uncurry(ty, variables.len()));
        signatures
            .filter(|(types, _)| types.len() == variables.len())
            .map(|(types, result)| (Pattern { call, types }, result))
            .collect()
    }

    /// The same without refinements and quotients, which a call seldom needs in order to finish.
    fn weakened(&mut self, pattern: &Pattern, result: Type) -> (Pattern, Type) {
        let types = pattern.types.iter().map(|&ty| self.tester().sampled(ty)).collect();
        (Pattern { call: pattern.call, types }, self.tester().sampled(result))
    }

    /// Whether testing finds no argument outside its domain.
    fn could_take(&mut self, g: &mut Graph, pattern: &Pattern, parts: &[Term]) -> bool {
        let picture = Picture::of(self, g);
        pattern.types.iter().zip(&parts[1..]).all(|(&ty, &argument)| {
            let (values, ty) = (self.tester().values(picture.expr(g, argument)), self.tester().sampled(ty));
            self.tester().fits(ty, &values)
        })
    }

    /// The call with a typed variable for each argument. Code that is only passed along stays as it is.
    fn inferred_pattern(&mut self, g: &mut Graph, parts: &[Term], narrowest: bool) -> Pattern {
        let picture = Picture::of(self, g);
        let exprs: Vec<Tree> = parts.iter().map(|&part| picture.expr(g, part)).collect();
        let trace = self.tester().trace(exprs[0], &exprs[1..]);
        let calls: Vec<Vec<Tree>> = trace
            .calls
            .iter()
            .map(|&call| self.forest.spine(call))
            .filter(|call| call.0 == exprs[0])
            .map(|call| call.1)
            .collect();
        let mut lifter = Lifter::default();
        let (head, mut arguments) = (lifter.whole(&mut self.forest, g, parts[0]), Vec::new());
        let mut seen: Vec<Option<(Vec<Tree>, Term)>> = Vec::new();
        for (index, &argument) in parts[1..].iter().enumerate() {
            let own = self.tester().values(exprs[index + 1]);
            let mut later: Vec<Tree> =
                calls.iter().filter_map(|call| call.get(index).copied()).filter(|value| !own.contains(value)).collect();
            let is_function = g.partial_in(argument).is_some() || own.iter().any(|value| trace.applied.contains(value));
            let is_code = (is_function || g.holds_code(&self.forest, argument)) && g.variable_in(argument).is_none();
            let is_fixed = later.is_empty()
                && g.value(argument).is_some_and(|tree| tree == Tree::LEAF || self.forest.size(tree) > 32);
            let is_typed = g.facts_of(argument).any(|fact| !self.forest.is_discrete(fact.ty));
            // A stream's state changes from call to call, inside code that does not.
            let outline = Lifter::default().whole(&mut self.forest, g, argument);
            let is_steady = later.iter().all(|&value| self.forest.instance_of(outline, value, &mut Vec::new()));
            let keeps = (is_fixed || (is_code && is_steady)) && !is_typed;
            arguments.push(keeps.then(|| lifter.whole(&mut self.forest, g, argument)));
            later.truncate(200);
            seen.push((!keeps).then(|| ([own, later].concat(), argument)));
        }
        let mut types: Vec<Type> =
            lifter.terms.iter().map(|&term| self.known_type(g, term).unwrap_or(Type::TREE)).collect();
        for (argument, (values, term)) in
            arguments.iter_mut().zip(seen).filter_map(|(argument, seen)| Some((argument, seen?)))
        {
            let hint = self
                .known_type(g, term)
                .filter(|&ty| !narrowest || g.variable_in(term).is_some() || !self.forest.is_discrete(ty));
            // A constant is also a number or a Boolean, but is likelier to be of the type beside it.
            let beside: Vec<Type> =
                parts[1..].iter().filter_map(|&part| self.known_type(g, part)).filter(|&ty| ty != Type::TREE).collect();
            let beside = beside.into_iter().find(|&ty| g.has_shape(term) && self.tester().fits(ty, &values));
            let hint = hint.or(beside);
            let is_any = hint.is_none() && !g.has_shape(term) && (g.variable_in(term).is_some() || values.is_empty());
            *argument = Some(self.forest.symbol(types.len() as u32));
            types.push(if is_any { Type::TREE } else { self.tester().infer(&values, hint) });
        }
        Pattern { call: self.forest.calls(head, &arguments.into_iter().flatten().collect::<Vec<_>>()), types }
    }

    fn inferred_result(&mut self, pattern: &Pattern, wanted: Option<Type>) -> Type {
        let mut variables = Vec::new();
        for &ty in &pattern.types {
            variables.push(self.tester().fresh(ty, &variables));
        }
        let call = self.forest.fill(pattern.call, &variables);
        let mut values = self.tester().values(call);
        values.extend(self.tester().column(call, 1).iter().flatten());
        match wanted {
            // Values that are all leaves fit every type, so they say nothing for any.
            None if values.iter().all(|&value| value == Tree::LEAF) => Type::TREE,
            _ => self.tester().infer(&values, wanted),
        }
    }

    /// The type to test a node at, by the first fact about it.
    pub fn known_type(&mut self, g: &Graph, term: Term) -> Option<Type> {
        g.facts_of(term).next().map(|fact| self.tester().sampled(fact.ty))
    }
}

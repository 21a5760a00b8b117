//! The types of the terms in a guess. Values alone are poor evidence, since every number is also a
//! list, so types come from the signatures that proofs have used wherever they can.

use crate::branch::Rule;
use crate::expr::{Exprs, close_over, equation, variable_types};
use crate::prover::Prover;
use treecert_kernel::{Node, Tree, Type};

/// A function with the types at which a proof has used it, or a constructor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sort {
    /// A call or a shape over the variables `0..arguments.len()`.
    pub call: Tree,
    pub arguments: Vec<Type>,
    pub result: Type,
}

impl Prover {
    /// Notes the function of a signature that was used.
    pub fn note_sort(&mut self, rule: &Rule) {
        if !self.sorted.insert(rule.id) {
            return;
        }
        let atom = rule.claim.conclusions[0];
        let (numbers, types) = (self.forest.symbols([atom.left]), variable_types(&self.forest, &rule.claim));
        let arguments = numbers.iter().map(|&number| self.tester().sampled(types[number as usize])).collect();
        let call = close_over(&mut self.forest, &numbers, &[], &[equation(atom.left, atom.left)]).conclusions[0].left;
        let sort = Sort { call, arguments, result: self.tester().sampled(atom.ty) };
        let is_new = !self.sorts.iter().any(|known| known.call == sort.call && known.arguments == sort.arguments);
        if is_new && !self.forest.spine(call).1.iter().any(|&argument| self.is_full_call(argument)) {
            self.sorts.push(sort);
            self.typed.clear();
        }
    }

    /// The constructors of the data types in use, then the functions in use.
    pub(super) fn vocabulary(&self) -> Vec<Sort> {
        let mut types: Vec<Type> =
            self.sorts.iter().flat_map(|sort| sort.arguments.iter().copied().chain([sort.result])).collect();
        types.retain(|&ty| ty != Type::TREE);
        types.sort_unstable();
        types.dedup();
        let constructors = types.into_iter().flat_map(|result| {
            self.forest.cases(result).iter().map(move |case| Sort {
                call: case.shape,
                arguments: case.fields.clone(),
                result,
            })
        });
        constructors.chain(self.sorts.iter().cloned()).collect()
    }

    /// Whether an expression is a call with all its arguments, and so a value and not a function.
    pub(super) fn is_full_call(&self, expr: Tree) -> bool {
        let (head, arguments) = self.forest.spine(expr);
        !arguments.is_empty() && self.programs.arity(head).is_none_or(|arity| arguments.len() >= arity)
    }

    /// The type of an expression over test variables.
    pub(super) fn type_of_term(&mut self, term: Tree) -> Type {
        if let Some(ty) = self.tester().variable_type(term).or_else(|| self.typed.get(&term).copied()) {
            return ty;
        }
        let ty = self.sort_of(term).map(|(sort, _)| sort.result).unwrap_or_else(|| {
            // A constructor on a term of its own type, as most are, has the type of that term.
            let inner = self.forest.subterms(term).into_iter().skip(1).rfind(|&part| !self.is_built(part));
            let hint = inner.filter(|_| self.is_built(term)).map(|part| self.type_of_term(part));
            let values = self.tester().values(term);
            self.tester().infer(&values, hint.filter(|&ty| ty != Type::TREE))
        });
        self.typed.insert(term, ty);
        ty
    }

    /// The type of a term by its place in some expressions, where it has no type of its own.
    pub(super) fn type_in(&mut self, exprs: &[Tree], term: Tree) -> Option<Type> {
        if !self.is_built(term) {
            return Some(self.type_of_term(term));
        }
        let calls: Vec<Tree> = exprs.iter().flat_map(|&expr| self.forest.call_subterms(expr)).collect();
        let placed = calls.into_iter().find_map(|call| {
            let (sort, arguments) = self.forest.spine(call).1.contains(&term).then(|| self.sort_of(call))??;
            Some(sort.arguments[arguments.iter().position(|&argument| argument == term)?])
        });
        placed.or_else(|| (!self.forest.is_closed(term)).then(|| self.type_of_term(term)))
    }

    fn is_built(&self, term: Tree) -> bool {
        !matches!(self.forest.node(term), Node::Call(..) | Node::Symbol(_))
    }

    /// The sort whose argument types agree best with those of a call, and the argument for each.
    fn sort_of(&mut self, call: Tree) -> Option<(Sort, Vec<Tree>)> {
        let mut best: Option<(usize, Sort, Vec<Tree>)> = None;
        for index in 0..self.sorts.len() {
            let mut found = Vec::new();
            if !self.forest.instance_of(self.sorts[index].call, call, &mut found) {
                continue;
            }
            found.sort_by_key(|&(variable, _)| self.forest.number(variable));
            let (sort, arguments) =
                (self.sorts[index].clone(), found.into_iter().map(|pair| pair.1).collect::<Vec<_>>());
            let agreement = sort.arguments.iter().zip(&arguments).try_fold(0, |count, (&ty, &argument)| {
                if !self.forest.is_closed(argument) && self.type_of_term(argument) == ty {
                    return Some(count + 1);
                }
                let values = self.tester().values(argument);
                self.tester().fits(ty, &values).then_some(count)
            });
            if let Some(count) = agreement.filter(|&count| best.as_ref().is_none_or(|best| count > best.0)) {
                best = Some((count, sort, arguments));
            }
        }
        best.map(|(_, sort, arguments)| (sort, arguments))
    }
}

//! A refutation is a computation: every call is really made, so divergence is never a witness.

use crate::state::State;
use crate::{Atom, Claim, Former, Move, Refutation, Reject};

/// Checks that the premises hold of the witness, and that the path leads to a false atom.
pub(crate) fn check(state: &mut State, refutation: &Refutation, lemmas: &[&Claim]) -> Result<(), Reject> {
    for lemma in lemmas {
        Reject::OpenLemma.unless(lemma.variables == 0 && lemma.premises.is_empty())?;
        lemma.conclusions.iter().try_for_each(|&atom| state.assume(atom))?;
    }
    refutation.witness.iter().try_for_each(|&tree| state.forest.require_closed(tree))?;
    let conclusions = state.discharge(&refutation.claim, &refutation.witness)?;
    let mut atom = reach(state, conclusions.get(refutation.conclusion as usize))?;
    for &next in &refutation.path {
        atom = match next {
            Move::Apply(x, y) => {
                state.forest.require_closed(x).and(state.forest.require_closed(y))?;
                let (arguments, results) = state.applied(atom, x, y)?;
                state.require(arguments)?;
                reach(state, Some(&results))?
            }
            Move::Part(index) => {
                let parts = state.parts(atom)?.unwrap_or_default();
                reach(state, parts.get(index as usize))?
            }
        };
    }
    let has_shapes = matches!(state.forest.former(atom.ty), Former::Tree | Former::Data(..));
    Reject::NoClash.unless(has_shapes && state.parts(atom)?.is_none())
}

/// Runs both sides of the next atom on the path.
fn reach(state: &mut State, atom: Option<&Atom>) -> Result<Atom, Reject> {
    let atom = state.sides(*atom.ok_or(Reject::NoSuchPart)?, false)?;
    if let Some(observer) = &mut state.observer {
        observer.reached(state.forest, atom);
    }
    Ok(atom)
}

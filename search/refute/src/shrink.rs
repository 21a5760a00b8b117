//! Makes a witness smaller, one change at a time, for as long as the claim still fails.

use crate::Progress;
use crate::judge::{Effort, Failure, Finding};
use crate::lab::{Instance, Lab, Slot};
use crate::members::carrier;
use crate::narrow::{Narrowing, Policy};
use treecert_kernel::{Atom, Forest, Map, Set, Tree, Type};

/// How many of a type's smallest members are tried in the place of a value.
const SMALL: usize = 12;

/// A value within a witness.
pub(crate) struct Piece {
    pub ty: Type,
    tree: Tree,
    /// Its count of constructors.
    size: usize,
    /// The piece that holds it, and the index of its field there; or else its slot.
    holder: Result<(usize, usize), usize>,
    /// Its constructor's shape and its fields.
    pub made: Option<(Tree, Vec<Tree>)>,
}

/// The pieces of the values whose sides are identical, in preorder.
pub(crate) fn pieces(forest: &Forest, slots: &[Slot], instance: &Instance) -> Vec<Piece> {
    let whole = slots.iter().zip(&instance.values).enumerate().filter(|(_, (_, [x, y]))| x == y);
    let mut pending: Vec<_> = whole.rev().map(|(index, (slot, pair))| (slot.ty, pair[0], Err(index))).collect();
    let mut pieces: Vec<Piece> = Vec::new();
    while let Some((ty, tree, holder)) = pending.pop().filter(|_| pieces.len() < 1 << 16) {
        let ty = carrier(forest, ty);
        let made = forest.cases(ty).iter().find_map(|case| {
            let fields = forest.fields(case, tree)?;
            let places = (0..fields.len()).rev();
            pending.extend(places.map(|field| (case.fields[field], fields[field], Ok((pieces.len(), field)))));
            Some((case.shape, fields))
        });
        pieces.push(Piece { ty, tree, size: 1, holder, made });
    }
    for index in (0..pieces.len()).rev() {
        if let Ok((holder, _)) = pieces[index].holder {
            pieces[holder].size += pieces[index].size;
        }
    }
    pieces
}

struct Shrinker<'a, 'l> {
    lab: &'a mut Lab<'l>,
    best: Box<Failure>,
    tried: Set<Instance>,
    has_lemma: &'a dyn Fn(&Atom) -> bool,
    /// Whether to stop, given the steps spent.
    is_over: &'a dyn Fn(u64) -> bool,
}

/// A failure that is no larger, and whose lemmas are at hand. Shrinking may end at a witness that
/// has a smaller one of another form, so the search by size then gets a last share of steps.
pub(crate) fn smallest(
    lab: &mut Lab,
    narrowing: &mut Narrowing,
    found: Box<Failure>,
    has_lemma: &dyn Fn(&Atom) -> bool,
    interrupted: &dyn Fn() -> bool,
) -> Box<Failure> {
    let share = lab.notes.spent.clamp(200_000, 2_000_000);
    let best = shrink(lab, found, has_lemma, interrupted);
    let (end, suspect) = (lab.notes.spent + share, lab.notes.suspects.prime);
    match narrowing.advance(lab, Policy::Size, suspect, end) {
        Progress::Found(other) if other.owed.iter().all(has_lemma) => {
            let other = shrink(lab, other, has_lemma, interrupted);
            if size(lab, &other.instance) < size(lab, &best.instance) { other } else { best }
        }
        _ => best,
    }
}

/// The count of constructors. A pair whose sides differ counts as two.
fn size(lab: &Lab, instance: &Instance) -> usize {
    let pairs = instance.values.iter().filter(|[x, y]| x != y).count();
    2 * pairs + pieces(&lab.problem.forest, &lab.slots(instance.conclusion), instance).len()
}

fn shrink(
    lab: &mut Lab,
    best: Box<Failure>,
    has_lemma: &dyn Fn(&Atom) -> bool,
    interrupted: &dyn Fn() -> bool,
) -> Box<Failure> {
    let end = lab.notes.spent + (200 * best.cost).clamp(2_000_000, 20_000_000);
    let is_over = |spent| spent > end || interrupted();
    let mut shrinker = Shrinker { lab, best, tried: Set::default(), has_lemma, is_over: &is_over };
    while shrinker.pass(false) | shrinker.pass(true) {}
    shrinker.best
}

impl Shrinker<'_, '_> {
    /// Tries to replace each piece, alone or with all that are equal to it. Says whether any was.
    fn pass(&mut self, together: bool) -> bool {
        let slots = self.lab.slots(self.best.instance.conclusion);
        let (mut index, mut changed) = (0, false);
        loop {
            let pieces = pieces(self.lab.forest(), &slots, &self.best.instance);
            self.lab.spend(20 * pieces.len());
            while !self.improve(&pieces, index, together) {
                index += 1;
                if index >= pieces.len() || (self.is_over)(self.lab.notes.spent) {
                    return changed;
                }
            }
            changed = true;
        }
    }

    fn improve(&mut self, pieces: &[Piece], index: usize, together: bool) -> bool {
        let Some(piece) = pieces.get(index) else { return false };
        let equal = |other: &usize| (pieces[*other].ty, pieces[*other].tree) == (piece.ty, piece.tree);
        let places: Vec<usize> = if together { (0..pieces.len()).filter(equal).collect() } else { vec![index] };
        self.lab.spend(if together { pieces.len() / 4 } else { 1 });
        if together && (places.len() == 1 || places[0] != index) {
            return false;
        }
        for smaller in self.smaller(pieces, index) {
            let instance = self.replaced(pieces, &places, smaller);
            if (self.is_over)(self.lab.notes.spent) {
                break;
            }
            if !self.tried.insert(instance.clone()) {
                continue;
            }
            if let Finding::Fails(failure) = self.lab.judge(&instance, Effort::allowing(8 * self.best.cost))
                && failure.owed.iter().all(self.has_lemma)
            {
                self.best = failure;
                return true;
            }
        }
        false
    }

    /// The members that come before a piece, then its own parts of the same type, smallest first.
    fn smaller(&mut self, pieces: &[Piece], index: usize) -> Vec<Tree> {
        let piece = &pieces[index];
        // Within a number, a change does nothing that one at its top would not.
        let repeats = |(holder, _): (usize, usize)| match (&pieces[holder].made, &piece.made) {
            (Some((above, fields)), Some((own, _))) => {
                pieces[holder].ty == piece.ty && above == own && fields.len() == 1
            }
            _ => false,
        };
        if piece.made.is_none() || piece.holder.is_ok_and(repeats) {
            return Vec::new();
        }
        let (slot, mut found) = (Slot { ty: piece.ty, paired: false }, Vec::new());
        for size in self.lab.least(piece.ty)..=piece.size.min(self.lab.least(piece.ty) + SMALL) {
            let level = self.lab.level(slot, size);
            found.extend(level.iter().map(|pair| pair[0]).take_while(|&tree| tree != piece.tree).take(SMALL));
            if found.len() >= SMALL {
                break;
            }
        }
        let mut parts: Vec<&Piece> =
            pieces[index + 1..index + piece.size].iter().filter(|part| part.ty == piece.ty).collect();
        parts.sort_by_key(|part| part.size);
        // Of many parts, those at doubling distances from the largest are tried, as in a binary search.
        let count = parts.len();
        let chosen =
            parts.iter().enumerate().filter(|(rank, _)| count <= 2 * SMALL || (count - rank).is_power_of_two());
        found.extend(chosen.map(|(_, part)| part.tree));
        found
    }

    /// The instance with one tree in all these places.
    fn replaced(&mut self, pieces: &[Piece], places: &[usize], tree: Tree) -> Instance {
        let mut instance = self.best.instance.clone();
        let mut changed: Map<usize, Vec<Tree>> = Map::default();
        for &place in places {
            let (mut holder, mut tree) = (pieces[place].holder, tree);
            while let Ok((above, field)) = holder {
                let (shape, fields) = pieces[above].made.as_ref().expect("a piece with fields");
                let fields = changed.entry(above).or_insert_with(|| fields.clone());
                fields[field] = tree;
                (holder, tree) = (pieces[above].holder, self.lab.fill(*shape, fields));
            }
            instance.values[holder.expect_err("a slot")] = [tree; 2];
        }
        instance
    }
}

//! From trees, types and claims of any forest back to source.
//!
//! Sorts only choose among spellings of one tree: each spelling is used after the tree is seen to fit it.

mod describe;
mod disp;
mod index;
mod look;
mod table;
mod tip;

pub(crate) use index::Index;

use crate::sorts::{Head, Sort};
use crate::workspace::Stated;
use crate::{ClaimId, FileId, Syntax, Workspace};
use std::cell::RefCell;
use std::fmt;
use std::sync::LazyLock;
use treecert_kernel::{Atom, Claim, Forest, Map, Node, Tree, Type};

/// Writes trees, types and claims as source. Output past a limit is elided with `…`.
#[derive(Clone)]
pub struct Printer<'a> {
    workspace: &'a Workspace,
    forest: &'a Forest,
    file: FileId,
    stated: Option<&'a Stated>,
    symbols: Vec<(String, Sort)>,
    limit: usize,
    keeps_to_scope: bool,
    memo: RefCell<Memo>,
}

/// What has been worked out about the printer's forest.
#[derive(Clone, Default)]
struct Memo {
    shared: std::rc::Rc<RefCell<Shared>>,
    sorts: Map<Type, Sort>,
    inferred: Map<Tree, Sort>,
    /// The tree that ends the right spine of forks, and whether all that hangs to its left is a leaf.
    spines: Map<Tree, (Tree, bool)>,
    claim_sorts: Option<std::sync::Arc<[Sort]>>,
}

/// What holds for any file and claim, and is shared by the printers that are made from one.
#[derive(Default)]
struct Shared {
    fingerprints: Map<Tree, u64>,
    /// The tree of the workspace that each of these was found to be.
    homes: Map<Tree, Tree>,
}

impl fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Printer").field("file", &self.file).field("limit", &self.limit).finish_non_exhaustive()
    }
}

/// Text that takes no more once it has reached its limit.
struct Out {
    text: String,
    room: usize,
    full: bool,
}

impl Out {
    fn push(&mut self, piece: &str) {
        if self.full {
            return;
        }
        self.full = piece.len() > self.room;
        let piece = &piece[..piece.floor_char_boundary(self.room)];
        self.room -= piece.len();
        self.text += piece;
        if self.full {
            self.text.push('…');
        }
    }

    /// Writes some parts with a separator between them, as far as there is room.
    fn join<T>(&mut self, separator: &str, parts: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Out, T)) {
        for (index, part) in parts.into_iter().enumerate() {
            self.push(if index > 0 { separator } else { "" });
            if self.full {
                return;
            }
            write(self, part);
        }
    }

    fn wrapped(&mut self, needed: bool, write: impl FnOnce(&mut Out)) {
        self.push(if needed { "(" } else { "" });
        write(self);
        self.push(if needed { ")" } else { "" });
    }
}

impl Workspace {
    /// Prints what lives in any forest, in a file's names and syntax.
    pub fn printer<'a>(&'a self, file: FileId, forest: &'a Forest) -> Printer<'a> {
        Printer {
            workspace: self,
            forest,
            file,
            stated: None,
            symbols: Vec::new(),
            limit: 2000,
            keeps_to_scope: false,
            memo: RefCell::default(),
        }
    }

    /// The same for a claim's file. Symbols get the names of its variables, and types the names that it uses.
    pub fn claim_printer<'a>(&'a self, claim: ClaimId, forest: &'a Forest) -> Printer<'a> {
        let stated = &self.stated[claim.0 as usize];
        let symbols = stated.statement.variables.iter().cloned().zip(stated.witness_sorts.iter().cloned()).collect();
        Printer { stated: Some(stated), symbols, ..self.printer(stated.statement.file, forest) }
    }

    /// The first free one of the usual names for a variable of this sort.
    pub(crate) fn name_for(&self, sort: &Sort, is_free: impl Fn(&str) -> bool) -> String {
        let usual: &[&str] = match sort.carrier().head {
            Head::Arrow => &["f", "g", "h"],
            Head::Codata(_) => &["s"],
            Head::Data(data) => match self.datatypes[data].name.as_str() {
                "Nat" | "Int" => &["n", "m", "k"],
                "List" | "list" => &["xs", "ys", "zs"],
                "Bool" => &["b", "c"],
                _ => &["x", "y", "z"],
            },
            _ => &["x", "y", "z"],
        };
        let numbered = (2..).map(|number| format!("{}{number}", usual[0]));
        usual.iter().map(|&name| name.to_owned()).chain(numbered).find(|name| is_free(name)).unwrap_or_default()
    }
}

impl<'a> Printer<'a> {
    /// A printer that knows only the names of the prelude, for a pack with no source.
    pub fn bare(forest: &'a Forest) -> Self {
        static PRELUDE: LazyLock<Workspace> = LazyLock::new(Workspace::default);
        PRELUDE.printer(FileId::PRELUDE, forest)
    }

    /// A printer for a claim and the same forest, which need not look at the same programs again.
    pub fn for_claim(&self, claim: ClaimId) -> Printer<'a> {
        let mut printer = self.workspace.claim_printer(claim, self.forest);
        printer.memo.get_mut().shared = self.memo.borrow().shared.clone();
        printer
    }

    /// Names the symbols `0..`. Any other symbol `i` is `xi`.
    pub fn set_symbols(&mut self, names: Vec<String>) {
        let with_sort = |name: String| {
            let sort = self.stated_sort(&name).cloned().unwrap_or_else(Sort::unknown);
            (name, sort)
        };
        self.symbols = names.into_iter().map(with_sort).collect();
        self.memo.get_mut().inferred.clear();
    }

    /// Names the symbols as [`Printer::claim`] would name the variables of this claim, gives them the types
    /// that it gives them, and returns the names.
    pub fn set_claim(&mut self, claim: &Claim, names: &[String]) -> Vec<String> {
        self.symbols.clear();
        for (index, ty) in binders(self.forest, claim).0.into_iter().enumerate() {
            let stated = names.get(index).and_then(|name| self.stated_sort(name));
            let sort = ty.map_or_else(Sort::unknown, |ty| self.sort_of(ty, stated));
            let sort = match sort.is_unknown() {
                true => self.sort_from_premises(claim, index),
                false => sort,
            };
            let is_free = |name: &str| !names.iter().any(|other| other == name) && self.is_free(name);
            let name = names.get(index).cloned().unwrap_or_else(|| self.workspace.name_for(&sort, is_free));
            self.symbols.push((name, sort));
        }
        self.memo.get_mut().inferred.clear();
        self.symbols.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Sets the length, in bytes, past which output is elided. It starts at 2,000.
    pub fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
    }

    /// A tree or an open expression, read at a type if one is known.
    pub fn tree(&self, tree: Tree, ty: Option<Type>) -> String {
        self.tree_at(tree, &ty.map_or_else(Sort::unknown, |ty| self.describe(ty)))
    }

    /// The value of entry `index` of the claim's witness: its variables, then the argument under each arrow.
    /// A function with no name is shown by its cases, so its text may compile to another tree.
    pub fn witness(&self, index: usize, tree: Tree, ty: Type) -> String {
        let sort = self.sort_of(ty, self.stated.and_then(|stated| stated.witness_sorts.get(index)));
        let is_nameless = sort.arrows() > 0 && self.forest.is_closed(tree) && self.name_of(tree, &sort).is_none();
        self.written(|out| {
            if !is_nameless || self.table(out, tree, &sort).is_none() {
                self.term(out, tree, &sort);
            }
        })
    }

    /// A term, at the sort that the sides of this atom seem to have.
    pub fn side(&self, tree: Tree, atom: Atom) -> String {
        self.tree_at(tree, &self.sort_of_sides(atom))
    }

    /// The name of the function that an expression calls, if it has one.
    pub fn function(&self, call: Tree) -> Option<String> {
        match self.look(look::Term::Plain(call), &Sort::unknown(), None) {
            look::Look::Named(value, _) if !self.is_anonymous(value) => Some(self.spelled(value)),
            _ => None,
        }
    }

    /// From now on uses no name that the file cannot, so that what is printed can be read back there.
    pub fn keep_to_scope(&mut self) {
        self.keeps_to_scope = true;
    }

    /// The value of a side of this conclusion of the printer's claim, at the sort that the sides seem to have.
    pub fn result(&self, conclusion: usize, value: Tree) -> String {
        let sort = self.stated.and_then(|stated| {
            let conclusions = &stated.statement.claim.conclusions;
            let atom = *conclusions.get(conclusion)?;
            let inferred = self.at_home().sort_of_sides(atom);
            let guessed = stated.guessed.iter().nth_back(conclusions.len() - 1 - conclusion);
            Some(guessed.map_or_else(|| inferred.clone(), |guess| guess.merged(&inferred)))
        });
        self.tree_at(value, &sort.unwrap_or_else(Sort::unknown))
    }

    /// A type.
    pub fn ty(&self, ty: Type) -> String {
        self.sort(&self.describe(ty))
    }

    /// `a = b`, `a : T`, `a ~[T] b` or a bare `a`.
    pub fn atom(&self, atom: Atom) -> String {
        self.written(|out| if self.is_tip() { self.tip_atom(out, atom) } else { self.disp_atom(out, atom) })
    }

    /// What follows `claim NAME :=`, or in TIP a whole `(prove …)`. Variables past `names` are named after their types.
    pub fn claim(&self, claim: &Claim, names: &[String]) -> String {
        let mut printer = self.clone();
        printer.set_claim(claim, names);
        self.written(|out| if self.is_tip() { printer.tip_claim(out, claim) } else { printer.disp_claim(out, claim) })
    }

    pub(crate) fn tree_at(&self, tree: Tree, sort: &Sort) -> String {
        self.written(|out| self.term(out, tree, sort))
    }

    fn term(&self, out: &mut Out, tree: Tree, sort: &Sort) {
        let term = look::Term::Plain(tree);
        if self.is_tip() { self.tip_term(out, term, sort) } else { self.disp_term(out, term, sort, disp::Place::Alone) }
    }

    pub(crate) fn sort(&self, sort: &Sort) -> String {
        self.written(|out| {
            if self.is_tip() { self.tip_sort(out, sort) } else { self.disp_sort(out, sort, disp::Place::Alone) }
        })
    }

    fn written(&self, write: impl FnOnce(&mut Out)) -> String {
        let mut out = Out { text: String::new(), room: self.limit, full: false };
        write(&mut out);
        out.text
    }

    fn is_tip(&self) -> bool {
        self.workspace.file(self.file).syntax == Syntax::Tip
    }

    fn is_symbol(&self, name: &str) -> bool {
        self.symbols.iter().any(|(symbol, _)| symbol == name)
    }

    /// Whether a new variable of this name would hide nothing.
    fn is_free(&self, name: &str) -> bool {
        !self.is_symbol(name) && matches!(self.workspace.meanings(self.file, name), (None, None))
    }

    fn stated_sort(&self, variable: &str) -> Option<&'a Sort> {
        let stated = self.stated?;
        let mut names = stated.statement.variables.iter().chain(&stated.statement.arguments);
        stated.witness_sorts.get(names.position(|name| name == variable)?)
    }

    /// The sort at which a premise relates this variable to something.
    fn sort_from_premises(&self, claim: &Claim, variable: usize) -> Sort {
        let is_variable = |side| self.forest.node(side) == Node::Symbol(variable as u32);
        let premise = claim
            .premises
            .iter()
            .find(|atom| atom.ty != Type::TREE && (is_variable(atom.left) || is_variable(atom.right)));
        premise.map_or_else(Sort::unknown, |atom| self.describe(atom.ty))
    }
}

/// The type that the first premise `x ~T x` gives each variable, and the other premises.
fn binders(forest: &Forest, claim: &Claim) -> (Vec<Option<Type>>, Vec<Atom>) {
    let mut types = vec![None; claim.variables as usize];
    let mut is_binder = |atom: &Atom| match forest.node(atom.left) {
        Node::Symbol(number) if atom.left == atom.right && types.get(number as usize) == Some(&None) => {
            types[number as usize] = Some(atom.ty);
            true
        }
        _ => false,
    };
    let others = claim.premises.iter().copied().filter(|atom| !is_binder(atom)).collect();
    (types, others)
}

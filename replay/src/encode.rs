//! The one encoding of each program, claim and certificate: flat tables of LEB128 numbers.

use crate::{Id, Kind, Object};
use std::collections::BTreeMap;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Former, Map, Move, Node, Step, Tree, Type};

/// Whether a claim or a certificate names this tree by id, so that it is stored and read once.
pub(crate) fn is_program(forest: &Forest, tree: Tree) -> bool {
    forest.is_closed(tree) && forest.size(tree) > 64
}

/// Encodes the claims and certificates of one forest.
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    /// Each certificate encoded so far, and each program met on the way, once.
    pub objects: BTreeMap<Id, Vec<u8>>,
    pub(crate) programs: Map<Tree, Id>,
}

impl Encoder {
    /// The id of a claim. Names, comments and layout are no part of it.
    pub fn claim(&mut self, forest: &Forest, claim: &Claim) -> Id {
        let mut writer = Writer::new(forest, Some(self));
        writer.claim(claim);
        Id::of(&writer.finish(Kind::Claim, &[]).to_bytes())
    }

    /// Adds a certificate and its programs to the objects, and gives its id.
    pub fn certificate(&mut self, forest: &Forest, evidence: &Evidence, lemmas: &[Id]) -> Id {
        let object = self.evidence(forest, evidence, lemmas);
        self.keep(&object)
    }

    /// The id of a closed tree as a program. It is added to the objects the first time.
    pub fn program(&mut self, forest: &Forest, tree: Tree) -> Id {
        if let Some(&id) = self.programs.get(&tree) {
            return id;
        }
        let id = self.keep(&program(forest, tree));
        self.programs.insert(tree, id);
        id
    }

    pub(crate) fn evidence(&mut self, forest: &Forest, evidence: &Evidence, lemmas: &[Id]) -> Object {
        let mut writer = Writer::new(forest, Some(self));
        match evidence {
            Evidence::Proof(members) => {
                writer.list(members, |writer, member| {
                    writer.claim(&member.claim);
                    writer.trees(&member.measure);
                    writer.list(&member.steps, Writer::step);
                });
                writer.finish(Kind::Proof, lemmas)
            }
            Evidence::Refutation(refutation) => {
                writer.claim(&refutation.claim);
                writer.trees(&refutation.witness);
                writer.word(refutation.conclusion as usize);
                writer.list(&refutation.path, |writer, next| match *next {
                    Move::Apply(x, y) => writer.tagged(0, &[x, y]),
                    Move::Part(index) => writer.word(index as usize + 1),
                });
                writer.finish(Kind::Refutation, lemmas)
            }
        }
    }

    fn keep(&mut self, object: &Object) -> Id {
        let bytes = object.to_bytes();
        let id = Id::of(&bytes);
        self.objects.insert(id, bytes);
        id
    }
}

pub(crate) fn program(forest: &Forest, tree: Tree) -> Object {
    let mut writer = Writer::new(forest, None);
    writer.tree(tree);
    writer.finish(Kind::Program, &[])
}

fn put(section: &mut Vec<u8>, mut word: usize) {
    while word >= 0x80 {
        section.push(word as u8 | 0x80);
        word >>= 7;
    }
    section.push(word as u8);
}

/// Writes one object. Each tree and type gets a row when the body first needs it, after its parts.
struct Writer<'a> {
    forest: &'a Forest,
    /// Absent inside a program, which names no other.
    encoder: Option<&'a mut Encoder>,
    tree_rows: Map<Tree, usize>,
    type_rows: Map<Type, usize>,
    programs: Vec<Id>,
    sections: [Vec<u8>; 3],
}

impl<'a> Writer<'a> {
    fn new(forest: &'a Forest, encoder: Option<&'a mut Encoder>) -> Self {
        let mut tree_rows = Map::with_capacity_and_hasher(100, Default::default());
        tree_rows.insert(Tree::LEAF, 0);
        let (type_rows, sections) = (Map::from_iter([(Type::TREE, 0)]), [256, 32, 128].map(Vec::with_capacity));
        Writer { forest, encoder, tree_rows, type_rows, programs: Vec::new(), sections }
    }

    fn finish(self, kind: Kind, lemmas: &[Id]) -> Object {
        Object { kind, programs: self.programs, lemmas: lemmas.to_vec(), sections: self.sections }
    }

    fn word(&mut self, word: usize) {
        put(&mut self.sections[2], word);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.word(items.len());
        items.iter().for_each(|item| write(self, item));
    }

    fn tree(&mut self, tree: Tree) {
        let row = self.tree_row(tree);
        self.word(row);
    }

    fn trees(&mut self, trees: &[Tree]) {
        self.list(trees, |writer, &tree| writer.tree(tree));
    }

    fn tagged(&mut self, tag: usize, trees: &[Tree]) {
        self.word(tag);
        trees.iter().for_each(|&tree| self.tree(tree));
    }

    fn atom(&mut self, atom: &Atom) {
        let row = self.type_row(atom.ty);
        self.tagged(row, &[atom.left, atom.right]);
    }

    fn claim(&mut self, claim: &Claim) {
        self.word(claim.variables as usize);
        self.list(&claim.premises, Self::atom);
        self.list(&claim.conclusions, Self::atom);
    }

    fn step(&mut self, step: &Step) {
        let (tag, trees): (usize, &[Tree]) = match *step {
            Step::Run(f, x) => (0, &[f, x]),
            Step::Invert([f, x], [g, y]) => (1, &[f, x, g, y]),
            Step::Split(_) => (2, &[]),
            Step::Use(..) => (3, &[]),
            Step::Recurse(..) => (4, &[]),
            Step::Apply(_, x, y) => (5, &[x, y]),
            Step::Open(_) => (6, &[]),
            Step::Have(_) => (7, &[]),
            Step::Each => (8, &[]),
            Step::Intro => (9, &[]),
            Step::Close => (10, &[]),
            Step::Observe => (11, &[]),
            Step::Again(..) => (12, &[]),
        };
        self.tagged(tag, trees);
        match step {
            Step::Split(atom) | Step::Apply(atom, ..) | Step::Open(atom) | Step::Have(atom) => self.atom(atom),
            Step::Use(index, arguments) | Step::Recurse(index, arguments) | Step::Again(index, arguments) => {
                self.word(*index as usize);
                self.trees(arguments);
            }
            _ => {}
        }
    }

    fn tree_row(&mut self, root: Tree) -> usize {
        if let Some(&row) = self.tree_rows.get(&root) {
            return row;
        }
        let mut stack = vec![root];
        while let Some(&tree) = stack.last() {
            let (node, row, table) = (self.forest.node(tree), self.tree_rows.len(), &mut self.sections[0]);
            if let Some(encoder) = self.encoder.as_mut().filter(|_| is_program(self.forest, tree)) {
                self.programs.push(encoder.program(self.forest, tree));
                put(table, 0);
            } else if let Some(child) = node.children().find(|child| !self.tree_rows.contains_key(child)) {
                stack.push(child);
                continue;
            } else {
                match node {
                    Node::Leaf | Node::Stem(_) => put(table, 1),
                    Node::Fork(..) => put(table, 2),
                    Node::Call(..) => put(table, 3),
                    Node::Symbol(number) => put(table, 4 + number as usize),
                }
                // A child is named by how far back it is, and the leaf by 0.
                node.children().for_each(|child| put(table, (row - self.tree_rows[&child]) % row));
            }
            self.tree_rows.insert(tree, row);
            stack.pop();
        }
        self.tree_rows[&root]
    }

    fn type_row(&mut self, root: Type) -> usize {
        let mut stack = vec![(root, false)];
        while let Some((ty, parts_done)) = stack.pop() {
            if parts_done {
                self.add_type(ty);
            } else if !self.type_rows.contains_key(&ty) {
                stack.push((ty, true));
                stack.extend(self.forest.former(ty).parts().into_iter().rev().map(|part| (part, false)));
            }
        }
        self.type_rows[&root]
    }

    fn add_type(&mut self, ty: Type) {
        let (forest, mut members) = (self.forest, vec![ty]);
        let words = match *forest.former(ty) {
            Former::Tree => return,
            Former::Data(ref group, _) => {
                members = (0..).map_while(|index| forest.sibling(ty, index).ok()).collect();
                let mut words = vec![0, group.len()];
                for cases in group.iter() {
                    words.push(cases.len());
                    for case in cases {
                        words.extend([self.tree_row(case.shape), case.fields.len()]);
                        words.extend(case.fields.iter().map(|field| self.type_rows[field]));
                    }
                }
                words
            }
            Former::Arrow(domain, codomain) => vec![1, self.type_rows[&domain], self.type_rows[&codomain]],
            Former::Refine(base, p) => vec![2, self.type_rows[&base], self.tree_row(p)],
            Former::Quotient(base, nf) => vec![3, self.type_rows[&base], self.tree_row(nf)],
            Former::Codata(step, layer) => vec![4, self.tree_row(step), self.type_rows[&layer]],
            Former::Own(index) => vec![5, index as usize],
            Former::Itself => vec![6],
        };
        words.into_iter().for_each(|word| put(&mut self.sections[1], word));
        for member in members {
            self.type_rows.insert(member, self.type_rows.len());
        }
    }
}

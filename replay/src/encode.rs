//! The one encoding of each program, claim and certificate: flat tables of LEB128 numbers.

use crate::{Id, Kind, Object};
use std::{collections::BTreeMap, mem::take};
use treecert_kernel::{Atom, Claim, Evidence, Forest, Former, Map, Member, Move, Node, Refutation, Step, Tree, Type};

/// Whether a claim or a certificate names this tree by id, so that it is stored and read once.
pub fn is_program(forest: &Forest, tree: Tree) -> bool {
    forest.is_closed(tree) && forest.size(tree) > 64
}

/// Encodes claims and certificates. It remembers the id of each program of each forest.
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    /// Each certificate encoded so far, and each program met on the way, once.
    pub objects: BTreeMap<Id, Vec<u8>>,
    pub(crate) programs: Map<(u64, Tree), Id>,
}

impl Encoder {
    /// The id of a claim. Names, comments and layout are no part of it.
    pub fn claim(&mut self, forest: &Forest, claim: &Claim) -> Id {
        Id::of(&Writer::new(forest, Some(self)).claim(claim).finish(Kind::Claim, &[]).to_bytes())
    }

    /// Adds a certificate and its programs to the objects, and gives its id.
    pub fn certificate(&mut self, forest: &Forest, evidence: &Evidence, lemmas: &[Id]) -> Id {
        let object = self.evidence(forest, evidence, lemmas);
        self.keep(&object)
    }

    /// The id of a closed tree as a program. It is added to the objects the first time.
    pub fn program(&mut self, forest: &Forest, tree: Tree) -> Id {
        if let Some(&id) = self.programs.get(&(forest.stamp(), tree)) {
            return id;
        }
        let id = self.keep(&program(forest, tree));
        self.programs.insert((forest.stamp(), tree), id);
        id
    }

    pub(crate) fn evidence(&mut self, forest: &Forest, evidence: &Evidence, lemmas: &[Id]) -> Object {
        let mut writer = Writer::new(forest, Some(self));
        match evidence {
            Evidence::Proof(members) => writer.list(members, Writer::member).finish(Kind::Proof, lemmas),
            Evidence::Refutation(Refutation { claim, witness, conclusion, path }) => {
                writer.claim(claim).list(witness, Writer::tree).word(*conclusion as usize);
                writer.list(path, Writer::next).finish(Kind::Refutation, lemmas)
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
    Writer::new(forest, None).tree(&tree).finish(Kind::Program, &[])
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

    fn finish(&mut self, kind: Kind, lemmas: &[Id]) -> Object {
        Object { kind, programs: take(&mut self.programs), lemmas: lemmas.to_vec(), sections: take(&mut self.sections) }
    }

    fn word(&mut self, word: usize) -> &mut Self {
        put(&mut self.sections[2], word);
        self
    }

    fn list<T>(&mut self, items: &[T], write: for<'w> fn(&'w mut Self, &T) -> &'w mut Self) -> &mut Self {
        items.iter().fold(self.word(items.len()), write)
    }

    fn tree(&mut self, tree: &Tree) -> &mut Self {
        let row = self.tree_row(*tree);
        self.word(row)
    }

    fn atom(&mut self, atom: &Atom) -> &mut Self {
        let row = self.type_row(atom.ty);
        self.word(row).tree(&atom.left).tree(&atom.right)
    }

    fn claim(&mut self, claim: &Claim) -> &mut Self {
        self.word(claim.variables as usize).list(&claim.premises, Self::atom).list(&claim.conclusions, Self::atom)
    }

    fn member(&mut self, member: &Member) -> &mut Self {
        self.claim(&member.claim).list(&member.measure, Self::tree).list(&member.steps, Self::step)
    }

    fn step(&mut self, step: &Step) -> &mut Self {
        match step {
            Step::Run(f, x) => self.word(0).tree(f).tree(x),
            Step::Invert([f, x], [g, y]) => self.word(1).tree(f).tree(x).tree(g).tree(y),
            Step::Split(atom) => self.word(2).atom(atom),
            Step::Use(lemma, arguments) => self.word(3).word(*lemma as usize).list(arguments, Self::tree),
            Step::Recurse(member, arguments) => self.word(4).word(*member as usize).list(arguments, Self::tree),
            Step::Apply(atom, x, y) => self.word(5).atom(atom).tree(x).tree(y),
            Step::Open(atom) => self.word(6).atom(atom),
            Step::Have(atom) => self.word(7).atom(atom),
            Step::Each => self.word(8),
            Step::Intro => self.word(9),
            Step::Close => self.word(10),
            Step::Observe => self.word(11),
            Step::Again(member, arguments) => self.word(12).word(*member as usize).list(arguments, Self::tree),
        }
    }

    fn next(&mut self, next: &Move) -> &mut Self {
        match next {
            Move::Apply(x, y) => self.word(0).tree(x).tree(y),
            Move::Part(index) => self.word(*index as usize + 1),
        }
    }

    fn tree_row(&mut self, root: Tree) -> usize {
        let mut stack = if self.tree_rows.contains_key(&root) { vec![] } else { vec![root] };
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
        self.type_rows.extend(members.into_iter().zip(self.type_rows.len()..));
    }
}

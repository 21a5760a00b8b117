//! Reads the tables of an object into a forest. The caller encodes the result again and compares.

use crate::encode::is_program;
use crate::{Cause, Kind, Object, limits};
use treecert_kernel::{
    Atom, Claim, Constructor, Evidence, Forest, Former, Member, Move, Node, Refutation, Reject, Step, Tree, Type,
};

/// Reads one object. A row may name only earlier rows, so nothing read holds a cycle.
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    trees: Vec<Tree>,
    types: Vec<Type>,
}

impl<'a> Reader<'a> {
    /// Reads both tables, given the object's programs, and stops at the body.
    pub(crate) fn new(forest: &mut Forest, object: &'a Object, programs: &[Tree]) -> Result<Self, Cause> {
        let [trees, types, body] = &object.sections;
        let mut reader = Reader { bytes: trees, trees: vec![Tree::LEAF], types: vec![Type::TREE] };
        let mut programs = programs.iter();
        while !reader.bytes.is_empty() {
            let tree = match reader.word()? {
                0 => *programs.next().ok_or(Cause::Malformed)?,
                tag => {
                    let tree = forest.add(reader.node(tag)?);
                    // Left to the encoder, each of many large trees that overlap would be encoded in full.
                    Cause::NotCanonical.unless(object.kind == Kind::Program || !is_program(forest, tree))?;
                    tree
                }
            };
            reader.trees.push(tree);
        }
        reader.bytes = types;
        let work_before = forest.work();
        while !reader.bytes.is_empty() {
            let ty = forest.add_type(reader.former()?)?;
            reader.types.push(ty);
            reader.types.extend((1..).map_while(|index| forest.sibling(ty, index).ok()));
            Cause::from(Reject::TooMuchWork).unless(forest.work() - work_before <= limits::TYPE_WORK)?;
        }
        reader.bytes = body;
        Ok(reader)
    }

    pub(crate) fn evidence(&mut self, kind: Kind) -> Result<Evidence, Cause> {
        match kind {
            Kind::Proof => self.list(Self::member).map(Evidence::Proof),
            Kind::Refutation => Ok(Evidence::Refutation(Refutation {
                claim: self.claim()?,
                witness: self.list(Self::tree)?,
                conclusion: self.word()?,
                path: self.list(|reader| match reader.word()?.checked_sub(1) {
                    None => Ok(Move::Apply(reader.tree()?, reader.tree()?)),
                    Some(index) => Ok(Move::Part(index)),
                })?,
            })),
            Kind::Program | Kind::Claim => Err(Cause::WrongKind),
        }
    }

    pub(crate) fn tree(&mut self) -> Result<Tree, Cause> {
        self.word().and_then(|row| self.trees.get(row as usize).copied().ok_or(Cause::Malformed))
    }

    fn word(&mut self) -> Result<u32, Cause> {
        let mut word = 0u64;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.bytes.split_off_first().ok_or(Cause::Malformed)?;
            word |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return u32::try_from(word).map_err(|_| Cause::Malformed);
            }
        }
        Err(Cause::Malformed)
    }

    /// Each item takes at least a byte, so a false length fails before it costs memory.
    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Result<T, Cause>) -> Result<Vec<T>, Cause> {
        (0..self.word()?).map(|_| read(self)).collect()
    }

    fn child(&mut self) -> Result<Tree, Cause> {
        match self.word()? as usize {
            0 => Ok(Tree::LEAF),
            back => self.trees.len().checked_sub(back).map(|row| self.trees[row]).ok_or(Cause::Malformed),
        }
    }

    fn node(&mut self, tag: u32) -> Result<Node, Cause> {
        Ok(match tag {
            1 => Node::Stem(self.child()?),
            2 => Node::Fork(self.child()?, self.child()?),
            3 => Node::Call(self.child()?, self.child()?),
            _ => Node::Symbol(tag - 4),
        })
    }

    fn ty(&mut self) -> Result<Type, Cause> {
        self.word().and_then(|row| self.types.get(row as usize).copied().ok_or(Cause::Malformed))
    }

    fn former(&mut self) -> Result<Former, Cause> {
        let case = |reader: &mut Self| Ok(Constructor { shape: reader.tree()?, fields: reader.list(Self::ty)? });
        Ok(match self.word()? {
            0 => Former::Data(self.list(|reader| reader.list(case))?.into(), 0),
            1 => Former::Arrow(self.ty()?, self.ty()?),
            2 => Former::Refine(self.ty()?, self.tree()?),
            3 => Former::Quotient(self.ty()?, self.tree()?),
            4 => Former::Codata(self.tree()?, self.ty()?),
            5 => Former::Own(self.word()?),
            6 => Former::Itself,
            _ => return Err(Cause::Malformed),
        })
    }

    fn atom(&mut self) -> Result<Atom, Cause> {
        Ok(Atom::new(self.ty()?, self.tree()?, self.tree()?))
    }

    fn claim(&mut self) -> Result<Claim, Cause> {
        Ok(Claim { variables: self.word()?, premises: self.list(Self::atom)?, conclusions: self.list(Self::atom)? })
    }

    fn member(&mut self) -> Result<Member, Cause> {
        Ok(Member { claim: self.claim()?, measure: self.list(Self::tree)?, steps: self.list(Self::step)? })
    }

    fn step(&mut self) -> Result<Step, Cause> {
        Ok(match self.word()? {
            0 => Step::Run(self.tree()?, self.tree()?),
            1 => Step::Invert([self.tree()?, self.tree()?], [self.tree()?, self.tree()?]),
            2 => Step::Split(self.atom()?),
            3 => Step::Use(self.word()?, self.list(Self::tree)?),
            4 => Step::Recurse(self.word()?, self.list(Self::tree)?),
            5 => Step::Apply(self.atom()?, self.tree()?, self.tree()?),
            6 => Step::Open(self.atom()?),
            7 => Step::Have(self.atom()?),
            8 => Step::Each,
            9 => Step::Intro,
            10 => Step::Close,
            11 => Step::Observe,
            12 => Step::Again(self.word()?, self.list(Self::tree)?),
            _ => return Err(Cause::Malformed),
        })
    }
}

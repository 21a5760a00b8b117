//! Random programs: plain trees, and lambda terms with recursion, case analysis and closures.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use treecert_kernel::{Forest, Node, Tree};
use treecert_testkit::reference;

const IDENTITY: &str = "22000";
const FIX: &str = "2120212011212011212200022000101021212021200010202120112120112122000220001010";

pub struct Programs {
    pub forest: Forest,
    random: TestRng,
}

impl Programs {
    pub fn new(seed: u64) -> Programs {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        Programs { forest: Forest::default(), random }
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.random.next_u32() % bound
    }

    pub fn ternary(&mut self, text: &str) -> Tree {
        reference::from_ternary(&mut self.forest, text)
    }

    /// A tree of about this size.
    pub fn tree(&mut self, size: u32) -> Tree {
        if size <= 1 {
            return Tree::LEAF;
        }
        let split = if self.below(3) == 0 { 1 } else { self.below(size) };
        let (left, right) = (self.tree(split), self.tree(size - split.max(1)));
        if split == 0 { self.forest.stem(right) } else { self.forest.fork(left, right) }
    }

    /// The same tree with one part replaced.
    pub fn mutant(&mut self, tree: Tree) -> Tree {
        let place = self.below(self.forest.size(tree).min(1 << 20) as u32);
        match self.forest.node(tree) {
            Node::Stem(a) if place > 1 => {
                let a = self.mutant(a);
                self.forest.stem(a)
            }
            Node::Fork(a, b) if place > 1 => {
                let (a, b) =
                    if u64::from(place) <= self.forest.size(a) { (self.mutant(a), b) } else { (a, self.mutant(b)) };
                self.forest.fork(a, b)
            }
            _ => self.tree(place + 3),
        }
    }

    /// A function of so many arguments that calls itself on parts of the first.
    pub fn recursive(&mut self, arity: u32) -> Tree {
        let [leaf, stem, fork] = [0, 1, 2].map(|children| {
            let scope = arity + 1 + children;
            let body = self.term(scope, 4, (arity, children));
            self.lambdas(arity + 1..scope, body)
        });
        let subject = self.forest.symbol(1);
        let body = self.triage([leaf, stem, fork], subject);
        let (fix, step) = (self.ternary(FIX), self.lambdas(0..arity + 1, body));
        let call = self.forest.call(fix, step);
        reference::evaluate(&mut self.forest, call, &mut 2000).unwrap_or(Tree::LEAF)
    }

    /// An expression over the symbols below `scope`. Symbol 0 is the function itself.
    fn term(&mut self, scope: u32, depth: u32, (arity, children): (u32, u32)) -> Tree {
        let part = |programs: &mut Programs, scope| programs.term(scope, depth - 1, (arity, children));
        match if depth == 0 { self.below(4) } else { self.below(14) } {
            0 => {
                let size = self.below(6);
                self.tree(size)
            }
            4 => {
                let child = part(self, scope);
                self.forest.stem(child)
            }
            5 | 6 => {
                let (left, right) = (part(self, scope), part(self, scope));
                self.forest.fork(left, right)
            }
            7 => {
                let (function, argument) = (part(self, scope), part(self, scope));
                self.forest.call(function, argument)
            }
            8 => {
                let body = part(self, scope + 1);
                self.lambdas(scope..scope + 1, body)
            }
            9 | 10 => {
                let arms = [0, 1, 2].map(|count| {
                    let body = part(self, scope + count);
                    self.lambdas(scope..scope + count, body)
                });
                let subject = part(self, scope);
                self.triage(arms, subject)
            }
            11.. if children > 0 => {
                let child = arity + 1 + self.below(children);
                let [itself, child] = [0, child].map(|number| self.forest.symbol(number));
                let mut call = self.forest.call(itself, child);
                for _ in 1..arity {
                    let argument = part(self, scope);
                    call = self.forest.call(call, argument);
                }
                call
            }
            _ => {
                let number = 1 + self.below(scope - 1);
                self.forest.symbol(number)
            }
        }
    }

    fn triage(&mut self, [leaf, stem, fork]: [Tree; 3], subject: Tree) -> Tree {
        let head = self.forest.fork(leaf, stem);
        let triage = self.forest.fork(head, fork);
        self.forest.call(triage, subject)
    }

    fn lambdas(&mut self, numbers: std::ops::Range<u32>, body: Tree) -> Tree {
        numbers.rev().fold(body, |body, number| {
            let symbol = self.forest.symbol(number);
            self.without(symbol, body).unwrap_or_else(|| self.forest.fork(Tree::LEAF, body))
        })
    }

    /// Bracket abstraction, or `None` if the symbol does not occur.
    fn without(&mut self, symbol: Tree, body: Tree) -> Option<Tree> {
        let parts = match self.forest.node(body) {
            _ if body == symbol => return Some(self.ternary(IDENTITY)),
            _ if self.forest.is_closed(body) => return None,
            Node::Stem(a) => [Tree::LEAF, a],
            Node::Fork(a, b) => [self.forest.stem(a), b],
            Node::Call(f, x) => [f, x],
            _ => return None,
        };
        match parts.map(|part| self.without(symbol, part)) {
            [None, None] => None,
            [None, _] if parts[1] == symbol => Some(parts[0]),
            halves => {
                let [one, other] =
                    [0, 1].map(|half| halves[half].unwrap_or_else(|| self.forest.fork(Tree::LEAF, parts[half])));
                let head = self.forest.stem(one);
                Some(self.forest.fork(head, other))
            }
        }
    }
}

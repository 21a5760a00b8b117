//! Syntax helpers for the kernel's expressions, which are also the prover's terms.

use treecert_kernel::{Atom, Claim, Forest, Map, Node, Set, Tree, Type};
use treecert_problem::is_typing;

/// What the prover does with expressions, beyond what the kernel needs.
pub trait Exprs {
    /// The head of an expression and the arguments that it is called on.
    fn spine(&self, expr: Tree) -> (Tree, Vec<Tree>);
    /// `head` called on each argument in turn.
    fn calls(&mut self, head: Tree, arguments: &[Tree]) -> Tree;
    /// The symbols `0..count`.
    fn variables(&mut self, count: u32) -> Vec<Tree>;
    /// The number of a symbol.
    fn number(&self, expr: Tree) -> Option<u32>;
    /// The parts of an expression that are not closed, parents first, a whole spine at a time.
    fn subterms(&self, expr: Tree) -> Vec<Tree>;
    /// The subterms that are calls.
    fn call_subterms(&self, expr: Tree) -> Vec<Tree>;
    /// The symbols of some expressions, in order of first occurrence.
    fn symbols(&self, exprs: impl IntoIterator<Item = Tree>) -> Vec<u32>;
    /// Replaces subterms, outermost first.
    fn replace(&mut self, expr: Tree, changes: &Map<Tree, Tree>) -> Tree;
    /// Puts `values[i]` for each symbol `i`. The values may hold any symbols.
    fn fill(&mut self, expr: Tree, values: &[Tree]) -> Tree;
    /// [`Exprs::fill`] on both sides.
    fn instance(&mut self, atom: Atom, values: &[Tree]) -> Atom;
    /// A size in which a program counts as one node, and a call as nothing.
    fn weight(&self, expr: Tree) -> u32;
    /// Whether `part` occurs in `whole`.
    fn mentions(&self, whole: Tree, part: Tree) -> bool;
    /// Whether `expr` is `pattern` with something put for each symbol, as `found` then says.
    fn instance_of(&self, pattern: Tree, expr: Tree, found: &mut Vec<(Tree, Tree)>) -> bool;
    /// Reads ternary text that is known to be well formed.
    fn ternary(&mut self, text: &str) -> Tree;
}

impl Exprs for Forest {
    fn spine(&self, mut expr: Tree) -> (Tree, Vec<Tree>) {
        let mut arguments = Vec::new();
        while let Node::Call(f, x) = self.node(expr) {
            arguments.push(x);
            expr = f;
        }
        arguments.reverse();
        (expr, arguments)
    }

    fn calls(&mut self, head: Tree, arguments: &[Tree]) -> Tree {
        arguments.iter().fold(head, |f, &x| self.call(f, x))
    }

    fn variables(&mut self, count: u32) -> Vec<Tree> {
        (0..count).map(|number| self.symbol(number)).collect()
    }

    fn number(&self, expr: Tree) -> Option<u32> {
        if let Node::Symbol(number) = self.node(expr) { Some(number) } else { None }
    }

    fn subterms(&self, expr: Tree) -> Vec<Tree> {
        let (mut found, mut seen, mut stack) = (Vec::new(), Set::default(), vec![(expr, true)]);
        while let Some((part, whole)) = stack.pop() {
            if self.is_closed(part) || (whole && !seen.insert(part)) {
                continue;
            }
            match self.node(part) {
                Node::Call(f, x) => stack.extend([(x, true), (f, !matches!(self.node(f), Node::Call(..)))]),
                node => stack.extend(node.children().rev().map(|child| (child, true))),
            }
            found.extend(whole.then_some(part));
        }
        found
    }

    fn call_subterms(&self, expr: Tree) -> Vec<Tree> {
        let mut parts = self.subterms(expr);
        parts.retain(|&part| matches!(self.node(part), Node::Call(..)));
        parts
    }

    fn symbols(&self, exprs: impl IntoIterator<Item = Tree>) -> Vec<u32> {
        let mut found = Vec::new();
        for number in exprs.into_iter().flat_map(|expr| self.subterms(expr)).filter_map(|part| self.number(part)) {
            if !found.contains(&number) {
                found.push(number);
            }
        }
        found
    }

    fn replace(&mut self, expr: Tree, changes: &Map<Tree, Tree>) -> Tree {
        fn walk(forest: &mut Forest, expr: Tree, done: &mut Map<Tree, Tree>) -> Tree {
            if forest.is_closed(expr) {
                return expr;
            }
            if let Some(&new) = done.get(&expr) {
                return new;
            }
            let node = forest.node(expr).map(|child| walk(forest, child, done));
            let new = forest.add(node);
            done.insert(expr, new);
            new
        }
        walk(self, expr, &mut changes.clone())
    }

    fn fill(&mut self, expr: Tree, values: &[Tree]) -> Tree {
        match self.node(expr) {
            _ if self.is_closed(expr) => expr,
            Node::Symbol(number) => values[number as usize],
            // Only a large expression can share enough to repay the kernel's table of results.
            _ if self.size(expr) > 1 << 16 => self.substitute(expr, values).unwrap_or(expr),
            node => {
                let node = node.map(|child| self.fill(child, values));
                self.add(node)
            }
        }
    }

    fn instance(&mut self, atom: Atom, values: &[Tree]) -> Atom {
        Atom::new(atom.ty, self.fill(atom.left, values), self.fill(atom.right, values))
    }

    fn weight(&self, expr: Tree) -> u32 {
        match self.node(expr) {
            _ if self.is_closed(expr) => 1,
            Node::Call(f, x) => self.weight(f) + self.weight(x),
            Node::Fork(Tree::LEAF, rest) => 1 + self.weight(rest),
            node => 1 + node.children().map(|child| self.weight(child)).sum::<u32>(),
        }
    }

    fn mentions(&self, whole: Tree, part: Tree) -> bool {
        let (mut seen, mut stack) = (Set::default(), vec![whole]);
        while let Some(tree) = stack.pop() {
            if tree == part {
                return true;
            }
            if tree > part && self.size(tree) > self.size(part) && seen.insert(tree) {
                stack.extend(self.node(tree).children());
            }
        }
        false
    }

    fn instance_of(&self, pattern: Tree, expr: Tree, found: &mut Vec<(Tree, Tree)>) -> bool {
        match (self.node(pattern), self.node(expr)) {
            _ if self.is_closed(pattern) => pattern == expr,
            (Node::Symbol(_), _) => match found.iter().find(|(symbol, _)| *symbol == pattern) {
                Some(&(_, earlier)) => earlier == expr,
                None => {
                    found.push((pattern, expr));
                    true
                }
            },
            (Node::Stem(a), Node::Stem(b)) => self.instance_of(a, b, found),
            (Node::Fork(a, b), Node::Fork(c, d)) | (Node::Call(a, b), Node::Call(c, d)) => {
                self.instance_of(a, c, found) && self.instance_of(b, d, found)
            }
            _ => false,
        }
    }

    fn ternary(&mut self, text: &str) -> Tree {
        let mut stack = Vec::new();
        for digit in text.bytes().rev() {
            let children: Vec<Tree> = (b'0'..digit).filter_map(|_| stack.pop()).collect();
            stack.push(self.calls(Tree::LEAF, &children));
        }
        stack[0]
    }
}

/// The atom `left = right`.
pub fn equation(left: Tree, right: Tree) -> Atom {
    Atom::new(Type::TREE, left, right)
}

/// Both sides of each atom.
pub fn sides<'a>(atoms: impl IntoIterator<Item = &'a Atom>) -> impl Iterator<Item = Tree> {
    atoms.into_iter().flat_map(|atom| [atom.left, atom.right])
}

/// The atom with subterms replaced.
pub fn replace_in(forest: &mut Forest, atom: Atom, changes: &Map<Tree, Tree>) -> Atom {
    Atom::new(atom.ty, forest.replace(atom.left, changes), forest.replace(atom.right, changes))
}

/// The claim whose variables are these symbols, in this order.
pub fn close_over(forest: &mut Forest, symbols: &[u32], premises: &[Atom], conclusions: &[Atom]) -> Claim {
    let changes = symbols.iter().zip(0..).map(|(&old, new)| (forest.symbol(old), forest.symbol(new))).collect();
    let mut rename = |atoms: &[Atom]| atoms.iter().map(|&atom| replace_in(forest, atom, &changes)).collect();
    Claim { variables: symbols.len() as u32, premises: rename(premises), conclusions: rename(conclusions) }
}

/// The type of each variable of a claim.
pub fn variable_types(forest: &Forest, claim: &Claim) -> Vec<Type> {
    let mut types = vec![Type::TREE; claim.variables as usize];
    for atom in claim.premises.iter().rev().filter(|atom| is_typing(forest, atom)) {
        sides([atom]).filter_map(|side| forest.number(side)).for_each(|number| types[number as usize] = atom.ty);
    }
    types
}

/// The total weight of a claim's sides, its typing premises aside.
pub fn claim_weight(forest: &Forest, claim: &Claim) -> u32 {
    let atoms = claim.premises.iter().filter(|atom| !is_typing(forest, atom)).chain(&claim.conclusions);
    sides(atoms).map(|side| forest.weight(side)).sum()
}

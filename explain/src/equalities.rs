//! Closes the equations of one branch under congruence, and says why two terms are equal.

use std::collections::VecDeque;
use treecert_kernel::{Forest, Map, Node, Tree};

/// No more terms are taken in. The equalities found so far stay true.
const TERMS: usize = 1500;
/// A closed tree with more nodes is one term, with no parts.
const OPAQUE: u64 = 24;
/// A longer chain explains nothing.
const LINKS: usize = 60;

/// Why two terms are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Why {
    /// The fact with this index says so.
    Fact(usize),
    /// Their parts are equal.
    Congruence,
    /// They stand at one place in these two equal trees.
    Parts(Tree, Tree),
}

#[derive(Default)]
pub(crate) struct Equalities {
    places: Map<Tree, usize>,
    terms: Vec<Tree>,
    /// The places of each term's children, if they were taken in.
    children: Vec<Option<[usize; 2]>>,
    classes: Vec<usize>,
    /// A spanning forest of the classes, so that each reason is older than what it shows.
    edges: Vec<Vec<(usize, Why)>>,
    /// Two equal terms with different shapes.
    pub clash: Option<(Tree, Tree)>,
}

/// The number of children of a leaf, a stem or a fork.
fn shape(node: Node) -> Option<usize> {
    matches!(node, Node::Leaf | Node::Stem(_) | Node::Fork(..)).then(|| node.children().count())
}

impl Equalities {
    pub fn add(&mut self, forest: &Forest, term: Tree) -> usize {
        self.add_within(forest, term, 200)
    }

    fn add_within(&mut self, forest: &Forest, term: Tree, depth: usize) -> usize {
        if let Some(&place) = self.places.get(&term) {
            return place;
        }
        let is_opaque = forest.is_closed(term) && forest.size(term) > OPAQUE;
        let mut children = forest.node(term).children();
        let children = children.next().filter(|_| !is_opaque && depth > 0 && self.terms.len() < TERMS).map(|first| {
            [first, children.next().unwrap_or(first)].map(|child| self.add_within(forest, child, depth - 1))
        });
        let place = self.terms.len();
        self.places.insert(term, place);
        self.terms.push(term);
        self.children.push(children);
        self.classes.push(place);
        self.edges.push(Vec::new());
        place
    }

    pub fn equate(&mut self, forest: &Forest, left: Tree, right: Tree, fact: usize) {
        if self.terms.len() < TERMS {
            let (left, right) = (self.add(forest, left), self.add(forest, right));
            self.join(left, right, Why::Fact(fact));
        }
    }

    fn join(&mut self, one: usize, other: usize, why: Why) -> bool {
        let (kept, gone) = (self.classes[one], self.classes[other]);
        if kept != gone {
            self.classes.iter_mut().filter(|class| **class == gone).for_each(|class| *class = kept);
            self.edges[one].push((other, why));
            self.edges[other].push((one, why));
        }
        kept != gone
    }

    /// Draws all conclusions, or as many as lead to a clash.
    pub fn close(&mut self, forest: &Forest) {
        while self.join_congruent(forest) || self.join_parts(forest) {}
    }

    fn join_congruent(&mut self, forest: &Forest) -> bool {
        let (mut seen, mut changed) = (Map::default(), false);
        for place in 0..self.terms.len() {
            if let Some(children) = self.children[place] {
                let signature = (shape(forest.node(self.terms[place])), children.map(|child| self.classes[child]));
                changed |= self.join(*seen.entry(signature).or_insert(place), place, Why::Congruence);
            }
        }
        changed
    }

    fn join_parts(&mut self, forest: &Forest) -> bool {
        let (mut shaped, mut changed) = (Map::default(), false);
        for place in 0..self.terms.len() {
            let (term, node) = (self.terms[place], forest.node(self.terms[place]));
            if shape(node).is_none() {
                continue;
            }
            let first: Tree = *shaped.entry(self.classes[place]).or_insert(term);
            if shape(forest.node(first)) != shape(node)
                || (first != term && forest.is_closed(first) && forest.is_closed(term))
            {
                self.clash = Some((first, term));
                return false;
            }
            if first != term && self.terms.len() < TERMS {
                for (one, other) in forest.node(first).children().zip(node.children()) {
                    let (one, other) = (self.add(forest, one), self.add(forest, other));
                    changed |= self.join(one, other, Why::Parts(first, term));
                }
            }
        }
        changed
    }

    pub fn are_equal(&self, one: Tree, other: Tree) -> bool {
        let class = |term| self.places.get(&term).map(|&place| self.classes[place]);
        one == other || class(one).is_some_and(|own| Some(own) == class(other))
    }

    /// The way from a term to the nearest equal one that passes a test.
    fn path(&self, from: Tree, wanted: impl Fn(Tree) -> bool) -> Option<Vec<(Tree, Why)>> {
        let start = *self.places.get(&from)?;
        let (mut before, mut queue) = (Map::default(), VecDeque::from([start]));
        let mut place = loop {
            let place = queue.pop_front()?;
            if wanted(self.terms[place]) {
                break place;
            }
            for &(next, why) in self.edges[place].iter().filter(|edge| edge.0 != start) {
                before.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    (place, why)
                });
            }
        };
        let mut path = Vec::new();
        while let Some(&(earlier, why)) = before.get(&place) {
            path.push((self.terms[place], why));
            place = earlier;
        }
        path.reverse();
        Some(path)
    }

    /// A term equal to this one that is built to a constructor's shape, if one is known.
    pub fn shaped(&self, forest: &mut Forest, term: Tree, pattern: Tree) -> Option<Tree> {
        let Some(wanted) = shape(forest.node(pattern)) else { return Some(term) };
        let built = match shape(forest.node(term)) {
            Some(_) => term,
            None => self.path(term, |other| shape(forest.node(other)).is_some())?.last()?.0,
        };
        let (node, mut patterns) = (forest.node(built), forest.node(pattern).children());
        if shape(node) != Some(wanted) || forest.size(pattern) > 200 {
            return None;
        }
        let mut children = Vec::new();
        for child in node.children() {
            children.push(self.shaped(forest, child, patterns.next()?)?);
        }
        Some(children.into_iter().fold(Tree::LEAF, |built, child| forest.call(built, child)))
    }

    /// The terms after `from` on a way to `to`, each one rewrite from the last.
    pub fn chain(&self, forest: &mut Forest, from: Tree, to: Tree) -> Option<Vec<(Tree, Why)>> {
        let mut links: Vec<(Tree, Why)> = Vec::new();
        for (term, why) in self.rewrites(forest, from, to, &mut (4 * LINKS))? {
            match links.iter().position(|link| link.0 == term) {
                _ if term == from => links.clear(),
                Some(earlier) => links.truncate(earlier + 1),
                None => links.push((term, why)),
            }
        }
        (links.len() <= LINKS).then_some(links)
    }

    fn rewrites(&self, forest: &mut Forest, from: Tree, to: Tree, fuel: &mut usize) -> Option<Vec<(Tree, Why)>> {
        if from == to {
            return Some(Vec::new());
        }
        *fuel = fuel.checked_sub(1)?;
        let (mut links, mut current) = (Vec::new(), from);
        for (next, why) in self.path(from, |term| term == to)? {
            if why != Why::Congruence {
                links.push((next, why));
            } else {
                let node = forest.node(current);
                let mut children: Vec<Tree> = node.children().collect();
                for (index, goal) in forest.node(next).children().enumerate() {
                    for (child, why) in self.rewrites(forest, children[index], goal, fuel)? {
                        children[index] = child;
                        let mut rest = children.iter().copied();
                        links.push((forest.add(node.map(|old| rest.next().unwrap_or(old))), why));
                    }
                }
            }
            current = next;
        }
        Some(links)
    }
}

//! Congruence closure, with the injectivity and the disjointness of shapes.

use super::{Graph, Need, Op, Status, Term, Why};
use treecert_kernel::Forest;

impl Graph {
    /// Makes two nodes identical, with all that follows.
    pub fn merge(&mut self, forest: &mut Forest, one: Term, other: Term, needs: &[Need]) {
        if self.equal(one, other) {
            return;
        }
        let mut pending = vec![(one, other, self.keep(needs))];
        while let Some((one, other, why)) = pending.pop() {
            if self.absurd.is_none() && !self.equal(one, other) {
                self.link(one, other, why);
                self.unite(forest, self.class(one), self.class(other), &mut pending);
            }
        }
    }

    /// Adds an edge to the forest of explanations, after turning `from`'s tree to hang from it.
    fn link(&mut self, from: Term, to: Term, why: Why) {
        let (mut at, mut link) = (from, Some((to, why)));
        while let Some((parent, why)) = std::mem::replace(&mut self[at].link, link) {
            (at, link) = (parent, Some((at, why)));
        }
    }

    fn unite(&mut self, forest: &mut Forest, one: Term, other: Term, pending: &mut Vec<(Term, Term, Why)>) {
        let (kept, gone) = (one.min(other), one.max(other));
        let witness = |class: Term| self[class].shape.or(self[class].literal);
        let (witnesses, literals) = ((witness(kept), witness(gone)), (self[kept].literal, self[gone].literal));
        let mut member = gone;
        while self.classes[member.index()] == gone {
            self.classes[member.index()] = kept;
            member = self[member].next;
        }
        (self[kept].next, self[gone].next) = (self[gone].next, self[kept].next);
        self[kept].shape = self[kept].shape.or(self[gone].shape);
        self[kept].literal = literals.0.or(literals.1);
        self.changes += 1;
        self.work += 10 + self.len() as u64 / 4;
        if let (Some(a), Some(b)) = literals {
            self.absurd = Some(self.keep(&[Need::Equal(a, b)]));
            return;
        }
        if let (Some(a), Some(b)) = witnesses {
            self.match_shapes(forest, a, b, pending);
        }
        self.check_occurs(kept);
        self.revisit_parents(forest, kept, pending);
    }

    /// Two shapes in one class have the same children, or clash.
    fn match_shapes(&mut self, forest: &Forest, a: Term, b: Term, pending: &mut Vec<(Term, Term, Why)>) {
        let [ours, theirs] = [a, b].map(|term| match self[term].op() {
            Op::Literal(tree) => forest.node(tree).children().map(|child| self.add_literal(child)).collect(),
            _ => super::Terms::from(self[term].parts()),
        });
        let why = self.keep(&[Need::Equal(a, b)]);
        if ours.len() == theirs.len() {
            pending.extend(ours.into_iter().zip(theirs).map(|(x, y)| (x, y, why)));
        } else {
            self.absurd = Some(why);
        }
    }

    /// No tree is a piece of itself.
    fn check_occurs(&mut self, class: Term) {
        fn reaches(graph: &Graph, from: Term, class: Term, seen: &mut Vec<Term>, path: &mut Vec<Need>) -> bool {
            let Some(shape) = graph[graph.class(from)].shape.filter(|shape| !seen.contains(shape)) else {
                return false;
            };
            seen.push(shape);
            for &child in graph[shape].parts() {
                if graph.equal(child, class) {
                    path.push(Need::Equal(child, class));
                } else if !reaches(graph, child, class, seen, path) {
                    continue;
                }
                path.push(Need::Equal(from, shape));
                return true;
            }
            false
        }
        let mut path = Vec::new();
        if self.absurd.is_none() && reaches(self, class, class, &mut Vec::new(), &mut path) {
            self.absurd = Some(self.keep(&path));
        }
    }

    /// Files each node that has a part in this class under its new key.
    fn revisit_parents(&mut self, forest: &mut Forest, class: Term, pending: &mut Vec<(Term, Term, Why)>) {
        let mut needs = Vec::new();
        for parent in self.terms() {
            let vertex = &self[parent];
            if vertex.status == Status::Duplicate || !vertex.parts().iter().any(|&part| self.class(part) == class) {
                continue;
            }
            let vertex = *vertex;
            needs.clear();
            self.work += 4;
            if vertex.op() == Op::Shape
                && self.value(parent).is_none()
                && let Some(tree) = self.fold(forest, vertex.parts(), &mut needs)
            {
                pending.push((parent, self.add_literal(tree), self.keep(&needs)));
                needs.clear();
            }
            let key = self.canonical(vertex.key);
            let twin = *self.table.entry(key).or_insert(parent);
            if twin != parent {
                needs.extend(vertex.parts().iter().zip(self[twin].parts()).map(|(&a, &b)| Need::Equal(a, b)));
                pending.push((parent, twin, self.keep(&needs)));
                let (older, newer) = (parent.min(twin), parent.max(twin));
                if self[newer].status == Status::Unfolded {
                    self[older].status = Status::Unfolded;
                }
                self[older].generation = self[older].generation.min(self[newer].generation);
                self[newer].status = Status::Duplicate;
                self.table.insert(key, older);
            }
        }
    }
}

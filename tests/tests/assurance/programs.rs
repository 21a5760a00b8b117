//! Random disp files with one claim each, at every type former, and the way to shrink one.

use fastrand::Rng;
use treecert_testkit::mutate::pick;

/// What an expression is meant to give. Now and then a first-order one gives something else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Nat,
    Bool,
    List,
    Shape,
    Tree,
    Function,
    Stream,
}

use Sort::{Bool, Function, List, Nat, Shape, Stream, Tree};

const FIRST_ORDER: [Sort; 5] = [Nat, Bool, List, Shape, Tree];

pub const IF: &str = "(if (@) { @ } else { @ })";
/// In a form, `X` and `Y` stand for the variables that it binds.
pub const LET: &str = "({ let X := @; @ })";

/// Each name that a file may need, with its item. An item needs only earlier ones.
const ITEMS: [(&str, &str); 8] = [
    ("Items", "open use \"std/stream\""),
    ("plus", "rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }"),
    ("even", "rec even := {n} => if (is_zero n) { true } else { not (even (nat_pred n)) }"),
    ("bit", "bit := {n} => if (even n) { 0 } else { 1 }"),
    ("join", "rec join := {xs, ys} => if (is_nil xs) { ys } else { cons (head xs) (join (tail xs) ys) }"),
    ("Shape", "data Shape := dot | box (side : Nat) (inner : Shape)"),
    ("Even", "type Even := refine Nat even"),
    ("Parity", "type Parity := quotient Nat bit"),
];

/// The text of an expression, with `@` in the place of each part.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub sort: Sort,
    pub form: String,
    /// `X` is the variable with this number, and `Y` the next.
    pub binds: usize,
    pub parts: Vec<Expression>,
}

/// Two functions of the same parameters, and a claim about them.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub parameters: usize,
    pub bodies: [Expression; 2],
    pub claim: String,
    /// Whether `g` is defined before `f`.
    pub reordered: bool,
}

impl Expression {
    pub fn atom(sort: Sort, form: impl ToString) -> Expression {
        Expression { sort, form: form.to_string(), binds: 0, parts: vec![] }
    }

    pub fn text(&self) -> String {
        let form = self.form.replace('X', &variable(self.binds)).replace('Y', &variable(self.binds + 1));
        let parts = self.parts.iter().map(Expression::text).chain([String::new()]);
        form.split('@').zip(parts).map(|(piece, part)| format!("{piece}{part}")).collect()
    }

    /// Every expression that comes of changing one place in this one.
    pub fn changed(&self, change: &mut dyn FnMut(&Expression) -> Vec<Expression>) -> Vec<Expression> {
        let mut all = change(self);
        for (index, part) in self.parts.iter().enumerate() {
            for new in part.changed(change) {
                all.push(self.clone());
                all.last_mut().unwrap().parts[index] = new;
            }
        }
        all
    }
}

pub fn variable(number: usize) -> String {
    format!("v{number}_")
}

impl Case {
    pub fn generate(seed: u64) -> Case {
        let mut maker = Maker { random: Rng::with_seed(seed), scope: vec![], variables: 0, signature: (vec![], Nat) };
        let sorts = [Nat, Nat, Nat, Nat, Bool, List, List, Shape, Tree, Function, Stream];
        let parameters: Vec<Sort> = (0..maker.random.usize(1..3)).map(|_| pick(&mut maker.random, &sorts)).collect();
        let result = if maker.random.u8(..3) == 0 { parameters[0] } else { pick(&mut maker.random, &sorts) };
        maker.signature = (parameters.clone(), result);
        let f = maker.body();
        let g = if maker.random.bool() { maker.body() } else { maker.variant(&f) };
        Case { parameters: parameters.len(), bodies: [f, g], claim: maker.claim(), reordered: false }
    }

    pub fn source(&self) -> String {
        let parameters = Vec::from_iter((0..self.parameters).map(variable)).join(", ");
        let definition = |(name, body): (&str, &Expression)| {
            let (text, rec) = (body.text(), if body.text().contains("SELF") { "rec " } else { "" });
            let used = self.claim.split([' ', '(', ')']).any(|word| word == name);
            used.then(|| format!("{rec}{name} := {{{parameters}}} => {}", text.replace("SELF", name)))
        };
        let mut lines: Vec<String> = ["f", "g"].into_iter().zip(&self.bodies).filter_map(definition).collect();
        lines.rotate_left(usize::from(self.reordered));
        lines.push(format!("claim generated := {}\n", self.claim));
        for (name, item) in ITEMS.into_iter().rev() {
            let marks: &[&str] = match name {
                "Items" => &["Items", "s_"],
                "Shape" => &["Shape", "dot", "box"],
                _ => &[name],
            };
            if lines.iter().any(|line| marks.iter().any(|mark| line.replace("is_", "").contains(mark))) {
                lines.insert(0, item.into());
            }
        }
        lines.join("\n")
    }

    /// Whether each recursive call is on a piece of the first parameter, so that every run ends, however late.
    pub fn surely_ends(&self) -> bool {
        self.bodies.iter().all(|body| !body.text().contains(&format!("SELF {}", variable(0))))
    }

    /// Every case that comes of changing one place in a body.
    pub fn changed(&self, change: &mut dyn FnMut(&Expression) -> Vec<Expression>) -> Vec<Case> {
        let mut cases = Vec::new();
        for index in 0..2 {
            for body in self.bodies[index].changed(change) {
                cases.push(self.clone());
                cases.last_mut().unwrap().bodies[index] = body;
            }
        }
        cases.retain(|case| case.source() != self.source());
        cases
    }

    /// A case that still fails, and in which no expression can give way to a part or a leaf.
    pub fn shrink(mut self, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        loop {
            let mut smaller =
                self.changed(&mut |old| [old.parts.clone(), vec![Expression::atom(old.sort, "t")]].concat());
            smaller.sort_by_cached_key(|case| case.source().len());
            match smaller.into_iter().find(|case| case.source().len() < self.source().len() && fails(case)) {
                Some(case) => self = case,
                None => return self,
            }
        }
    }
}

struct Maker {
    random: Rng,
    /// Each variable, with whether it is a piece of the first parameter.
    scope: Vec<(usize, Sort, bool)>,
    variables: usize,
    signature: (Vec<Sort>, Sort),
}

impl Maker {
    fn body(&mut self) -> Expression {
        let (parameters, result) = self.signature.clone();
        self.scope = parameters.iter().enumerate().map(|(number, &sort)| (number, sort, false)).collect();
        self.variables = self.variables.max(parameters.len());
        let depth = self.random.u32(1..4);
        match parameters[0] {
            Nat | List | Shape if self.random.bool() => {
                self.matching(result, Expression::atom(parameters[0], variable(0)), depth)
            }
            _ => self.expression(result, depth),
        }
    }

    /// The same body, or one with another small expression somewhere.
    fn variant(&mut self, body: &Expression) -> Expression {
        let variants = body.changed(&mut |old| vec![self.expression(old.sort, 1)]);
        if self.random.bool() { body.clone() } else { pick(&mut self.random, &variants) }
    }

    fn expression(&mut self, sort: Sort, depth: u32) -> Expression {
        let stray = FIRST_ORDER.contains(&sort) && (self.random.u8(..40) == 0 || sort == Tree && self.random.bool());
        let sort = if stray { pick(&mut self.random, &FIRST_ORDER) } else { sort };
        let pieces: Vec<_> =
            self.scope.iter().filter(|found| found.2 && found.1 == self.signature.0[0]).copied().collect();
        if sort == self.signature.1 && !pieces.is_empty() && self.random.u8(..3) == 0 {
            // One call in twenty is on the whole parameter, and so may not finish.
            let first = if self.random.u8(..20) == 0 { 0 } else { pick(&mut self.random, &pieces).0 };
            let rest = self.signature.0[1..].to_vec();
            return self.form(
                sort,
                &format!("(SELF {}{})", variable(first), " @".repeat(rest.len())),
                &rest,
                depth.min(1),
            );
        }
        let Some(depth) = depth.checked_sub(1) else { return self.tip(sort) };
        match self.random.u8(..12) {
            0 => self.tip(sort),
            1 | 2 => self.form(sort, IF, &[Bool, sort, sort], depth + 1),
            3 => {
                let bound = pick(&mut self.random, &FIRST_ORDER);
                let value = self.expression(bound, depth);
                self.binding(sort, LET, vec![value], &[bound], false, depth)
            }
            4 => {
                let subject = pick(&mut self.random, &[Nat, List, Shape]);
                let subject = self.tip(subject);
                self.matching(sort, subject, depth + 1)
            }
            5..=7 if sort == Function => self.binding(sort, "({X} => @)", vec![], &[Nat], false, depth),
            _ => {
                let (form, parts) = pick(&mut self.random, forms(sort));
                self.form(sort, form, parts, depth + 1)
            }
        }
    }

    fn form(&mut self, sort: Sort, form: &str, parts: &[Sort], depth: u32) -> Expression {
        let parts = parts
            .iter()
            .map(|&part| if depth == 0 { self.tip(part) } else { self.expression(part, depth - 1) })
            .collect();
        Expression { parts, ..Expression::atom(sort, form) }
    }

    fn matching(&mut self, sort: Sort, subject: Expression, depth: u32) -> Expression {
        let (form, bound): (_, &[Sort]) = match subject.sort {
            Nat => ("(match @ { zero => @; succ X => @ })", &[Nat]),
            List => ("(match @ { nil => @; cons X Y => @ })", &[Nat, List]),
            _ => ("(match @ { dot => @; box X Y => @ })", &[Nat, Shape]),
        };
        let is_piece = self.scope.iter().any(|found| subject.form == variable(found.0) && (found.0 == 0 || found.2));
        let parts = vec![subject, self.expression(sort, depth - 1)];
        self.binding(sort, form, parts, bound, is_piece, depth)
    }

    /// A form whose last part has more variables in scope.
    fn binding(
        &mut self,
        sort: Sort,
        form: &str,
        mut parts: Vec<Expression>,
        bound: &[Sort],
        pieces: bool,
        depth: u32,
    ) -> Expression {
        let (binds, outer) = (self.variables, self.scope.len());
        self.variables += 2;
        self.scope.extend((binds..).zip(bound).map(|(number, &sort)| (number, sort, pieces)));
        parts.push(self.expression(if form.starts_with("({X}") { Nat } else { sort }, depth.min(2)));
        self.scope.truncate(outer);
        Expression { sort, form: form.into(), binds, parts }
    }

    fn tip(&mut self, sort: Sort) -> Expression {
        let fitting =
            self.scope.iter().filter(|found| found.1 == sort || sort == Tree && FIRST_ORDER.contains(&found.1));
        let variables: Vec<String> = fitting.map(|found| variable(found.0)).collect();
        if !variables.is_empty() && self.random.u8(..5) > 0 {
            return Expression::atom(sort, pick(&mut self.random, &variables));
        }
        let constants: &[&str] = match sort {
            Nat => &["0", "1", "2", "3"],
            Bool => &["true", "false"],
            List => &["nil", "([1])", "([0, 2])"],
            Shape => &["dot", "(box 1 dot)"],
            Tree => &["t", "(t t)", "(t (t t) t)"],
            Function => &["succ", "id", "nat_pred"],
            Stream => &["(s_from_list nil)", "(s_from_list ([1, 0]))"],
        };
        Expression::atom(sort, pick(&mut self.random, constants))
    }

    fn ty(&mut self, sort: Sort) -> &'static str {
        let types: &[&str] = match sort {
            Nat => &["Nat", "Nat", "Nat", "Nat", "Even", "Parity"],
            Bool => &["Bool"],
            List => &["(List Nat)", "(List Nat)", "(List Nat)", "(List Parity)"],
            Shape => &["Shape"],
            Tree => &["Tree"],
            Function => &["(Nat -> Nat)", "(Nat -> Nat)", "(Nat -> Parity)"],
            Stream => &["(Items Nat)", "(Items Nat)", "(Items Nat)", "(Items Even)"],
        };
        pick(&mut self.random, types)
    }

    fn claim(&mut self) -> String {
        let (parameters, result) = self.signature.clone();
        let loose = FIRST_ORDER.contains(&result) && self.random.u8(..8) == 0;
        let (types, result) =
            (Vec::from_iter(parameters.iter().map(|&sort| self.ty(sort))), self.ty(if loose { Tree } else { result }));
        let names = &["a", "b"][..types.len()];
        let binders = Vec::from_iter(names.iter().zip(&types).map(|(name, ty)| format!("{name} : {ty}"))).join(", ");
        let premise = if parameters[0] == Nat {
            pick(&mut self.random, &["", "", "even a ==> ", "is_zero a = false ==> "])
        } else {
            ""
        };
        let (arrow, arguments) = (format!("{} -> {result}", types.join(" -> ")), names.join(" "));
        match self.random.u8(..6) {
            0..=2 => format!("f : {arrow}"),
            3 => format!("f ~[{arrow}] g"),
            _ => format!("forall {{{binders}}} => {premise}f {arguments} ~[{result}] g {arguments}"),
        }
    }
}

fn forms(sort: Sort) -> &'static [(&'static str, &'static [Sort])] {
    match sort {
        Nat => &[
            ("(succ @)", &[Nat]),
            ("(succ (succ @))", &[Nat]),
            ("(nat_pred @)", &[Nat]),
            ("(plus @ @)", &[Nat, Nat]),
            ("(bit @)", &[Nat]),
            ("(head @)", &[List]),
            ("(@ @)", &[Function, Nat]),
        ],
        Bool => &[
            ("(is_zero @)", &[Nat]),
            ("(even @)", &[Nat]),
            ("(is_leaf @)", &[Tree]),
            ("(not @)", &[Bool]),
            ("(@ && @)", &[Bool, Bool]),
            ("(@ == @)", &[Nat, Nat]),
            ("(is_finished (s_step @))", &[Stream]),
        ],
        List => &[
            ("(cons @ @)", &[Nat, List]),
            ("(tail @)", &[List]),
            ("(join @ @)", &[List, List]),
            ("(s_prefix @ 2)", &[Stream]),
        ],
        Shape => &[("(box @ @)", &[Nat, Shape])],
        Tree => &[("(t @)", &[Tree]), ("(t @ @)", &[Tree, Tree]), ("(fst @)", &[Tree])],
        Function => &[("(plus @)", &[Nat]), ("(id @)", &[Function])],
        Stream => &[
            ("(s_from_list @)", &[List]),
            ("(s_map @ @)", &[Stream, Function]),
            ("(bounded @ @)", &[Stream, Nat]),
            ("(s_new ({n} => running (emit (yield n) (succ n))) @)", &[Nat]),
        ],
    }
}

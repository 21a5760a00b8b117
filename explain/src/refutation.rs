//! Words a refutation: the witness, both results, where they part, and how to run it again.

use crate::dossier::{Entry, premise_type};
use crate::model::{Paragraph, Span, counted, listed, paragraph, says};
use crate::outline::{applied, definition, instances};
use crate::plain;
use crate::voice::Voice;
use treecert_kernel::{Atom, Forest, Former, Move, Node, Refutation, Tree, Type};
use treecert_problem::is_typing;

/// The most bytes of an expression in a command.
const COMMAND_BYTES: usize = 1 << 16;

/// A refutation's path, as expressions beside the values that the kernel reached.
pub(crate) struct Course<'a> {
    entry: &'a Entry,
    refutation: &'a Refutation,
    /// The type of each variable.
    types: Vec<Type>,
    /// The premises that do more than give a type, at the witness.
    conditions: Vec<Atom>,
    /// What was run at each place of the path. Inside data it starts again from the values.
    runs: Vec<Atom>,
}

impl<'a> Course<'a> {
    pub fn of(forest: &mut Forest, entry: &'a Entry, refutation: &'a Refutation) -> Course<'a> {
        let Refutation { claim, witness, conclusion, path } = refutation;
        let conditions: Vec<Atom> = claim.premises.iter().copied().filter(|atom| !is_typing(forest, atom)).collect();
        let mut runs = instances(forest, &claim.conclusions[*conclusion as usize..][..1], witness);
        for (place, next) in path.iter().enumerate() {
            let run = match *next {
                Move::Apply(x, y) => applied(forest, runs[place], x, y),
                Move::Part(index) => definition(forest, runs[place]).get(index as usize).copied(),
            };
            runs.push(run.unwrap_or(entry.reached[place + 1]));
        }
        let types = (0..claim.variables).map(|number| premise_type(claim, forest.symbol(number))).collect();
        Course { entry, refutation, types, conditions: instances(forest, &conditions, witness), runs }
    }

    /// The variables, then the argument under each arrow.
    fn witness(&self, forest: &Forest) -> Vec<Atom> {
        let variables = self.types.iter().zip(&self.refutation.witness).map(|(&ty, &tree)| Atom::new(ty, tree, tree));
        let argument = |(next, at): (&Move, &Atom)| match (*next, forest.former(at.ty)) {
            (Move::Apply(x, y), &Former::Arrow(domain, _)) => Some(Atom::new(domain, x, y)),
            _ => None,
        };
        variables.chain(self.refutation.path.iter().zip(&self.entry.reached).filter_map(argument)).collect()
    }

    fn given(&self, voice: &Voice, names: &[String]) -> Vec<Paragraph> {
        let mut out = Vec::new();
        for (index, value) in self.witness(voice.forest).into_iter().enumerate() {
            let name = names.get(index).cloned().unwrap_or_else(|| format!("x{index}"));
            let is = |tree| Span::Code(format!("{name} = {}", voice.printer.witness(index, tree, value.ty)));
            let sentence = match value.left == value.right {
                true => paragraph!(Witness: "Take ", is(value.left), "."),
                false => paragraph!(Witness: "Take ", is(value.left), " on the left and ", is(value.right),
                    " on the right, which are the same at ", voice.ty(value.ty), "."),
            };
            out.push(Paragraph { tree: voice.drawing(value.left), ..sentence });
        }
        if !self.entry.cites.is_empty() {
            let lemmas = listed(self.entry.cites.iter().map(|&lemma| Span::Lemma(lemma)), " and ");
            out.push(paragraph!(Fact: "The witness has its type by ", lemmas, "."));
        }
        if !self.conditions.is_empty() {
            out.push(paragraph!(Fact: "The premises hold: ", voice.atoms(&self.conditions), "."));
        }
        out
    }

    /// What the two sides give at a place of the path.
    fn results(&self, voice: &Voice, place: usize) -> Vec<Span> {
        let (run, value) = (self.runs[place], self.entry.reached[place]);
        let gives = |(run_side, side): (Tree, Tree)| {
            voice.forest.has_call(run_side).then(|| says![voice.side(run_side, run), " gives ", voice.side(side, run)])
        };
        let sides = [(run.left, value.left), (run.right, value.right)];
        listed(sides.into_iter().take(if run.left == run.right { 1 } else { 2 }).filter_map(gives), ", and ")
    }

    /// The refutation in words. With a file, its commands use that file's names.
    pub fn argument(&self, voice: &mut Voice, names: &[String], file: Option<&str>) -> Vec<Paragraph> {
        let (forest, reached, path) = (voice.forest, &self.entry.reached, &self.refutation.path);
        let mut out = self.given(voice, names);
        let start = path.iter().rposition(|next| matches!(next, Move::Apply(..))).map_or(0, |last| last + 1);
        let is_step = |place: &usize| forest.layer(reached[place - 1].ty).is_some();
        let steps: Vec<usize> = (start + 1..reached.len()).filter(is_step).collect();
        let is_run = |place: &usize| {
            let Atom { left, right, .. } = self.runs[*place];
            let is_new = *place == start || (left, right) != (self.runs[place - 1].left, self.runs[place - 1].right);
            is_new && (forest.has_call(left) || forest.has_call(right)) && (!is_step_before_last(&steps, *place))
        };
        let shown: Vec<usize> = (start..reached.len()).filter(is_run).collect();
        for &place in &shown {
            let lead = match steps.last() {
                _ if place == start => says!["Then "],
                Some(&last) if last == place && steps.len() > 1 => {
                    says![format!("Nothing is amiss for {}. At the next, ", counted(steps.len() - 1, "step"))]
                }
                Some(&last) if last == place => says!["At the first step, "],
                _ => says!["As ", voice.ty(reached[place - 1].ty), " asks, "],
            };
            out.push(paragraph!(Fact: if out.is_empty() && place == start { Vec::new() } else { lead }, self.results(voice, place), "."));
        }
        out.push(self.parting(voice, shown.last().copied().unwrap_or(start), !out.is_empty()));
        out.extend(self.commands(voice, shown.last().copied().unwrap_or(start), file));
        out
    }

    /// Where the values at this place of the path part.
    fn parting(&self, voice: &Voice, from: usize, follows: bool) -> Paragraph {
        let (forest, reached, mut place) = (voice.forest, &self.entry.reached, self.entry.reached.len() - 1);
        // Two numbers are told apart as wholes, and not by what is left of them further down.
        let is_number = forest.cases(reached[place].ty).iter().all(|case| case.fields.len() <= 1);
        let fits = |side: &Tree, ty| {
            ty == Type::TREE || forest.cases(ty).iter().any(|case| forest.fields(case, *side).is_some())
        };
        let stray = [reached[place].left, reached[place].right].iter().position(|side| !fits(side, reached[place].ty));
        while is_number && place > from && reached[place - 1].ty == reached[place].ty {
            place -= 1;
        }
        let (clash, read_as) = (reached[place], self.runs[place]);
        let depth =
            reached[from..place].iter().filter(|atom| matches!(forest.former(atom.ty), Former::Data(..))).count();
        let (sides, inside) = ([clash.left, clash.right], format!("{} down", counted(depth, "constructor")));
        let [left, right] = sides.map(|side| voice.side(side, read_as));
        let lead = match depth {
            0 if follows => says!["But "],
            0 => Vec::new(),
            _ => says!["There, ", inside.clone(), ", "],
        };
        let sentence = match (stray, first_difference(forest, sides)) {
            (Some(side), _) => says![lead, voice.side(sides[side], read_as), " is not in ", voice.ty(clash.ty), "."],
            _ if depth > 0 => says!["They part ", inside, ", where one has ", left, " and the other ", right, "."],
            (_, Some((alike, rests))) => {
                let [left, right] = rests.map(|rest| voice.side(rest, read_as));
                says![
                    format!("They start with the same {alike} items. Then one has "),
                    left,
                    " and the other ",
                    right,
                    "."
                ]
            }
            _ => says![lead, left, " is not ", right, "."],
        };
        let tree = stray.map_or_else(Vec::new, |side| voice.drawing(sides[side]));
        Paragraph { tree, ..paragraph!(Conclusion: sentence) }
    }

    fn commands(&self, voice: &Voice, place: usize, file: Option<&str>) -> Vec<Paragraph> {
        let (run, mut printer) = (self.runs[place], voice.printer.clone());
        printer.set_limit(COMMAND_BYTES);
        printer.keep_to_scope();
        let mut sides = vec![run.left, run.right];
        sides.dedup();
        if sides.iter().any(|&side| voice.forest.has_call(side)) {
            sides.retain(|&side| voice.forest.has_call(side));
        }
        let command = |side: Tree| {
            let expression = Some(printer.side(side, run)).filter(|text| !text.ends_with('…'))?;
            let words = file.into_iter().chain([expression.as_str()]);
            let ending = words.clone().any(|word| word.starts_with('-')).then_some("--");
            let words: Option<Vec<String>> =
                ["treecert", "eval"].into_iter().chain(ending).chain(words).map(quoted).collect();
            Some(paragraph!(Command: Span::Code(words?.join(" "))))
        };
        let commands: Vec<Paragraph> = sides.into_iter().filter_map(command).collect();
        Vec::from_iter((!commands.is_empty()).then(|| paragraph!(Plan: "To see it again:").over(commands)))
    }

    /// Each atom that the kernel reached, the first of which has this number.
    pub fn steps(&self, voice: &Voice, names: &[String], first: usize) -> Vec<Paragraph> {
        let mut out = self.given(voice, names);
        for (place, &values) in self.entry.reached.iter().enumerate() {
            let how = match place.checked_sub(1).map(|before| self.refutation.path[before]) {
                None => format!("conclusion {}", self.refutation.conclusion + 1),
                Some(Move::Apply(..)) => "apply".into(),
                Some(Move::Part(index)) => format!("part {}", index + 1),
            };
            out.push(paragraph!(Step: format!("{}. {how}: ", first + place), voice.atom(values)));
        }
        out.push(paragraph!(Conclusion: "the last of these is false"));
        out
    }
}

/// For two lists that are no numbers and start alike: how far they agree, and what is left of each.
fn first_difference(forest: &Forest, mut sides: [Tree; 2]) -> Option<(usize, [Tree; 2])> {
    let (mut alike, mut has_item) = (0, false);
    while let [Node::Fork(first, left), Node::Fork(other, right)] = sides.map(|side| forest.node(side))
        && first == other
    {
        (alike, has_item, sides) = (alike + 1, has_item || first != Tree::LEAF, [left, right]);
    }
    (alike >= 3 && has_item).then_some((alike, sides))
}

/// One word for the shell. What no terminal may be sent, such as a line break, is left to `printf` to spell.
fn quoted(word: &str) -> Option<String> {
    if plain(word) == word {
        return Some(shlex::try_quote(word).ok()?.into());
    }
    let spelled = |byte: u8| match byte {
        b' '..=b'~' if byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\0{byte:03o}"),
    };
    Some(format!("\"$(printf %b {})\"", shlex::try_quote(&String::from_iter(word.bytes().map(spelled))).ok()?))
}

fn is_step_before_last(steps: &[usize], place: usize) -> bool {
    steps.last().is_some_and(|&last| steps[0] <= place && place < last)
}

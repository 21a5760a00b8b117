//! Certificates written out by hand, with the rejections that they should meet.
//! `tests/corpus/README.md` gives the notation.

use super::expression::{Expressions, Words};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use treecert_kernel::{
    Atom, Claim, Constructor, Evidence, Forest, Former, Map, Member, Move, Node, Observer, Refutation, Rejected, Step,
    Tree, Type, Verified, check,
};

/// The name of a rejection, for each line that has one.
pub type Rejections = BTreeMap<usize, String>;

/// One certificate of a script.
#[derive(Clone, Debug)]
pub struct Certificate {
    /// What later certificates cite it as.
    pub name: String,
    /// The proof or the refutation.
    pub evidence: Evidence,
    /// The position in the script of each certificate that it cites.
    pub lemmas: Vec<usize>,
    line: usize,
    step_lines: Vec<Vec<usize>>,
}

impl Certificate {
    /// A certificate that stands on no line.
    pub fn new(name: String, evidence: Evidence, lemmas: Vec<usize>) -> Certificate {
        Certificate { name, evidence, lemmas, line: 0, step_lines: vec![vec![]] }
    }
}

/// A script that was read, after the prelude.
#[derive(Clone, Default)]
pub struct Script {
    /// The forest and the named trees.
    pub expressions: Expressions,
    /// The named types.
    pub types: Map<String, Type>,
    /// The certificates, each after those that it cites.
    pub certificates: Vec<Certificate>,
    /// What an attack says after `family` and after `removes`.
    pub labels: Map<String, String>,
    /// The rejections that the text marks with `!`.
    pub expected: Rejections,
    /// The type codes that the kernel refused. Reading stops at the first line that needs one.
    pub refused: Rejections,
    /// Whether reading stopped early.
    pub cut_short: bool,
    refused_names: Vec<String>,
    /// For each enclosing `case` or `intro`, the least indentation of its lines and the names before it.
    scopes: Vec<(usize, usize)>,
    variation: u64,
}

/// The path and the text of each script in a folder of the corpus.
pub fn corpus(folder: &str) -> Vec<(PathBuf, String)> {
    let mut above = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let files = above.find_map(|root| root.join("tests/corpus").join(folder).read_dir().ok()).expect("the corpus");
    let mut paths: Vec<PathBuf> = files.map(|file| file.expect("a file of the corpus").path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).expect("a script"))).collect()
}

impl Script {
    /// Reads a script, and panics if its notation is wrong. The variation chooses among the trees of each `vary`.
    pub fn new(text: &str, variation: u64) -> Script {
        Script::read(text, variation).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Reads a script.
    pub fn read(text: &str, variation: u64) -> Result<Script, String> {
        thread_local!(static PRELUDE: Script = Script::prelude());
        let mut script = Script { variation, ..PRELUDE.with(Script::clone) };
        script.read_lines(text).map(|()| script)
    }

    /// The home of the script's trees and types.
    pub fn forest(&mut self) -> &mut Forest {
        &mut self.expressions.forest
    }

    /// An expression over the script's names.
    pub fn expression(&mut self, text: &str) -> Tree {
        self.expressions.read(&mut Words::of(text)).unwrap_or_else(|error| panic!("{error} in `{text}`"))
    }

    /// Checks one certificate, given the outcomes of those before it, unless a lemma of it was rejected.
    pub fn check_one(
        &mut self,
        certificate: &Certificate,
        earlier: &[Option<Verified>],
        observer: Option<&mut dyn Observer>,
    ) -> Option<Result<Verified, Rejected>> {
        let lemmas: Vec<_> = certificate.lemmas.iter().map(|&lemma| earlier[lemma].as_ref()).collect::<Option<_>>()?;
        Some(check(self.forest(), &certificate.evidence, &lemmas, observer))
    }

    /// Checks each certificate. Gives the accepted ones, and every rejection of the script by its line.
    pub fn check(&mut self) -> (Vec<Option<Verified>>, Rejections) {
        let (mut accepted, mut rejections) = (Vec::new(), self.refused.clone());
        for certificate in self.certificates.clone() {
            let outcome = self.check_one(&certificate, &accepted, None);
            if let Some(Err(Rejected { reject, step })) = outcome {
                let line = step.and_then(|(member, step)| certificate.step_lines.get(member)?.get(step));
                rejections.insert(*line.unwrap_or(&certificate.line), format!("{reject:?}"));
            }
            accepted.push(outcome.and_then(Result::ok));
        }
        (accepted, rejections)
    }

    fn prelude() -> Script {
        let mut script = Script::default();
        let builtin =
            [("Tree", Former::Tree), ("Itself", Former::Itself), ("Own0", Former::Own(0)), ("Own1", Former::Own(1))];
        for (name, former) in builtin {
            script.declare(name, former, 0);
        }
        script.read_lines(include_str!("../../corpus/prelude.script")).expect("the prelude");
        script
    }

    fn read_lines(&mut self, text: &str) -> Result<(), String> {
        for (number, line) in (1..).zip(text.lines()) {
            let line = line.split("//").next().unwrap_or_default();
            let (line, mark) = line.split_once('!').unwrap_or((line, ""));
            self.expected.extend((!mark.is_empty()).then(|| (number, mark.trim().into())));
            let (mut words, indent) = (Words::of(line), line.len() - line.trim_start().len());
            if line.split([' ', '~', ',']).any(|word| self.refused_names.iter().any(|name| name == word)) {
                self.certificates.pop_if(|_| indent > 0);
                self.cut_short = true;
                break;
            } else if words.peek().is_some() {
                let read = self.read_line(&mut words, number, indent);
                let rest = words.peek().map_or(Ok(()), |word| Err(format!("`{word}` is left over")));
                read.and(rest).map_err(|error| format!("line {number}: {error}: {line}"))?;
            }
        }
        self.expressions.scope.clear();
        Ok(())
    }

    fn read_line(&mut self, words: &mut Words, line: usize, indent: usize) -> Result<(), String> {
        while let Some((_, names)) = self.scopes.pop_if(|scope| indent < scope.0) {
            self.expressions.scope.truncate(names);
        }
        match words.take()? {
            label @ ("family" | "removes") => _ = self.labels.insert(label.into(), words.take()?.into()),
            "let" | "vary" => {
                let (name, ()) = (words.take()?, words.expect("=")?);
                let choices = self.list(words, "|", Self::tree)?;
                let tree = self.expressions.evaluate(choices[(self.variation % choices.len() as u64) as usize])?;
                self.variation /= choices.len() as u64;
                self.expressions.defined.insert(name.into(), tree);
            }
            "data" => self.read_group(words, line)?,
            "type" => {
                let (name, (), former) = (words.take()?, words.expect("=")?, words.take()?);
                let former = match former {
                    "arrow" => Former::Arrow(self.ty(words)?, self.ty(words)?),
                    "refine" => Former::Refine(self.ty(words)?, self.tree(words)?),
                    "quotient" => Former::Quotient(self.ty(words)?, self.tree(words)?),
                    "codata" => self.ty(words).and_then(|layer| Ok(Former::Codata(self.tree(words)?, layer)))?,
                    _ => return Err(format!("`{former}` is no former")),
                };
                self.declare(name, former, line);
            }
            kind @ ("prove" | "refute") => self.read_certificate(kind, words, line)?,
            "and" => {
                let claim = self.claim(words)?;
                self.members()?.push(Member { claim, measure: vec![], steps: vec![] });
                self.last()?.step_lines.push(vec![]);
            }
            "case" => self.bind(words.names(), indent + 1),
            word if matches!(self.last()?.evidence, Evidence::Refutation(_)) => self.read_move(word, words)?,
            "measure" => self.member()?.measure = self.list(words, ",", Self::tree)?,
            word => {
                let step = self.step(word, words, indent)?;
                self.member()?.steps.push(step);
                self.last()?.step_lines.last_mut().expect("a member").push(line);
            }
        }
        Ok(())
    }

    fn declare(&mut self, name: &str, former: Former, line: usize) {
        match self.forest().add_type(former) {
            Ok(ty) => _ = self.types.insert(name.into(), ty),
            Err(reject) => {
                self.refused.insert(line, format!("{reject:?}"));
                self.refused_names.push(name.into());
            }
        }
    }

    /// Reads `A = shape : Field Field | shape ; B = ...`, where the fields of a shape are `$0`, `$1` and so on.
    fn read_group(&mut self, words: &mut Words, line: usize) -> Result<(), String> {
        let case = |script: &mut Self, words: &mut Words| {
            let shape = script.tree(words)?;
            let fields = if words.skip(":") { words.names() } else { vec![] };
            Ok((shape, fields.into_iter().map(String::from).collect::<Vec<_>>()))
        };
        let member = |script: &mut Self, words: &mut Words| {
            let (name, ()) = (words.take()?.to_string(), words.expect("=")?);
            Ok((name, script.list(words, "|", case)?))
        };
        let (members, mut group) = (self.list(words, ";", member)?, Vec::new());
        for (_, cases) in &members {
            let mut field = |name: &String| match members.iter().position(|member| member.0 == *name) {
                Some(own) => self.forest().add_type(Former::Own(own as u32)).map_err(|reject| reject.to_string()),
                None => self.ty(&mut Words::of(name)),
            };
            let case = |(shape, fields): &(Tree, Vec<String>)| {
                Ok(Constructor { shape: *shape, fields: fields.iter().map(&mut field).collect::<Result<_, String>>()? })
            };
            group.push(cases.iter().map(case).collect::<Result<Vec<_>, String>>()?);
        }
        for (index, (name, _)) in (0..).zip(&members) {
            self.declare(name, Former::Data(group.clone().into(), index), line);
        }
        Ok(())
    }

    fn read_certificate(&mut self, kind: &str, words: &mut Words, line: usize) -> Result<(), String> {
        let name = words.take()?.to_string();
        let find = |name| self.certificates.iter().rposition(|earlier| earlier.name == name).ok_or("an unknown lemma");
        let lemmas =
            if words.skip("using") { words.names() } else { vec![] }.into_iter().map(find).collect::<Result<_, _>>()?;
        words.expect("|")?;
        let claim = self.claim(words)?;
        let evidence = match kind {
            "prove" => Evidence::Proof(vec![Member { claim, measure: vec![], steps: vec![] }]),
            _ => Evidence::Refutation(Refutation { claim, witness: vec![], conclusion: 0, path: vec![] }),
        };
        self.certificates.push(Certificate { line, ..Certificate::new(name, evidence, lemmas) });
        Ok(())
    }

    /// Reads `forall x y . premise, premise => conclusion, conclusion`, and puts its variables in scope.
    fn claim(&mut self, words: &mut Words) -> Result<Claim, String> {
        let variables = if words.skip("forall") { (words.names(), words.expect(".")?).0 } else { vec![] };
        self.bind(variables, 1);
        let (mut premises, mut conclusions) = (vec![], self.list(words, ",", Self::atom)?);
        if words.skip("=>") {
            premises = std::mem::replace(&mut conclusions, self.list(words, ",", Self::atom)?);
        }
        Ok(Claim { variables: self.expressions.scope.len() as u32, premises, conclusions })
    }

    fn step(&mut self, word: &str, words: &mut Words, indent: usize) -> Result<Step, String> {
        Ok(match word {
            "run" => self.call(words).map(|[f, x]| Step::Run(f, x))?,
            "invert" => Step::Invert((self.call(words)?, words.expect(";")?).0, self.call(words)?),
            "split" => Step::Split(self.atom(words)?),
            "use" => Step::Use(number(words)?, self.list(words, ",", Self::tree)?),
            "recurse" => Step::Recurse(number(words)?, self.list(words, ",", Self::tree)?),
            "again" => Step::Again(number(words)?, self.list(words, ",", Self::tree)?),
            "apply" => {
                let (atom, (), [x, y]) = (self.atom(words)?, words.expect(";")?, self.pair(words)?);
                Step::Apply(atom, x, y)
            }
            "open" => Step::Open(self.atom(words)?),
            "have" => Step::Have(self.atom(words)?),
            "intro" => {
                self.bind(words.names(), indent);
                Step::Intro
            }
            "each" => Step::Each,
            "close" => Step::Close,
            "observe" => Step::Observe,
            _ => return Err(format!("`{word}` is no step")),
        })
    }

    fn read_move(&mut self, word: &str, words: &mut Words) -> Result<(), String> {
        let Evidence::Refutation(mut refutation) = self.last()?.evidence.clone() else { unreachable!() };
        match word {
            "witness" => refutation.witness = self.list(words, ",", Self::tree)?,
            "conclusion" => refutation.conclusion = number(words)?,
            "part" => refutation.path.push(Move::Part(number(words)?)),
            "apply" => refutation.path.push(self.pair(words).map(|[x, y]| Move::Apply(x, y))?),
            _ => return Err(format!("`{word}` is no part of a refutation")),
        }
        self.last().map(|last| last.evidence = Evidence::Refutation(refutation))
    }

    fn bind(&mut self, names: Vec<&str>, indent: usize) {
        self.scopes.push((indent, self.expressions.scope.len()));
        self.expressions.scope.extend(names.into_iter().map(String::from));
    }

    fn list<T>(
        &mut self,
        words: &mut Words,
        separator: &str,
        read: impl Fn(&mut Self, &mut Words) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while if items.is_empty() { words.at_expression() } else { words.skip(separator) } {
            items.push(read(self, words)?);
        }
        Ok(items)
    }

    fn tree(&mut self, words: &mut Words) -> Result<Tree, String> {
        self.expressions.read(words)
    }

    fn pair(&mut self, words: &mut Words) -> Result<[Tree; 2], String> {
        self.list(words, ",", Self::tree)?.try_into().map_err(|_| "expected two trees".into())
    }

    /// Reads `f x`, or `f, x`.
    fn call(&mut self, words: &mut Words) -> Result<[Tree; 2], String> {
        match self.list(words, ",", Self::tree)?[..] {
            [f, x] => Ok([f, x]),
            [call] if let Node::Call(f, x) = self.forest().node(call) => Ok([f, x]),
            _ => Err("expected a call".into()),
        }
    }

    fn ty(&mut self, words: &mut Words) -> Result<Type, String> {
        words.take().and_then(|name| self.types.get(name).copied().ok_or(format!("`{name}` is no type")))
    }

    /// Reads `a = b`, `a : T` or `a ~T b`.
    fn atom(&mut self, words: &mut Words) -> Result<Atom, String> {
        let left = self.tree(words)?;
        match words.take()? {
            "=" => Ok(Atom::new(Type::TREE, left, self.tree(words)?)),
            ":" => Ok(Atom::new(self.ty(words)?, left, left)),
            "~" => Ok(Atom::new(self.ty(words)?, left, self.tree(words)?)),
            word => Err(format!("`{word}` stands where `=`, `:` or `~` should")),
        }
    }

    fn last(&mut self) -> Result<&mut Certificate, String> {
        self.certificates.last_mut().ok_or("no certificate has begun".into())
    }

    fn members(&mut self) -> Result<&mut Vec<Member>, String> {
        let Evidence::Proof(members) = &mut self.last()?.evidence else { return Err("no proof has begun".into()) };
        Ok(members)
    }

    fn member(&mut self) -> Result<&mut Member, String> {
        Ok(self.members()?.last_mut().expect("a first member"))
    }
}

fn number(words: &mut Words) -> Result<u32, String> {
    words.take()?.parse().map_err(|_| "expected a number".into())
}

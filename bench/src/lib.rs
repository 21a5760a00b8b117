//! Generated projects of any size, for the benchmarks and the tests.

use std::fs;
use std::io;
use std::path::Path;

/// A kind of claim. `#` stands for its number, and `TAG` for a list that spells that number, so that
/// no two claims have the same program.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// Its name in the benchmark's table.
    pub name: &'static str,
    template: &'static str,
}

/// One kind for each sort of argument that the search makes. Each holds as stated.
pub const KINDS: [Kind; 8] = [
    Kind {
        name: "membership",
        template: "rec down# :: {n : Nat} -> List Nat :=> if (is_zero n) { TAG } else { cons n (down# (nat_pred n)) }",
    },
    Kind {
        name: "sameness",
        template: "rec onto# := {xs} => if (is_nil xs) { TAG } else { cons (head xs) (onto# (tail xs)) }
claim same# := onto# ~[List Nat -> List Nat] ({xs} => join xs TAG)",
    },
    Kind {
        name: "refutation",
        template: "rec up# := {n} => if (is_zero n) { TAG } else { cons (succ n) (up# (nat_pred n)) }
refute still# := forall {n : Nat} => up# n = TAG",
    },
    Kind {
        name: "law",
        template: "rec tally# := {xs} => if (is_nil xs) { TAG } else { cons 0 (tally# (tail xs)) }
claim law# := forall {xs : List Nat} => size (tally# xs) = plus (size xs) (size TAG)",
    },
    Kind {
        name: "recognizer",
        template: "rec pad# := {n} => if (is_zero n) { TAG } else { cons 0 (cons 0 (pad# (nat_pred n))) }
claim filled# := pad# : Nat -> Filled",
    },
    Kind {
        name: "function",
        template: "rec each# := {f, xs} => if (is_nil xs) { TAG } else { cons (f (head xs)) (each# f (tail xs)) }
claim maps# := each# : (Nat -> Nat) -> List Nat -> List Nat",
    },
    Kind {
        name: "quotient",
        template:
            "rec pick# := {n} => if (is_zero n) { TAG } else if (n == 1) { nil } else { pick# (nat_pred (nat_pred n)) }
claim respects# := pick# : Parity -> List Nat",
    },
    Kind {
        name: "stream",
        template: "flow# := s_new ({n} => running (emit (yield (cons n TAG)) (succ n))) 0
claim flows# := flow# : Items (List Nat)",
    },
];

/// What every generated file imports. It is hidden, so its own claims are not among the project's.
const BASE: &str = "\
rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
rec join := {xs, ys} => if (is_nil xs) { ys } else { cons (head xs) (join (tail xs) ys) }
rec size := {xs} => if (is_nil xs) { 0 } else { succ (size (tail xs)) }
rec mod2 := {n} => if (is_zero n) { 0 } else if (is_zero (nat_pred n)) { 1 } else { mod2 (nat_pred (nat_pred n)) }
type Filled := refine (List Nat) ({xs} => not (is_nil xs))
type Parity := quotient Nat mod2
";

const CLAIMS_PER_FILE: usize = 100;

impl Kind {
    /// The source of one function and one claim about it.
    pub fn source(self, number: usize) -> String {
        let digits: Vec<String> = format!("{number:06}").chars().map(String::from).collect();
        self.template.replace("TAG", &format!("[{}]", digits.join(", "))).replace('#', &number.to_string()) + "\n"
    }
}

/// Writes a project of this many claims, which take turns among these kinds.
pub fn generate(folder: &Path, claims: usize, kinds: &[Kind]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join(".base.disp"), BASE)?;
    for first in (0..claims).step_by(CLAIMS_PER_FILE) {
        let numbers = first..claims.min(first + CLAIMS_PER_FILE);
        let items: String = numbers.map(|number| kinds[number % kinds.len()].source(number)).collect();
        let imports = "open use \"std/stream\"\nopen use \".base.disp\"\n";
        fs::write(folder.join(format!("part{:04}.disp", first / CLAIMS_PER_FILE)), format!("{imports}{items}"))?;
    }
    Ok(())
}

/// Changes the first function of a generated project, in a way that differs for each `round`.
pub fn edit(folder: &Path, round: usize) -> io::Result<()> {
    let file = folder.join("part0000.disp");
    fs::write(&file, fs::read_to_string(&file)?.replacen("{ [", &format!("{{ [{round}, "), 1))
}

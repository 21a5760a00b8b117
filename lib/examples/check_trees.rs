//! Makes claims about a tree that another tool compiled, and replays their certificates from a pack.
//!
//! Run it with `cargo run -p treecert --example check_trees`.

use treecert::{Checker, Error, Finding, Options, Project};

/// A name, and Boolean negation in ternary text.
const NEGATE: &str = "negate 22102000";

const CLAIMS: &str = r#"
open use "negate.ternary"
claim total := negate : Bool -> Bool
claim twice := forall {b : Bool} => negate (negate b) = b
claim idle := forall {b : Bool} => negate b = b
"#;

fn main() -> Result<(), Error> {
    let mut project = Project::default();
    project.add_text("negate.ternary", NEGATE)?;
    project.add_text("claims.disp", CLAIMS)?;

    let mut checker = Checker::new(project, Options::default());
    let report = checker.check();
    for claim in &report.claims {
        match &claim.finding {
            Finding::Refuted(_, why) => println!("{} is refuted at {}", claim.name, why.witness[0].shown),
            finding => println!("{} is {}", claim.name, finding.word()),
        }
    }

    // The pack's bytes are all that another machine needs.
    let pack = checker.pack(&report.claims);
    match pack.replay() {
        Ok(settled) => println!("{} certificates replay from {} bytes", settled.len(), pack.to_bytes().len()),
        Err(fault) => println!("{fault}"),
    }
    Ok(())
}

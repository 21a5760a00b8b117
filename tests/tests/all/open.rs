//! What an Open claim offers can be pasted into its file. `docs/open.md` runs an example of each reason.

use crate::sandbox::Sandbox;

const SOURCE: &str = "\
rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
rec times := {a, b} => if (is_zero a) { 0 } else { plus b (times (nat_pred a) b) }
claim irrational := forall {top : Nat, bottom : Nat} => times top top = times 2 (times bottom bottom) ==> bottom = 0
";

#[test]
fn the_stuck_goal_and_the_guesses_are_claims_in_the_users_names() {
    let sandbox = Sandbox::with(&[("a.disp", SOURCE)]);
    let row = sandbox.json("check a.disp --budget 10000000").exits(3).row("irrational");
    let stuck = row["stuck"].as_str().unwrap();
    assert!(stuck.contains("top") || stuck.contains("bottom"), "{stuck}");
    let guesses = row["guesses"].as_array().into_iter().flatten().map(|guess| guess.as_str().unwrap());
    let items: Vec<&str> = guesses.chain([stuck]).collect();
    sandbox.write("a.disp", format!("{SOURCE}{}", items.join("\n")));
    assert_eq!(sandbox.json("replay a.disp").exits(1).rows().len(), 1 + items.len());
}

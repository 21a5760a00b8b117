//! Source that several tests share.

/// Four claims that hold: two signatures, a law and a `refute`.
pub const ARITHMETIC: &str = "\
rec plus :: {a : Nat, b : Nat} -> Nat :=> if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
rec double :: {n : Nat} -> Nat :=> if (is_zero n) { 0 } else { succ (succ (double (nat_pred n))) }
test double 2 = 4
claim right_zero := forall {a : Nat} => plus a 0 = a
refute unchanged := forall {a : Nat} => double a = a
";

pub const ARITHMETIC_VERDICTS: [&str; 4] = ["plus proved", "double proved", "right_zero proved", "unchanged refuted"];

/// One claim that no budget decides.
pub const LOOPING: &str = "\
rec stalls := {n} => if (is_zero n) { 0 } else { succ (stalls n) }
claim total := stalls : Nat -> Nat
";

/// A budget that is soon spent.
pub const BRIEF: &str = "--budget 2000000";

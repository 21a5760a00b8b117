//! The ways in which evidence can fail. None of them says anything about the claim.

use std::fmt;

macro_rules! rejections {
    ($($name:ident => $text:literal,)*) => {
        /// The side condition that a type code or a step did not meet.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Reject {
            $(#[doc = $text] $name,)*
        }

        impl fmt::Display for Reject {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(match self {
                    $(Reject::$name => $text,)*
                })
            }
        }
    };
}

rejections! {
    EnclosingType => "a type mentions one that encloses it, where that is not allowed",
    NotClosed => "a symbol or a call stands where only a plain tree may",
    BareField => "a constructor's shape is a bare field",
    FieldNotOnce => "a field does not occur exactly once in its constructor's shape",
    ShapesOverlap => "two constructors of one type have shapes that overlap",
    NoSuchMember => "an index points past the members of its group",
    NoSuchLemma => "an index points past the cited lemmas",
    NoSuchPart => "an index points past the parts of the atom or the claim",
    RefutedLemma => "a cited lemma is a refutation",
    OpenLemma => "a refutation cites a lemma that has variables or premises",
    OutOfScope => "a symbol is not in scope",
    WrongArity => "the arguments are not one for each variable",
    WrongFormer => "the step does not apply at this kind of type",
    UnknownCall => "a call is not known to finish",
    NeedsShape => "a run needs the shape of a symbol",
    NotCalled => "the run does not make the named call",
    MaySkip => "the named call lies in an argument that may never be evaluated",
    NotSame => "two values are not known to be the same at the type",
    NoDescent => "the measure does not fall",
    NotOneAtom => "the goal is not a single atom",
    Unguarded => "`again` comes before `observe`, or inside `have`",
    NotAnInstance => "the goal is not that instance of the claim",
    MixedRecursion => "one certificate has both `again` and `recurse`",
    NoClash => "the refutation does not end in a clash",
    Unfinished => "the steps end while a goal is open",
    ExtraStep => "a step follows the end of the proof",
    TooLarge => "a measure, a claim or a type is past the limit of size",
    TooMuchWork => "the certificate is past the limit of work",
    TooManyNodes => "the certificate is past the limit of nodes",
}

impl Reject {
    /// Rejects with `self` unless the condition holds.
    #[inline]
    pub(crate) fn unless(self, condition: bool) -> Result<(), Reject> {
        if condition { Ok(()) } else { Err(self) }
    }
}

impl std::error::Error for Reject {}

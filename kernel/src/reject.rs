//! The ways in which evidence can fail. None of them says anything about the claim.

/// Declares an error type. The message of each variant is also its documentation.
#[doc(hidden)]
#[macro_export]
macro_rules! errors {
    (#[$doc:meta] $error:ident: $($name:ident $(($field:ident: $type:ty))? => $text:literal,)*) => {
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $error {
            $(#[doc = $text] $name $(($type))?,)*
        }

        impl $error {
            /// Fails with `self` unless the condition holds.
            pub(crate) fn unless(self, condition: bool) -> Result<(), Self> {
                if condition { Ok(()) } else { Err(self) }
            }
        }

        impl std::fmt::Display for $error {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self { $(Self::$name $(($field))? => write!(out, $text),)* }
            }
        }

        impl std::error::Error for $error {}
    };
}

errors! {
    /// The side condition that a type code or a step did not meet.
    Reject:
    EnclosingType => "a type mentions one that encloses it, where that is not allowed",
    NotClosed => "a symbol or a call stands where only a plain tree may",
    BareField => "a constructor's shape is a bare field",
    FieldNotOnce => "a field does not occur exactly once in its constructor's shape",
    ShapesOverlap => "two constructors of one type have shapes that overlap",
    NoSuchMember => "an index points past the members of its group",
    NoSuchLemma => "an index points past the cited lemmas",
    NoSuchPart => "an index points past the parts of the atom or the claim",
    Foreign => "a claim or a lemma belongs to another forest",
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

/// A rejection and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejected {
    /// The side condition that failed.
    pub reject: Reject,
    /// The index of the member and of its step, if a step is at fault.
    pub step: Option<(usize, usize)>,
}

impl From<Reject> for Rejected {
    fn from(reject: Reject) -> Self {
        Rejected { reject, step: None }
    }
}

impl std::fmt::Display for Rejected {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some((member, step)) = self.step else { return self.reject.fmt(out) };
        write!(out, "at step {step} of member {member}, {}", self.reject)
    }
}

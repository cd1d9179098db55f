use crate::family::{Family, Set};

/// Which sets mutate a piece of code. Each flag holds for all that the code contains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// cargo-mutants does not look here.
    pub beyond_classic: bool,
    /// Only `all` adds mutants to those of cargo-mutants here.
    pub(crate) beyond_default: bool,
    /// Nothing is mutated here, except what cargo-mutants mutates.
    pub(crate) closed: bool,
    /// No mutant here is worth a test, so `default` has none.
    pub(crate) noise: bool,
    /// Test code, or under `mutants::skip`. Only `classic` may overlook that.
    pub excluded: bool,
    /// Only tests compile it.
    pub for_tests: bool,
    /// In a macro's tokens that are no list of expressions, or in a file that they lead to.
    pub in_macro: bool,
    /// In a rule of a `macro_rules!`.
    pub in_definition: bool,
}

impl Place {
    pub(crate) const OPEN: Place = Place {
        beyond_classic: false,
        beyond_default: false,
        closed: false,
        noise: false,
        excluded: false,
        for_tests: false,
        in_macro: false,
        in_definition: false,
    };
    pub(crate) const BEYOND_CLASSIC: Place = Place { beyond_classic: true, ..Place::OPEN };

    /// Whether no set has a mutant here.
    pub fn is_barren(self) -> bool {
        self.beyond_classic && self.excluded
    }

    pub(crate) fn and(self, other: Place) -> Place {
        Place {
            beyond_classic: self.beyond_classic || other.beyond_classic,
            beyond_default: self.beyond_default || other.beyond_default,
            closed: self.closed || other.closed,
            noise: self.noise || other.noise,
            excluded: self.excluded || other.excluded,
            for_tests: self.for_tests || other.for_tests,
            in_macro: self.in_macro || other.in_macro,
            in_definition: self.in_definition || other.in_definition,
        }
    }

    /// The tier of a mutant of `family` here, if there is one. It is a part of the id, so `noise`
    /// has no say in it: a new rule about noise must change no id.
    pub(crate) fn tier(self, family: &Family) -> Option<Set> {
        match self {
            Place { beyond_classic: false, .. } if family.set == Set::Classic => Some(Set::Classic),
            Place { closed: true, .. } | Place { excluded: true, .. } => None,
            Place { beyond_default: true, .. } => Some(Set::All),
            _ => Some(Set::Default),
        }
    }

    /// The narrower of `default` and `all` that lets `family` work here, whichever holds the family.
    pub(crate) fn set(self, family: &Family) -> Option<Set> {
        let least = if self.noise { Set::All } else { Set::Default };
        Some(self.tier(family).filter(|_| !self.excluded)?.max(least))
    }
}

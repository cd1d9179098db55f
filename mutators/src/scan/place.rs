use crate::family::{Family, Set};

/// Which sets mutate a piece of code. Each flag holds for all that the code contains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// cargo-mutants does not look here.
    pub beyond_classic: bool,
    /// A mutant here is seldom worth a test.
    pub(crate) noise: bool,
    /// Nothing is mutated here, except what cargo-mutants mutates.
    pub(crate) closed: bool,
}

impl Place {
    pub(crate) const OPEN: Place = Place { beyond_classic: false, noise: false, closed: false };
    pub(crate) const BEYOND_CLASSIC: Place = Place { beyond_classic: true, ..Place::OPEN };
    pub(crate) const NOISE: Place = Place { noise: true, ..Place::OPEN };
    pub(crate) const CLOSED: Place = Place { closed: true, ..Place::OPEN };

    pub(crate) fn and(self, other: Place) -> Place {
        Place {
            beyond_classic: self.beyond_classic || other.beyond_classic,
            noise: self.noise || other.noise,
            closed: self.closed || other.closed,
        }
    }

    /// The narrowest set that lets `family` work here, whichever sets hold the family.
    pub(crate) fn set_for(self, family: &Family) -> Option<Set> {
        match self {
            Place { beyond_classic: false, .. } if family.set == Set::Classic => Some(Set::Classic),
            Place { closed: true, .. } => None,
            Place { noise: true, .. } => Some(Set::All),
            _ => Some(Set::Default),
        }
    }
}

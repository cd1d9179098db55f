//! What nsmut tells the search. Types, calls, scopes and mutants go by their index.

pub struct Plan {
    pub calls: &'static [Call],
    /// For each type, how much worse a test reads that ends in a value of it.
    pub check_costs: &'static [u32],
    /// The scope around each scope. Scope 0 is the public API, and the others are modules.
    pub parents: &'static [usize],
    pub mutants: &'static [Mutant],
    pub texts: &'static [&'static str],
    pub numbers: &'static [i128],
    pub floats: &'static [f64],
    /// The instructions of a seccomp filter that ends a process which does more than compute.
    pub filter: &'static [u64],
    /// How many branches the search through the public API may take.
    pub work: u64,
    /// Of CPU time.
    pub seconds: f64,
}

pub struct Call {
    pub form: Form,
    pub takes: &'static [usize],
    pub gives: usize,
    /// How much worse a test reads for it.
    pub cost: u32,
    pub scope: usize,
    /// It may make an argument for another call.
    pub builds: bool,
    /// It is a function of the project.
    pub is_own: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Fixed,
    /// Takes any number of values.
    List,
    /// With its least and greatest value.
    Integer(i128, i128),
    Float,
    Char,
    Text,
    /// A text whose characters stand for bytes.
    Bytes,
}

pub struct Mutant {
    pub site: u32,
    pub arm: u32,
    /// The calls that seem to lead to it, the most direct first.
    pub calls: &'static [usize],
}

impl Plan {
    /// Whether code in `scope` can use what belongs to `other`.
    pub fn sees(&self, mut scope: usize, other: usize) -> bool {
        while scope != other && scope != 0 {
            scope = self.parents[scope];
        }
        scope == other
    }
}

//! Maps a compiler error in woven text to the edits that may have caused it.

use super::Woven;
use crate::syntax::lexer::{Kind, lex};
use crate::weave::plan::{Flow, Trust};
use crate::weave::tree::contains;
use std::ops::Range;

/// No such name, method, field or operator; wrong arguments or fields; a match with a gap.
const NAME_ERRORS: [&str; 21] = [
    "E0004", "E0061", "E0063", "E0067", "E0368", "E0369", "E0405", "E0412", "E0422", "E0423",
    "E0425", "E0426", "E0432", "E0433", "E0531", "E0532", "E0599", "E0600", "E0603", "E0609",
    "E0614",
];
const TYPE_ERRORS: [&str; 6] = ["E0271", "E0277", "E0308", "E0317", "E0608", "E0631"];
/// A variable is unset, moved, set twice or still borrowed. The cause is on the way to the error.
const FLOW_ERRORS: [&str; 8] =
    ["E0381", "E0382", "E0384", "E0499", "E0502", "E0503", "E0505", "E0506"];

/// What a compiler error in woven text points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The arm of this edit. With `certain`, the plain patch fails in the same way.
    Arm { edit: usize, certain: bool },
    /// The arm that observes the values of these edits. Their switches can do without it.
    Observer(Vec<usize>),
    /// Original code or glue: the edits of the innermost site around it, or else of its function.
    /// A variable that is unset, moved or borrowed points at the function's edits that can cause that.
    Near(Vec<usize>),
    /// Nothing that the weave did.
    Nothing,
}

impl Woven {
    /// Maps an error's code (`E0308`) and its primary span, in bytes of `text`, to its cause.
    pub fn blame(&self, code: Option<&str>, span: Range<usize>) -> Blame {
        if let Some((_, edits)) = self.observers.iter().find(|(range, _)| contains(range, &span)) {
            return Blame::Observer(edits.clone());
        }
        let among = |codes: &[&str]| code.is_some_and(|code| codes.contains(&code));
        let earlier = self.regions.partition_point(|region| region.range.start <= span.start);
        let chain = std::iter::successors(earlier.checked_sub(1), |&at| self.regions[at].parent);
        let around = chain.map(|at| &self.regions[at]).filter(|at| contains(&at.range, &span));
        let flow = around.clone().map(|region| &region.flow).find(|flow| !flow.is_empty());
        let flow = flow
            .filter(|_| among(&FLOW_ERRORS))
            .map(|flow| self.likeliest(flow, &span, among(&["E0384"])));

        let earlier = self.arms.partition_point(|(range, ..)| range.start <= span.start);
        if let Some(&(ref range, edit, trust)) = self.arms[..earlier].last()
            && contains(range, &span)
        {
            let certain = among(&NAME_ERRORS)
                || (trust == Trust::Types && among(&TYPE_ERRORS))
                || trust == Trust::Everything;
            // A copy has the errors of its original, so another edit may be the cause.
            if certain || flow.is_none() {
                return Blame::Arm { edit, certain };
            }
        }
        let nearest = || around.map(|region| &region.edits).find(|edits| !edits.is_empty());
        flow.or_else(|| nearest().cloned()).map_or(Blame::Nothing, Blame::Near)
    }

    /// The edits that affect the variable at `span`, or else all of them. Only a missing jump can
    /// get a variable set `twice`.
    fn likeliest(&self, edits: &[(usize, Flow)], span: &Range<usize>, twice: bool) -> Vec<usize> {
        let mut words = lex(self.text.get(span.clone()).unwrap_or_default());
        let variable = words.find(|word| word.kind == Kind::Word && word.text != "mut");
        let named = |name: &String| variable.as_ref().is_some_and(|word| word.text == name);
        let affects = |flow: &Flow| (flow.jump || !twice) && flow.variables.iter().any(named);
        let any = edits.iter().any(|(_, flow)| affects(flow));
        edits.iter().filter(|(_, flow)| !any || affects(flow)).map(|(edit, _)| *edit).collect()
    }
}

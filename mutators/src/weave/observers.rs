//! Chooses the sites that get an observing arm.

use super::plan::Planner;
use super::text::Observer;
use super::tree::contains;
use super::values::{ObservedExpression, Plan};
use super::{NumberedSite, Weaver};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

impl Weaver {
    pub(super) fn plan_values(&self, planner: &Planner) -> Plan {
        let fit = self.sites.iter().enumerate().filter(|(_, it)| planner.can_observe(&it.site));
        let fit = fit.map(|(index, it)| ((it.site.range.start, it.site.range.end), index));
        let targets = self.sites.iter().flat_map(|NumberedSite { site, edits, .. }| {
            let target = |&edit: &usize| self.arms[edit].as_ref()?.1.target.as_ref();
            edits.iter().filter_map(move |edit| Some((*edit, site, target(edit)?)))
        });
        Plan::new(planner, &fit.collect(), &Vec::from_iter(targets))
    }

    /// By the number of their sites. An arm observes all that lies in its site, so that no code is
    /// copied twice.
    pub(super) fn observers(
        &self,
        keep: &dyn Fn(usize) -> bool,
        observe: &dyn Fn(usize) -> bool,
    ) -> BTreeMap<u32, Observer<'_>> {
        let mut declared = HashMap::<_, Vec<_>>::new();
        for expression in &self.values.expressions {
            let mutants = expression.mutants.iter().filter(|(edit, _)| observe(*edit));
            let mutants = Vec::from_iter(mutants.cloned());
            if !mutants.is_empty() {
                declared.entry(expression.site).or_default().push((expression, mutants));
            }
        }
        let woven =
            self.sites.iter().enumerate().filter(|(_, it)| it.edits.iter().any(|&it| keep(it)));
        let mut woven = Vec::from_iter(woven);
        woven
            .sort_by_key(|(_, it)| (it.site.range.start, Reverse(it.site.range.end), it.site.form));
        let mut observers: Vec<Observer> = Vec::new();
        for (index, &NumberedSite { ref site, number, .. }) in woven {
            let is_inside =
                observers.last().is_some_and(|it| contains(&it.site.range, &site.range));
            if !is_inside && declared.contains_key(&index) {
                observers.push(Observer {
                    site,
                    number,
                    sites: Vec::new(),
                    expressions: Vec::new(),
                });
            } else if !is_inside {
                continue;
            }
            let Some(observer) = observers.last_mut() else { continue };
            observer.sites.push((index, site, number));
            for (expression, mutants) in declared.remove(&index).unwrap_or_default() {
                let (site, number) = (observer.number, observer.expressions.len() as u32);
                let numbered = mutants.into_iter().enumerate().map(|(position, (edit, it))| {
                    (edit, ObservedExpression { site, number, position, ..it })
                });
                observer.expressions.push((expression, numbered.collect()));
            }
        }
        observers.into_iter().map(|it| (it.number, it)).collect()
    }
}

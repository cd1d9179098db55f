//! From a peer's time on one shard to its time on every mutant.

use crate::results::{Estimate, Measurement};
use crate::tools::JOBS;

pub struct Sample {
    /// Wall seconds that would be the same for any number of mutants: the build and the baseline.
    pub fixed: f64,
    /// The seconds of one worker that each mutant of the shard took.
    pub costs: Vec<f64>,
}

impl Sample {
    /// Adds the estimate, unless the shard was the whole run.
    ///
    /// The fixed part counts once, and the rest is spread over workers that are never idle.
    pub fn scale_up(&self, measured: Measurement) -> Measurement {
        if self.costs.len() == measured.mutants {
            return measured;
        }
        let (sampled, all) = (self.costs.len() as f64, measured.mutants as f64);
        let mean = self.costs.iter().sum::<f64>() / sampled;
        let squares: f64 = self.costs.iter().map(|cost| (cost - mean).powi(2)).sum();
        let variance = squares / (sampled - 1.0).max(1.0);
        let error_of_mean = (variance / sampled * (1.0 - sampled / all)).sqrt();
        let for_each_worker = all / f64::from(JOBS);
        let estimate = Estimate {
            sampled: self.costs.len(),
            seconds: self.fixed + mean * for_each_worker,
            standard_error: error_of_mean * for_each_worker,
        };
        Measurement { estimate: Some(estimate), ..measured }
    }
}

//! Joins the shards of a run.

use crate::model::{Lines, Run, Score, Stop};
use std::path::PathBuf;

pub fn merge(mut shards: Vec<(PathBuf, Run)>) -> Result<Run, Stop> {
    let refuse = |folder: &PathBuf, why: &str| Stop::usage(format!("{} {why}", folder.display()));
    shards.sort_by_key(|(_, run)| run.report.shard.as_ref().map(|shard| shard.index));
    let (first, run) = &shards[0];
    let Some(whole) = run.report.shard.clone() else {
        return Err(
            refuse(first, "holds no shard").help("make shards with `nsmut run --shard K/N`")
        );
    };
    let mut seen = vec![None; whole.count];
    for (folder, run) in &shards {
        let shard =
            run.report.shard.as_ref().filter(|it| it.run == whole.run && it.count == whole.count);
        let foreign = || {
            refuse(
                folder,
                &format!("is foreign: it is a shard of another run than {}", first.display()),
            )
        };
        let place = shard.and_then(|shard| seen.get_mut(shard.index));
        let place = place
            .ok_or_else(|| foreign().help("all shards need the same source, options and N"))?;
        if let Some(earlier) = place.replace(folder) {
            return Err(refuse(
                folder,
                &format!("holds a repeated shard: the same as {}", earlier.display()),
            ));
        } else if !run.report.complete {
            return Err(refuse(folder, "holds an unfinished shard")
                .help("run it again; it keeps what it has finished"));
        }
    }
    if let Some(index) = seen.iter().position(Option::is_none) {
        return Err(Stop::usage(format!("shard {index}/{} is missing", whole.count)));
    }

    let mut merged = Run { report: run.report.clone(), ..Run::default() };
    let (report, mut dealt) = (&mut merged.report, Vec::new());
    (report.shard, report.timings, report.tests) = (None, Vec::new(), Vec::new());
    for (index, (_, run)) in shards.into_iter().enumerate() {
        dealt.extend(
            run.report
                .mutants
                .into_iter()
                .enumerate()
                .map(|(turn, judged)| ((turn, index), judged)),
        );
        report.unchecked = Lines::in_both(&report.unchecked, &run.report.unchecked);
        report.tests.extend(run.report.tests);
        report.seconds = report.seconds.max(run.report.seconds);
        merged.sources.extend(run.sources);
    }
    dealt.sort_by_key(|(place, _)| *place);
    report.mutants = dealt.into_iter().map(|(_, judged)| judged).collect();
    report.planned = report.mutants.len();
    report.tests.sort();
    report.tests.dedup();
    report.summary = Score::of(report.mutants.iter().map(|it| it.finding.verdict));
    Ok(merged)
}

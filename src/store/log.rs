//! The journal: a line of JSON for each thing that a run has finished.

use super::{Basis, Fact, KnownBuild, KnownTest, Memory};
use crate::model::{FORMAT, Finding, Stop, Verdict};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// The first line. A verdict without a basis holds as long as the key does.
    Journal {
        format: u32,
        key: String,
    },
    Verdict {
        id: String,
        finding: Box<Finding>,
        log: String,
    },
    /// This test has failed unmutated, so its earlier kills are void.
    Flaky(String),
    Tests(Vec<String>),
    /// The ids that the last run missed.
    Misses(BTreeSet<String>),
    /// The last killer of each id, under earlier keys.
    Hints(HashMap<String, String>),
    /// These take the next numbers.
    Facts(Vec<Fact>),
    Baseline {
        build: Option<KnownBuild>,
        tests: BTreeMap<String, KnownTest>,
    },
    /// What the next verdict rests on. It comes first, so that a finished verdict never lacks it.
    NextBasis(Box<Basis>),
    /// What the last verdict on this id rests on from now on.
    Basis(String, Box<Basis>),
}

/// What the journal comes to.
#[derive(Debug, Default)]
pub struct Stored {
    pub key: String,
    /// By id, each with its log.
    pub verdicts: HashMap<String, (Finding, String)>,
    pub tests: Vec<String>,
    pub misses: Option<BTreeSet<String>>,
    pub hints: HashMap<String, String>,
    pub memory: Memory,
}

impl Stored {
    /// Reads up to the first line that is not whole.
    pub fn read(path: &Path) -> Result<Stored, Stop> {
        let (bytes, mut stored) = (std::fs::read(path).unwrap_or_default(), Stored::default());
        let mut next_basis = None;
        for record in
            bytes.split(|byte| *byte == b'\n').map_while(|line| serde_json::from_slice(line).ok())
        {
            match record {
                Record::Journal { format, .. } if format > FORMAT => {
                    return Err(super::too_new(path, format));
                }
                Record::Journal { key, .. } => stored.key = key,
                Record::Verdict { id, finding, log } => {
                    stored.hints.extend(
                        finding.killed_by.first().map(|killer| (id.clone(), killer.clone())),
                    );
                    stored.memory.bases.remove(&id);
                    stored.memory.bases.extend(next_basis.take().map(|it| (id.clone(), it)));
                    stored.verdicts.insert(id, (*finding, log));
                }
                Record::Flaky(test) => stored.memory.distrust(&test, &mut stored.verdicts),
                Record::Facts(facts) => {
                    facts.into_iter().for_each(|it| _ = stored.memory.facts.id(it))
                }
                Record::Baseline { build, tests } => {
                    (stored.memory.build, stored.memory.tests) = (build, tests)
                }
                Record::NextBasis(basis) => next_basis = Some(*basis),
                Record::Basis(id, basis) => _ = stored.memory.bases.insert(id, *basis),
                Record::Tests(tests) => stored.tests = tests,
                Record::Misses(ids) => stored.misses = Some(ids),
                Record::Hints(hints) => stored.hints.extend(hints),
            }
        }
        stored.memory.compact();
        Ok(stored)
    }

    /// For verdicts that are stored without a basis: what still holds for a run with this key.
    pub fn under(mut self, key: String, reuses: bool) -> Stored {
        let holds = self.key == key && reuses;
        self.verdicts.retain(|_, (finding, _)| holds && finding.verdict != Verdict::Error);
        self.tests.retain(|_| holds);
        Stored { key, ..self }
    }
}

pub struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    /// Replaces the journal with one that holds `stored`.
    pub fn start(path: &Path, stored: &Stored) -> Result<Journal> {
        let Memory { facts, build, tests, bases } = stored.memory.clone();
        let head = [
            Record::Journal { format: FORMAT, key: stored.key.clone() },
            Record::Hints(stored.hints.clone()),
            Record::Tests(stored.tests.clone()),
        ];
        let verdict = |(id, (finding, log)): (&String, &(Finding, String))| Record::Verdict {
            id: id.clone(),
            finding: Box::new(finding.clone()),
            log: log.clone(),
        };
        let mut records = head
            .into_iter()
            .chain(stored.misses.clone().map(Record::Misses))
            .chain(stored.verdicts.iter().map(verdict))
            .chain([Record::Facts(facts.all), Record::Baseline { build, tests }])
            .chain(bases.into_iter().map(|(id, basis)| Record::Basis(id, basis.into())));
        super::replace(path, |out| records.try_for_each(|record| out.write_all(&line(&record)?)))?;
        Ok(Journal { file: File::options().append(true).open(path)?, path: path.into() })
    }

    pub fn append(&mut self, record: &Record) -> Result<()> {
        self.file
            .write_all(&line(record)?)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn line(record: &Record) -> std::io::Result<Vec<u8>> {
    Ok([serde_json::to_vec(record)?, b"\n".into()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Engine;

    /// As format 1 writes it.
    const JOURNAL: &str = r#"{"journal":{"format":1,"key":"k"}}
{"hints":{"c":"p/lib old"}}
{"tests":["p/lib t","p/lib u"]}
{"verdict":{"id":"a","finding":{"verdict":"killed","engine":"switch","reused":false,"killed_by":["p/lib t"],"covered_by":["p/lib t"],"covered_by_count":2,"evidence":"é","blocked":[]},"log":"boom"}}
{"verdict":{"id":"b","finding":{"verdict":"survived","engine":"rebuild","reused":false,"killed_by":[],"covered_by":[],"covered_by_count":0,"evidence":null,"blocked":[]},"log":""}}
{"misses":["b"]}
"#;

    fn read(bytes: &[u8]) -> Result<Stored, Stop> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Stored::read(file.path())
    }

    #[test]
    fn a_journal_cut_at_any_byte_keeps_its_whole_lines() {
        for end in 0..=JOURNAL.len() {
            let whole = JOURNAL.match_indices("\"}}\n").filter(|(at, _)| at + 3 <= end).count();
            assert_eq!(
                read(&JOURNAL.as_bytes()[..end]).unwrap().verdicts.len(),
                whole.saturating_sub(2),
                "{end}"
            );
        }
    }

    #[test]
    fn another_key_leaves_only_hints_and_misses() {
        let stored =
            |key: &str, fresh: bool| read(JOURNAL.as_bytes()).unwrap().under(key.into(), !fresh);
        assert_eq!(stored("k", false).verdicts["a"].1, "boom");
        let other = stored("other", false);
        assert!(other.verdicts.is_empty() && other.misses.unwrap().contains("b"));
        assert_eq!((&*other.hints["a"], &*other.hints["c"]), ("p/lib t", "p/lib old"));
        assert!(stored("k", true).verdicts.is_empty() && other.tests.is_empty());
    }

    #[test]
    fn a_torn_line_does_not_swallow_the_next_run() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let mut journal =
            Journal::start(&path, &read(&JOURNAL.as_bytes()[..JOURNAL.len() - 30]).unwrap())
                .unwrap();
        let finding = Box::new(Finding::new(Verdict::Unreached, Engine::Switch));
        journal.append(&Record::Verdict { id: "z".into(), finding, log: String::new() }).unwrap();
        assert_eq!(
            Stored::read(&path).unwrap().verdicts.into_keys().collect::<BTreeSet<_>>(),
            ["a".into(), "z".into()].into()
        );
    }

    #[test]
    fn a_flaky_test_loses_its_kills() {
        let stored = read(format!("{JOURNAL}{{\"flaky\":\"p/lib t\"}}\n").as_bytes()).unwrap();
        assert_eq!(stored.verdicts.into_keys().collect::<Vec<_>>(), ["b"]);
    }

    #[test]
    fn a_basis_goes_with_its_verdict_and_with_its_facts() {
        let facts = r#"{"facts":[["suite",1],["settings",2]]}"#;
        let basis = r#"{"basis":["a",{"edit":0,"grounds":"1","viability":"","places":0}]}"#;
        let memory = |lines: &[&str]| {
            read((JOURNAL.to_owned() + &lines.join("\n")).as_bytes()).unwrap().memory
        };
        let whole = memory(&[facts, basis]);
        assert_eq!(whole.facts.all, [(crate::store::Ground::Settings, 2)]);
        assert!(whole.bases["a"].grounds.contains(0));
        let verdict = JOURNAL.lines().nth(3).unwrap();
        for lines in
            [&[][..], &[basis], &[facts, basis, verdict], &[facts, basis, r#"{"flaky":"p/lib t"}"#]]
        {
            assert!(memory(lines).bases.is_empty(), "{lines:?}");
        }
    }

    #[test]
    fn a_later_format_is_refused() {
        assert!(
            read(JOURNAL.replace("\"format\":1", "\"format\":2").as_bytes())
                .unwrap_err()
                .message
                .contains("format 2")
        );
    }
}

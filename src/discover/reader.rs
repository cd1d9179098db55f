//! Reads and scans one file, and decides what a problem with it means for the run.

use super::tree::Pending;
use super::{SourceFile, found};
use crate::model::{Reason, Stop};
use nsmut_mutators::syntax::{self, Lines};
use nsmut_mutators::{Module, Scan, Selection, Settings};
use std::io::{self, ErrorKind};
use std::path::Path;

pub struct Reader<'a> {
    pub settings: Settings,
    pub read: &'a (dyn Fn(&Path) -> io::Result<Vec<u8>> + Sync),
    pub wanted: &'a (dyn Fn(&str) -> bool + Sync),
}

#[derive(Default)]
pub struct Visit {
    pub file: Option<SourceFile>,
    pub modules: Vec<Pending>,
    pub warnings: Vec<String>,
    /// Why the file has no mutant, in case it has none.
    pub reason: Reason,
}

impl Reader<'_> {
    pub fn visit(&self, file: &Pending) -> Result<Visit, Stop> {
        let mut visit = self.read_file(file)?;
        if file.place.for_tests {
            visit.reason = Reason::TestCode;
        }
        if file.place.is_barren() {
            visit.warnings.clear();
        }
        Ok(visit)
    }

    fn read_file(&self, file: &Pending) -> Result<Visit, Stop> {
        let path = file.path.to_string_lossy().into_owned();
        let mut visit = Visit::default();
        if file.is_outside_workspace() {
            visit.warnings.push(format!("{path} is outside the workspace, so it is not mutated"));
            return Ok(Visit { reason: Reason::OutsideWorkspace, ..visit });
        }
        let wanted = !file.place.is_barren() && (self.wanted)(&path);
        let (text, scan) = match self.scan(file, &path, wanted) {
            Ok(scanned) => scanned,
            // The build may never see this file, and will say so itself if it does.
            Err(problem) if file.conditional || !wanted => {
                visit.warnings.push(format!("{problem}; it and its modules are not mutated"));
                return Ok(Visit { reason: Reason::Unreadable, ..visit });
            }
            Err(problem) => {
                let help = format!("fix the file, or leave it out with --exclude '{path}'");
                return Err(Stop::usage(problem).help(help));
            }
        };

        let lines = Lines::new(&text);
        for module in &scan.modules {
            let files = self.locate(file, module);
            // A macro may put its `mod` somewhere else, or nowhere.
            if files.is_empty() && !module.place.in_macro && !module.place.is_barren() {
                let (line, name) = (lines.line(module.offset), &module.own.name);
                visit
                    .warnings
                    .push(format!("{path}:{line}: found no file for the module `{name}`"));
            }
            visit.modules.extend(files);
        }
        let included = scan.includes.iter().map(|include| file.included(include));
        visit.modules.extend(included.filter(|file| self.exists(file)));
        visit.reason =
            match scan.functions.iter().filter(|it| !it.for_tests).map(|it| it.excluded).min() {
                Some(true) => Reason::Skipped,
                _ if !wanted => Reason::Excluded,
                _ => Reason::NoMutant,
            };
        if wanted {
            let warnings =
                scan.warnings.iter().map(|(line, text)| format!("{path}:{line}: {text}"));
            visit.warnings.extend(warnings);
            let mutants = found::describe(scan.mutations, file, &text, &lines)?;
            let package = file.package.clone();
            visit.file = Some(SourceFile { package, path, text: text.into(), mutants });
        }
        Ok(visit)
    }

    fn scan(&self, file: &Pending, path: &str, wanted: bool) -> Result<(String, Scan), String> {
        let bytes =
            (self.read)(&file.path).map_err(|error| format!("cannot read {path}: {error}"))?;
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            format!("cannot read {path}:{line}: it is not UTF-8")
        })?;
        let selection = if wanted { self.settings.selection.clone() } else { Selection::default() };
        let scan = nsmut_mutators::scan(
            &text,
            file.place,
            &Settings { selection, ..self.settings.clone() },
        );
        syntax::forget_spans();
        Ok((text, scan.map_err(|error| format!("cannot parse {path}:{error}"))?))
    }

    fn exists(&self, file: &Pending) -> bool {
        file.is_outside_workspace()
            || !(self.read)(&file.path).is_err_and(|error| {
                matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
            })
    }

    fn locate(&self, parent: &Pending, module: &Module) -> Vec<Pending> {
        let exists = |file: &Pending| self.exists(file);
        let lists = parent.candidates(module).into_iter();
        lists.filter_map(|alternatives| alternatives.into_iter().find(exists)).collect()
    }
}

//! Reads files as a commit holds them.

use super::{Git, git};
use anyhow::{Context, Result};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

/// One process for all files: in a copied checkout, git takes every file for changed.
pub struct Blobs {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn of(repository: &Git) -> Result<Blobs> {
        let mut batch = git(&repository.root, ["cat-file", "--batch"]);
        let mut process = batch.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Blobs { answers: BufReader::new(process.stdout.take().expect("piped")), process })
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        writeln!(self.process.stdin.as_mut().expect("piped"), "{name}")?;
        let mut head = String::new();
        self.answers.read_line(&mut head)?;
        let size = head.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let mut bytes = vec![0; 1 + size.with_context(|| format!("git lacks the blob {name}"))?];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
